// SPDX-License-Identifier: GPL-2.0
/* Taking a WQE from the receive queue or the SRQ, and completing it. */
#include "completion.h"
#include "ops.h"
#include "receive_queue.h"

/* Makes rq.wqe the next WQE, if there is one. */
bool rq_take(struct qp *qp)
{
	qp->rq.holds_wqe = qp->hca->ops->fetch_receive(qp, &qp->rq.wqe);
	return qp->rq.holds_wqe;
}

void rq_complete(struct qp *qp, struct completion completion)
{
	qp->rq.holds_wqe = false;
	completion.wqe_id = qp->rq.wqe.id;
	qp_complete(qp, completion);
}

/* The CQE can stand for some following WQEs too. */
void rq_flush_wqe(struct qp *qp, u32 wqe_id, u16 following)
{
	qp_complete(qp, (struct completion) {
		.wqe_id = wqe_id,
		.status = WC_WR_FLUSH_ERR,
		.doorbells = following,
	});
}

/* WQEs that are still in an SRQ stay there for other QPs. */
void rq_flush(struct qp *qp)
{
	if (qp->rq.holds_wqe)
		rq_complete(qp, (struct completion) { .status = WC_WR_FLUSH_ERR });
	if (!qp->attr.has_srq)
		qp->hca->ops->flush_receives(qp);
}
