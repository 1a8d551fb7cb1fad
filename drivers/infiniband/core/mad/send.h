/* SPDX-License-Identifier: GPL-2.0 */
/* MADs that are being sent */
#ifndef IB_CORE_MAD_SEND_H
#define IB_CORE_MAD_SEND_H

#include "agent.h"

/* How many sends a work item times out or finishes before it requeues itself */
#define MAD_BATCH	32

/* When an agent is unregistered, a QP that completes no send for this long is reset. */
#define MAD_SQ_STALL_TIMEOUT	(5 * HZ)
/* How often the QP's progress is checked meanwhile, and whether the adapter is alive */
#define MAD_SQ_STALL_POLL	(HZ / 4)

enum mad_send_state {
	MAD_IDLE,		/* not posted, or its handler has been called */
	MAD_QUEUED,		/* waits for a slot in the send queue */
	MAD_POSTED,		/* on the send queue, or on the list of local SMPs */
	MAD_WAITING,		/* waits for a response */
	MAD_FINISHED,		/* waits for its handler to be called */
};

struct mad_send {
	struct ib_mad_send_buf buf;
	enum mad_send_state state;
	/* The status is final. A posted send still waits for its work completion. */
	bool has_status;
	enum ib_wc_status status;
	bool local;
	bool behind_error;		/* posted behind a failed send, so it may be flushed */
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

static inline struct mad_qp *ib_mad_send_qp(const struct mad_send *send)
{
	return to_mad_agent(send->buf.mad_agent)->qp;
}

struct mad_send *ib_mad_first_local_send(struct mad_port *port);
void ib_mad_complete_local_send(struct mad_send *send);
struct mad_send *ib_mad_match_request(struct mad_agent *agent, const struct ib_mad_hdr *response);
void ib_mad_cancel_sends(struct mad_agent *agent);
void ib_mad_fail_sends(struct mad_qp *qp);
void ib_mad_fail_waiting(struct mad_port *port);
void ib_mad_init_sending(struct mad_port *port);

#endif
