/* SPDX-License-Identifier: GPL-2.0 */
/* A queue pair.  A chip embeds it in its own, and keeps attr up to date. */
#ifndef HCASIM_TRANSPORT_QP_H
#define HCASIM_TRANSPORT_QP_H

#include <sys/queue.h>

#include "connection.h"
#include "port.h"
#include "qp_attr.h"
#include "transport.h"
#include "work_queue.h"

enum qp_state {
	QP_RESET,
	QP_INIT,
	QP_RTR,
	QP_RTS,
	QP_SQ_ERROR,
	QP_SQ_DRAINED,
	QP_ERROR,
	QP_SQ_DRAINING,
};

/* The result of one scheduling step, in which a QP sends at most one packet. */
enum step {
	STEP_IDLE,
	STEP_BLOCKED,		/* by a full cable, or by another QP */
	STEP_DONE,
};

struct qp {
	struct hcasim *hca;
	u32 qpn;
	enum qp_state state;
	struct qp_attr attr;
	bool sqd_event_requested, last_wqe_event_pending;
	u32 held_completions;
	struct send_queue sq;
	struct receive_queue rq;
	struct requester requester;
	struct responder responder;
	u64 timer;
	bool runnable;
	LIST_ENTRY(qp) link;
	TAILQ_ENTRY(qp) run_link;
};

static inline u16 qp_pkey(const struct qp *qp)
{
	return port_pkey(qp->attr.port, qp->attr.pkey_index);
}

/* An empty message still takes a packet. */
static inline u32 qp_packets(const struct qp *qp, u64 length)
{
	return length ? (length - 1) / qp->attr.path_mtu + 1 : 1;
}

static inline bool qp_is_reliable(const struct qp *qp)
{
	return qp->attr.service == SERVICE_RC;
}

static inline bool qp_is_connected(const struct qp *qp)
{
	return qp->attr.service == SERVICE_RC || qp->attr.service == SERVICE_UC;
}

/* A QP that went from RESET straight to ERROR has none. */
static inline bool qp_has_queues(const struct qp *qp)
{
	return qp->sq.slots;
}

static inline bool qp_receives(const struct qp *qp)
{
	return qp->state >= QP_RTR && qp->state != QP_ERROR;
}

/* Between an atomic's value and its bytes in host memory, in either direction. */
static inline u64 atomic_host_order(const struct hcasim *hca, u64 value)
{
	return hca->transport->big_endian_host ? value : __builtin_bswap64(value);
}

/* The QP must be zeroed.  With an sq_size of 0 it has no queues. */
void qp_init(struct qp *qp, struct hcasim *hca, u32 qpn, enum qp_state state, u32 sq_size);
void qp_destroy(struct qp *qp);
void qp_schedule(struct qp *qp);
void qp_unschedule(struct qp *qp);
void qp_set_timer(struct qp *qp, u64 delay);
void qp_enter_error(struct qp *qp);
void qp_fatal(struct qp *qp);
void qp_send(struct qp *qp, struct packet *packet);

#endif
