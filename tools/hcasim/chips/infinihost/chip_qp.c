// SPDX-License-Identifier: GPL-2.0
/* Finding a QP, and reaching its rings, its CQs and its EQ. */
#include "core/hca.h"
#include "transport/qp.h"

#include "chip_qp.h"
#include "cq.h"
#include "eq.h"
#include "mpt.h"
#include "object.h"
#include "state.h"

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

bool qp_read_ring(struct chip_qp *qp, u32 address, u8 *data, size_t length)
{
	struct mr_range range = {
		.pd = qp_get(qp, QPC_PD),
		.key = qp_get(qp, QPC_WQE_LKEY),
		.address = (u64)qp_get(qp, QPC_WQE_BASE_HIGH) << 32 | address,
		.length = length,
	};

	return mr_read(qp->base.hca, range, LOCAL_READ, data);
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
	return completion->is_send ? to_chip_qp(base)->sq.cq : to_chip_qp(base)->rq.cq;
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
