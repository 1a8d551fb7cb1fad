// SPDX-License-Identifier: GPL-2.0
/* The send doorbell, and the fetching and decoding of send WQEs. */
#include <string.h>

#include "chips/common/av.h"
#include "chips/common/state.h"
#include "core/hca.h"
#include "transport/qp.h"
#include "transport/send_queue.h"

#include "db_record.h"
#include "mpt.h"
#include "ring.h"
#include "send.h"
#include "variant.h"
#include "wqe.h"

enum {
	DOORBELL_COUNT		= FIELD(0x00, 31, 24),
	DOORBELL_COUNTER	= FIELD(0x00, 23, 8),
	DOORBELL_ADDRESS	= FIELD(0x00, 31, 6),
	DOORBELL_FENCE		= FLAG(0x00, 5),
	DOORBELL_OPCODE		= FIELD(0x00, 4, 0),
	DOORBELL_QPN		= FIELD(0x04, 31, 8),
	DOORBELL_UNITS		= FIELD(0x04, 5, 0),
};

enum {
	/* The next segment */
	WQE_NEXT_ALWAYS_SET	= FLAG(0x04, 7),
	WQE_NEXT_HAS_DOORBELL	= FLAG(0x04, 7),	/* its meaning in Tavor mode */
	WQE_NEXT_FENCE		= FLAG(0x04, 6),
	NEXT_SEGMENT_SIZE	= 8,

	/* The control segment */
	WQE_ALWAYS_SET		= FLAG(0x08, 0),

	/* The datagram segment.  In Tavor mode it only points to the address vector. */
	UD_AV_LKEY		= WORD(0x14),
	UD_AV_ADDRESS		= 0x18,
};

/* A Tavor-mode CQE has the WQE's size in these bits of its address. */
#define WQE_ID_UNITS 0x3f

/* A WQE's opcode and size are not in the WQE, so its slot's chip_private keeps them. */
enum {
	SLOT_DESCRIBED	= FLAG(0x00, 16),
	SLOT_OPCODE	= FIELD(0x00, 15, 8),
	SLOT_UNITS	= FIELD(0x00, 7, 0),
};

static void describe_slot(struct send_slot *slot, u8 opcode, u8 units, bool fence)
{
	put(slot->chip_private, SLOT_DESCRIBED, 1);
	put(slot->chip_private, SLOT_OPCODE, opcode);
	put(slot->chip_private, SLOT_UNITS, units);
	slot->opcode = wqe_decode_opcode(opcode);
	slot->fence = fence;
}

static void describe_by_doorbell(struct send_slot *slot, const u8 *doorbell)
{
	describe_slot(slot, get(doorbell, DOORBELL_OPCODE), get(doorbell, DOORBELL_UNITS),
		      get(doorbell, DOORBELL_FENCE));
}

static void describe_by_link(struct send_slot *slot, const u8 *link)
{
	describe_slot(slot, get(link, WQE_NEXT_OPCODE), get(link, WQE_NEXT_UNITS),
		      get(link, WQE_NEXT_FENCE));
}

static const char *doorbell_problem(struct chip_qp *qp, const u8 *doorbell)
{
	const struct send_queue *sq = &qp->base.sq;
	u32 count = get(doorbell, DOORBELL_COUNT), posted = sq->posted + count;

	if (!count)
		return "posts nothing";
	if (get(doorbell, DOORBELL_COUNTER) != (u16)sq->posted)
		return "does not continue where the last one ended";
	if (posted - sq->completed > sq->size)
		return "overruns the ring";
	if ((u16)(db_record_read(qp->base.hca, &qp->sq.db_record) - posted) > sq->size)
		return "comes before the doorbell record is updated";
	return NULL;
}

static void sq_post_to_ring(struct chip_qp *qp, const u8 *doorbell)
{
	const char *problem = doorbell_problem(qp, doorbell);
	const struct send_queue *sq = &qp->base.sq;

	if (problem) {
		violation(qp->base.hca, "the doorbell for WQE %u of QP %#x %s",
			  get(doorbell, DOORBELL_COUNTER), qp->object.number, problem);
		return;
	}
	for (u32 i = 0; i < get(doorbell, DOORBELL_COUNT); i++) {
		u32 address = ring_address(&qp->sq, sq->posted);
		struct send_slot *slot = sq_post(&qp->base);

		slot->wqe_id = address;
		if (!i)
			describe_by_doorbell(slot, doorbell);
	}
}

/* Tavor mode is not told the queue's size, so the slots grow with the longest backlog. */
static struct send_slot *sq_grow_and_post(struct qp *base)
{
	u32 size = base->sq.size;

	if (base->sq.posted - base->sq.completed >= size) {
		if (2ULL * size > BIT(mode_of(base->hca)->log_max_wqes)) {
			violation(base->hca, "QP %#x is given more send WQEs than a queue can have",
				  base->qpn);
			return NULL;
		}
		sq_grow(base, 2 * size);
	}
	return sq_post(base);
}

/*
 * In Tavor mode a doorbell posts a whole chain of WQEs, and one error CQE stands
 * for the rest of that chain.  A WQE that cannot be read fails when it is fetched.
 */
static void sq_post_chain(struct chip_qp *qp, const u8 *doorbell)
{
	u32 address = get_unshifted(doorbell, DOORBELL_ADDRESS);
	struct send_slot *slot = sq_grow_and_post(&qp->base);
	u8 link[NEXT_SEGMENT_SIZE];

	if (!slot)
		return;
	slot->wqe_id = address | get(doorbell, DOORBELL_UNITS);
	slot->has_doorbell = true;
	describe_by_doorbell(slot, doorbell);

	while (qp_read_ring(qp, address, link, sizeof(link)) && get(link, WQE_NEXT_UNITS) &&
	       !get(link, WQE_NEXT_HAS_DOORBELL) && (slot = sq_grow_and_post(&qp->base))) {
		address = get_unshifted(link, WQE_NEXT_ADDRESS);
		slot->wqe_id = address | get(link, WQE_NEXT_UNITS);
		slot->shares_error_cqe = true;
		describe_by_link(slot, link);
	}
}

