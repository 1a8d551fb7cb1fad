// SPDX-License-Identifier: GPL-2.0
/* The receive doorbell, and the fetching and flushing of receive WQEs. */
#include "core/hca.h"
#include "transport/qp.h"
#include "transport/receive_queue.h"

#include "db_record.h"
#include "receive.h"
#include "ring.h"
#include "srq.h"
#include "variant.h"
#include "wqe.h"

enum {
	DOORBELL_ADDRESS	= FIELD(0x00, 31, 6),
	DOORBELL_UNITS		= FIELD(0x00, 5, 0),
	DOORBELL_NUMBER		= FIELD(0x04, 31, 8),
	DOORBELL_COUNT		= FIELD(0x04, 7, 0),

	MAX_DOORBELL_COUNT	= 256,
};

/* Only Tavor mode has this doorbell.  If WQEs are left, their links lead to the new ones. */
void rq_doorbell(struct hcasim *hca, u32 uar, const u8 *doorbell)
{
	u32 count = get(doorbell, DOORBELL_COUNT), number = get(doorbell, DOORBELL_NUMBER);
	u32 address = get_unshifted(doorbell, DOORBELL_ADDRESS);
	struct chip_qp *qp;

	if (!count)
		count = MAX_DOORBELL_COUNT;
	if (!get(doorbell, DOORBELL_UNITS)) {
		srq_post(hca, uar, number, address, count);
		return;
	}
	qp = qp_of_doorbell(hca, uar, number);
	if (!qp)
		return;
	if (qp->srq || qp->rq_posted - qp->rq_taken + count > BIT(mode_of(hca)->log_max_wqes)) {
		violation(hca, "QP %#x is given more receive WQEs than it can have", number);
		return;
	}

	if (qp->rq_posted == qp->rq_taken) {
		qp->rq_next_address = address;
		qp->rq_next_units = get(doorbell, DOORBELL_UNITS);
	}
	qp->rq_posted += count;
	if (qp->base.state == QP_ERROR) {
		qp_schedule(&qp->base);
		hca_wake(hca);
	}
}

static bool rq_take_from_chain(struct chip_qp *qp, struct receive_wqe *wqe)
{
	size_t size = (size_t)qp->rq_next_units * WQE_UNIT;
	u8 raw[WQE_BUFFER_SIZE];

	if (qp->rq_posted == qp->rq_taken)
		return false;
	if (!size)
		violation(qp->base.hca,
			  "the receive WQE at %#x of QP %#x has a doorbell but no link",
			  qp->rq_next_address, qp->object.number);
	wqe->id = qp->rq_next_address | qp->rq_next_units;
	if (!size || !qp_read_ring(qp, qp->rq_next_address, raw, size)) {
		qp->rq_posted = qp->rq_taken;
		qp_fatal(&qp->base);
		return false;
	}
	wqe_parse_scatter(qp->base.hca, wqe, qp_get(qp, QPC_PD), raw, size);
	qp->rq_next_address = get_unshifted(raw, WQE_NEXT_ADDRESS);
	qp->rq_next_units = get(raw, WQE_NEXT_UNITS);
	qp->rq_taken++;
	return true;
}

static u16 rq_available(struct chip_qp *qp)
{
	return rq_check_count(qp, db_record_read(qp->base.hca, &qp->rq.db_record));
}

/* Neither the link nor the size in a mem-free receive WQE's header can be trusted. */
static bool rq_take_from_ring(struct chip_qp *qp, struct receive_wqe *wqe)
{
	size_t size = min(qp->rq.stride, WQE_BUFFER_SIZE);
	u8 raw[WQE_BUFFER_SIZE];

	if (!rq_available(qp))
		return false;
	wqe->id = ring_address(&qp->rq, qp->rq_taken);
	if (!qp_read_ring(qp, wqe->id, raw, size)) {
		qp_fatal(&qp->base);
		return false;
	}
	wqe_parse_scatter(qp->base.hca, wqe, qp_get(qp, QPC_PD), raw, size);
	qp->rq_taken++;
	return true;
}

bool rq_fetch(struct qp *base, struct receive_wqe *wqe)
{
	struct chip_qp *qp = to_chip_qp(base);

	if (qp->srq)
		return srq_take(base->hca, qp->srq, wqe);
	return is_tavor(base->hca) ? rq_take_from_chain(qp, wqe) : rq_take_from_ring(qp, wqe);
}

static void rq_flush_chain(struct chip_qp *qp)
{
	bool merges = has_quirk(qp->base.hca, QUIRK_MERGED_ERROR_CQES);
	struct receive_wqe first, next;

	while (rq_take_from_chain(qp, &first)) {
		u16 following = 0;

		while (merges && rq_take_from_chain(qp, &next))
			following++;
		rq_flush_wqe(&qp->base, first.id, following);
	}
}

void rq_flush_posted(struct qp *base)
{
	struct chip_qp *qp = to_chip_qp(base);

	if (is_tavor(base->hca)) {
		rq_flush_chain(qp);
		return;
	}
	for (u16 count = rq_available(qp); count; count--)
		rq_flush_wqe(base, ring_address(&qp->rq, qp->rq_taken++), 0);
	rq_poll_for_flush(base);
}
