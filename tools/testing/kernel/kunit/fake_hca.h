/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An adapter for the real core, with one port, that does nothing by itself. A
 * test decides when a send completes, what is received, and which call fails.
 */
#ifndef IB_KUNIT_FAKE_HCA_H
#define IB_KUNIT_FAKE_HCA_H

#include "core/mad/queues.h"
#include "core/port.h"
#include "support.h"

#define FAKE_PORT	1
#define FAKE_LID	2
#define FAKE_PEER_LID	1
#define FAKE_GUID	cpu_to_be64(0x0002c90200000001)
#define FAKE_PREFIX	cpu_to_be64(0xfe80000000000000)
#define FAKE_PKEYS	2

struct fake_hca {
	struct ib_device ib;
	struct kunit *test;
	const char *name;
	struct device *dma_device;
	spinlock_t lock;		/* all queues */
	struct fake_qp *qps[MAD_QPS];
	atomic_t objects;

	/* What the port reports; a test may change it */
	struct ib_port_attr port;
	union ib_gid gid;
	u16 pkeys[FAKE_PKEYS];

	/* Where received MADs come from; likewise */
	u16 sender_lid;
	u16 sender_pkey_index;
	u64 sender_guid;		/* if not 0, they have a GRH that names it */

	atomic_t fail_in;		/* if not 0, that many firmware calls from now one fails */
	bool dead;			/* they all do */
	struct completion answers;	/* they wait here between fake_stall() and fake_resume() */
	atomic_t stalled;		/* how many do */
	atomic_t resets;		/* of queue pairs */
};

struct fake_hca *fake_alloc(struct kunit *test, struct device *dma_device);
int fake_register(struct fake_hca *hca);
void fake_free(struct fake_hca *hca);
struct fake_hca *fake_create(struct kunit *test);
struct fake_hca *fake_alloc_beside(struct fake_hca *first);
void fake_stall(struct fake_hca *hca);
void fake_resume(struct fake_hca *hca);
struct ib_qp *fake_create_qp_with_srq(struct fake_hca *hca, unsigned int depth);

unsigned int fake_sends_held(struct fake_hca *hca, enum ib_qp_type type);
unsigned int fake_receive_queue_size(struct fake_hca *hca);
void fake_complete_send(struct fake_hca *hca, enum ib_qp_type type, enum ib_wc_status status,
			struct ib_mad *sent);
void fake_receive(struct fake_hca *hca, enum ib_qp_type type, const struct ib_mad *mad);
void fake_flush_receive(struct fake_hca *hca, enum ib_qp_type type);
void fake_event(struct fake_hca *hca, enum ib_event_type type);
void fake_settle(struct fake_hca *hca);

static inline struct mad_port *fake_mad_port(struct fake_hca *hca)
{
	return ib_port(&hca->ib, FAKE_PORT)->mad;
}

#endif