void sq_doorbell(struct hcasim *hca, u32 uar, const u8 *doorbell)
{
	struct chip_qp *qp = qp_of_doorbell(hca, uar, get(doorbell, DOORBELL_QPN));

	hca->counters.send_doorbells++;
	if (!qp)
		return;
	if (is_tavor(hca))
		sq_post_chain(qp, doorbell);
	else
		sq_post_to_ring(qp, doorbell);
	qp_schedule(&qp->base);
	hca_wake(hca);
}

/* A WQE's opcode and size are in its predecessor, and for a batch's first in the doorbell too. */
static bool sq_follow_link(struct chip_qp *qp, u32 index)
{
	struct send_slot *slot = sq_slot(&qp->base, index);
	u8 link[NEXT_SEGMENT_SIZE];

	if (!qp_read_ring(qp, ring_address(&qp->sq, index - 1), link, sizeof(link)))
		return false;
	if (!get(slot->chip_private, SLOT_DESCRIBED))
		describe_by_link(slot, link);

	if (get_unshifted(link, WQE_NEXT_ADDRESS) != slot->wqe_id ||
	    !get(link, WQE_NEXT_ALWAYS_SET) ||
	    get(link, WQE_NEXT_OPCODE) != get(slot->chip_private, SLOT_OPCODE) ||
	    get(link, WQE_NEXT_UNITS) != get(slot->chip_private, SLOT_UNITS))
		violation(qp->base.hca, "the link %08x %08x does not describe WQE %u of QP %#x",
			  get32(link, 0), get32(link, 4), index, qp->object.number);
	return true;
}

static bool is_enabled(const struct chip_qp *qp, enum wr_opcode opcode)
{
	if (opcode == WR_RDMA_WRITE || opcode == WR_RDMA_WRITE_WITH_IMM)
		return qp_get(qp, QPC_SEND_WRITE_ENABLE);
	if (opcode == WR_RDMA_READ)
		return qp_get(qp, QPC_SEND_READ_ENABLE);
	return !wr_is_atomic(opcode) || qp_get(qp, QPC_SEND_ATOMIC_ENABLE);
}

/* Only Tavor mode is known to take them. */
static bool has_inline_headers(const struct qp *base, const u8 *first_segment)
{
	return base->attr.service == SERVICE_MLX && !is_tavor(base->hca) &&
	       get(first_segment, SEGMENT_INLINE);
}

enum wc_status sq_fetch(struct qp *base, u32 index, struct send_wqe *wqe)
{
	struct send_slot *slot = sq_slot(base, index);
	struct chip_qp *qp = to_chip_qp(base);
	struct hcasim *hca = base->hca;
	u8 *raw = qp->send_wqe;
	size_t start, size;

	if (!is_tavor(hca) && !sq_follow_link(qp, index))
		return WC_LOC_PROT_ERR;
	start = is_enabled(qp, slot->opcode) ? wqe_gather_offset(base, slot->opcode) : 0;
	size = (size_t)get(slot->chip_private, SLOT_UNITS) * WQE_UNIT;
	if (!start || size < start || size > min(qp->sq.stride, mode_of(hca)->max_wqe_size)) {
		note(hca, "QP %#x cannot execute opcode %#x in a WQE of %zu bytes", base->qpn,
		     get(slot->chip_private, SLOT_OPCODE), size);
		return WC_LOC_QP_OP_ERR;
	}
	if (!qp_read_ring(qp, slot->wqe_id & ~WQE_ID_UNITS, raw, size))
		return WC_LOC_PROT_ERR;

	if (get(raw, WQE_ALWAYS_SET) == (base->attr.service == SERVICE_MLX))
		violation(hca, "bit 0 of the control word of WQE %u on QP %#x is wrong", index,
			  base->qpn);
	if (has_quirk(hca, QUIRK_NO_INLINE_HEADERS) && has_inline_headers(base, raw + start)) {
		violation(hca, "the headers of WQE %u on QP %#x are inline", index, base->qpn);
		return WC_LOC_QP_OP_ERR;
	}
	slot->signaled = qp_get(qp, QPC_SIGNAL_ALL_SENDS) || get(raw, WQE_SIGNALED);
	wqe_decode_segments(wqe, raw);
	if (wqe_parse_gather(&wqe->list, &base->attr, raw, start, size) ||
	    wqe->list.count > mode_of(hca)->max_segments)
		return WC_LOC_QP_OP_ERR;
	return WC_SUCCESS;
}

enum wc_status sq_fetch_av(struct qp *base, struct address_vector *av)
{
	const u8 *wqe = to_chip_qp(base)->send_wqe;
	struct mr_range range = {
		.pd = base->attr.pd,
		.key = get(wqe, UD_AV_LKEY),
		.address = get64(wqe, UD_AV_ADDRESS),
		.length = AV_SIZE,
	};
	struct hcasim *hca = base->hca;
	u8 raw[AV_SIZE];

	if (!is_tavor(hca))
		memcpy(raw, wqe + UD_AV, AV_SIZE);
	else if (range.address % AV_SIZE || !mr_read(hca, range, LOCAL_READ, raw))
		return WC_LOC_PROT_ERR;
	return av_decode_for_send(base, av, raw);
}
