// SPDX-License-Identifier: GPL-2.0
/* A QP's lifetime, its place in the run queue, its timer and the error state. */
#include <stdlib.h>

#include "core/hca.h"

#include "link.h"
#include "ops.h"
#include "qp.h"

void qp_init(struct qp *qp, struct hcasim *hca, u32 qpn, enum qp_state state, u32 sq_size)
{
	qp->hca = hca;
	qp->qpn = qpn;
	qp->state = state;
	qp->timer = HCASIM_NEVER;
	qp->sq.size = sq_size;
	if (sq_size)
		qp->sq.slots = zalloc(sq_size, sizeof(*qp->sq.slots));
	LIST_INSERT_HEAD(&hca->transport->qps, qp, link);
}

/* None of its completions may be held. */
void qp_destroy(struct qp *qp)
{
	qp_unschedule(qp);
	LIST_REMOVE(qp, link);
	free(qp->sq.slots);
}

void qp_schedule(struct qp *qp)
{
	if (!qp->runnable)
		TAILQ_INSERT_TAIL(&qp->hca->transport->runnable, qp, run_link);
	qp->runnable = true;
}

void qp_unschedule(struct qp *qp)
{
	if (qp->runnable)
		TAILQ_REMOVE(&qp->hca->transport->runnable, qp, run_link);
	qp->runnable = false;
}

void qp_set_timer(struct qp *qp, u64 delay)
{
	struct transport *transport = qp->hca->transport;

	qp->timer = hca_now(qp->hca) + delay;
	transport->next_qp_timer = min(transport->next_qp_timer, qp->timer);
}

void qp_enter_error(struct qp *qp)
{
	if (qp->state == QP_ERROR)
		return;
	qp->state = QP_ERROR;
	qp->timer = HCASIM_NEVER;
	qp->last_wqe_event_pending = qp->attr.has_srq;
	qp_schedule(qp);
}

/* An error that no CQE can report. */
void qp_fatal(struct qp *qp)
{
	if (qp->state != QP_ERROR)
		qp->hca->ops->qp_event(qp, QP_EVENT_FATAL);
	qp_enter_error(qp);
}

/* Sends to a connected QP's peer. */
void qp_send(struct qp *qp, struct packet *packet)
{
	packet->pkey = qp_pkey(qp);
	packet->dest_qp = qp->attr.dest_qpn;
	link_address(qp->attr.port, &qp->attr.av, packet);
	link_send(qp->attr.port, packet);
}
