// SPDX-License-Identifier: GPL-2.0
/* Finding a QP, and reaching its CQs and its EQ. */
#include "core/hca.h"
#include "transport/qp.h"

#include "chip_qp.h"
#include "cq.h"
#include "eq.h"
#include "object.h"
#include "state.h"

#define FLUSH_INTERVAL		(2 * MILLISECOND)
#define LATE_FLUSH_INTERVAL	(500 * MILLISECOND)

struct chip_qp *qp_find(struct hcasim *hca, u32 qpn)
{
	return (struct chip_qp *)object_find(hca, OBJECT_QP, qpn);
}

struct chip_qp *qp_of_doorbell(struct hcasim *hca, u32 uar, u32 qpn)
{
	struct chip_qp *qp = qp_find(hca, qpn);

	if (qp && qp_has_queues(&qp->base) && qp_get(qp, QPC_UAR) == uar)
		return qp;
	violation(hca, "doorbell for QP %#x, which is in RESET or not on UAR %u", qpn, uar);
	return NULL;
}

/* How many WQEs are left in the receive ring, if so many have been posted in all */
u16 rq_check_count(struct chip_qp *qp, u16 posted)
{
	u16 count = posted - qp->rq_taken;

	if (count <= qp->rq.size)
		return count;
	violation(qp->base.hca, "QP %#x is given %u receive WQEs, more than it holds",
		  qp->object.number, count);
	return 0;
}

/* A receive that is posted to a QP in error rings no doorbell, so the record is polled. */
void rq_poll_for_flush(struct qp *base)
{
	qp_set_timer(base, has_quirk(base->hca, QUIRK_LATE_FLUSH) ? LATE_FLUSH_INTERVAL :
								    FLUSH_INTERVAL);
}

struct qp *qp_find_destination(struct port *port, u32 dest_qp)
{
	struct chip_qp *qp;

	if (dest_qp < SPECIAL_QPS)
		dest_qp = init_state(port->hca)->special_qpn[dest_qp] + port->number - 1;
	qp = qp_find(port->hca, dest_qp);
	return qp ? &qp->base : NULL;
}

static struct cq *cq_for(struct qp *base, const struct completion *completion)
{
	return completion->is_send ? to_chip_qp(base)->send_cq : to_chip_qp(base)->receive_cq;
}

bool qp_reserve_cqe(struct qp *base, const struct completion *completion)
{
	return cq_reserve(base->hca, cq_for(base, completion));
}

bool qp_write_cqe(struct qp *base, const struct completion *completion, bool reserved)
{
	struct cq *cq = cq_for(base, completion);

	cq->reserved -= reserved;
	return cq_add(base->hca, cq, base->qpn, completion);
}

void qp_post_event(struct qp *base, enum qp_event event)
{
	static const enum event_type types[] = {
		[QP_EVENT_COMM_EST]		= EVENT_COMM_EST,
		[QP_EVENT_SQ_DRAINED]		= EVENT_SQ_DRAINED,
		[QP_EVENT_LAST_WQE_REACHED]	= EVENT_LAST_WQE_REACHED,
		[QP_EVENT_FATAL]		= EVENT_QP_FATAL,
		[QP_EVENT_REQ_ERR]		= EVENT_INVALID_REQUEST,
		[QP_EVENT_ACCESS_ERR]		= EVENT_ACCESS_VIOLATION,
	};

	event_object(base->hca, types[event], base->qpn, 0);
}
