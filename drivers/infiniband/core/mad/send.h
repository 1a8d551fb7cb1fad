/* SPDX-License-Identifier: GPL-2.0 */
/* MADs that are being sent */
#ifndef IB_CORE_MAD_SEND_H
#define IB_CORE_MAD_SEND_H

#include "agent.h"

/* How many sends one work item expires or finishes before others get their turn */
#define MAD_BATCH	32

/* How long an adapter may give back none of a QP's sends before that is reset */
#define MAD_RETURN_TIMEOUT	(5 * HZ)
/* ...and how often it is looked at meanwhile, and asked whether it is still alive */
#define MAD_RETURN_PATIENCE	(HZ / 4)

enum mad_send_state {
	MAD_IDLE,		/* its owner has it */
	MAD_QUEUED,		/* for a slot in the send queue */
	MAD_POSTED,		/* the adapter has it, or the port's own agents do */
	MAD_WAITING,		/* for a response */
	MAD_FINISHED,		/* for its callback */
};

struct mad_send {
	struct ib_mad_send_buf buf;
	enum mad_send_state state;
	/* Its outcome is known. A posted send still waits for the adapter to give it back. */
	bool settled;
	enum ib_wc_status outcome;
	bool local;
	bool behind_failure;		/* in the send queue, so the adapter may flush it */
	int retries_left;
	unsigned int timeout_ms;
	unsigned long deadline;
	struct list_head node;		/* on the list for its state */
	struct list_head agent_node;	/* unless it is idle */

	struct ib_cqe cqe;
	struct ib_ud_wr wr;
	struct ib_sge sge;
	struct ib_mad mad __aligned(ARCH_DMA_MINALIGN);
};

#define to_mad_send(ptr)	container_of(ptr, struct mad_send, buf)

static inline struct mad_qp *qp_of(const struct mad_send *send)
{
	return to_mad_agent(send->buf.mad_agent)->qp;
}

struct mad_send *ib_mad_first_local_send(struct mad_port *port);
void ib_mad_complete_local_send(struct mad_send *send);
struct mad_send *mad_settle_request(struct mad_agent *agent, const struct ib_mad_hdr *response);
void mad_cancel_sends(struct mad_agent *agent);
void mad_fail_sends(struct mad_qp *qp);
void mad_fail_waiting(struct mad_port *port);
void mad_init_sending(struct mad_port *port);

#endif
