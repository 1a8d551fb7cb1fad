// SPDX-License-Identifier: GPL-2.0
/* Receive queues: taking a WQE from the QP's ring or its SRQ, and completing it. */
#include "queue.h"

enum {
	DOORBELL_ADDRESS	= FIELD(0x00, 31, 6),
	DOORBELL_UNITS		= FIELD(0x00, 5, 0),
	DOORBELL_NUMBER		= FIELD(0x04, 31, 8),
	DOORBELL_COUNT		= FIELD(0x04, 7, 0),

	MAX_DOORBELL_COUNT	= 256,
};

/* Tavor mode's.  While WQEs are left, their links lead to the new ones. */
void rq_doorbell(struct hcasim *hca, u32 uar, const u8 *doorbell)
{
	u32 count = get(doorbell, DOORBELL_COUNT), number = get(doorbell, DOORBELL_NUMBER);
	u32 address = get_unshifted(doorbell, DOORBELL_ADDRESS);
	struct qp *qp;

	if (!count)
		count = MAX_DOORBELL_COUNT;
	if (!get(doorbell, DOORBELL_UNITS)) {
		srq_post(hca, uar, number, address, count);
		return;
	}
	qp = qp_of_doorbell(hca, uar, number);
	if (!qp)
		return;
	if (qp->rq.srq || qp->rq.posted - qp->rq.taken + count > BIT(hca->mode->log_max_wqes)) {
		violation(hca, "QP %#x is given more receive WQEs than it can have", number);
		return;
	}

	if (qp->rq.posted == qp->rq.taken) {
		qp->rq.next_address = address;
		qp->rq.next_units = get(doorbell, DOORBELL_UNITS);
	}
	qp->rq.posted += count;
	if (qp->state == QP_ERROR) {
		qp_schedule(qp);
		hca_wake(hca);
	}
}

static bool take_from_chain(struct qp *qp)
{
	struct receive_queue *rq = &qp->rq;
	size_t size = (size_t)rq->next_units * WQE_UNIT;

	if (rq->posted == rq->taken)
		return false;
	if (!size)
		violation(qp->hca, "the receive WQE at %#x of QP %#x is rung but not linked",
			  rq->next_address, qp->object.number);
	rq->wqe.address = rq->next_address | rq->next_units;
	if (!size || !qp_read_ring(qp, rq->next_address, rq->wqe.raw, size)) {
		rq->posted = rq->taken;
		qp_fatal(qp);
		return false;
	}
	wqe_parse_scatter(qp->hca, &rq->wqe, qp_get(qp, QPC_PD), size);
	rq->next_address = get_unshifted(rq->wqe.raw, WQE_NEXT_ADDRESS);
	rq->next_units = get(rq->wqe.raw, WQE_NEXT_UNITS);
	rq->taken++;
	return true;
}

static u16 available(struct qp *qp)
{
	const struct receive_queue *rq = &qp->rq;
	u16 count = record_read(qp->hca, &rq->ring.record) - rq->taken;

	if (count <= rq->ring.size)
		return count;
	violation(qp->hca, "QP %#x is given %u receive WQEs, more than it holds",
		  qp->object.number, count);
	return 0;
}

/* Neither the link nor the size in a mem-free receive WQE's header can be trusted. */
static bool take_from_ring(struct qp *qp)
{
	struct receive_queue *rq = &qp->rq;
	size_t size = min(rq->ring.stride, WQE_BUFFER_SIZE);

	if (!available(qp))
		return false;
	rq->wqe.address = ring_address(&rq->ring, rq->taken);
	if (!qp_read_ring(qp, rq->wqe.address, rq->wqe.raw, size)) {
		qp_fatal(qp);
		return false;
	}
	wqe_parse_scatter(qp->hca, &rq->wqe, qp_get(qp, QPC_PD), size);
	rq->taken++;
	return true;
}

/* Makes rq.wqe the next WQE, if there is one. */
bool rq_take(struct qp *qp)
{
	struct receive_queue *rq = &qp->rq;

	if (rq->srq)
		rq->holds_wqe = srq_take(qp->hca, rq->srq, &rq->wqe);
	else
		rq->holds_wqe = is_tavor(qp->hca) ? take_from_chain(qp) : take_from_ring(qp);
	return rq->holds_wqe;
}

void rq_complete(struct qp *qp, struct completion completion)
{
	qp->rq.holds_wqe = false;
	completion.wqe_address = qp->rq.wqe.address;
	qp_complete(qp, qp->rq.ring.cq, completion);
}

/* WQEs that are still in an SRQ stay there for other QPs. */
void rq_flush(struct qp *qp)
{
	const struct completion flushed = { .syndrome = SYNDROME_FLUSHED };
	struct receive_queue *rq = &qp->rq;

	if (rq->holds_wqe)
		rq_complete(qp, flushed);
	if (rq->srq)
		return;
	if (is_tavor(qp->hca)) {
		while (take_from_chain(qp))
			rq_complete(qp, flushed);
		return;
	}
	for (u16 count = available(qp); count; count--) {
		rq->wqe.address = ring_address(&rq->ring, rq->taken++);
		rq_complete(qp, flushed);
	}
}
