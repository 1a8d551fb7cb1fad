// SPDX-License-Identifier: GPL-2.0
/* The send doorbell, and send WQEs, which describe themselves. */
#include "chips/common/av.h"
#include "transport/send_queue.h"

#include "memory.h"
#include "mpt.h"
#include "qp_context.h"
#include "send.h"
#include "state.h"

enum {
	WQE_OWNER	= FLAG(0x00, 31),
	WQE_OPCODE	= FIELD(0x00, 4, 0),
	WQE_FENCE	= FLAG(0x04, 6),
	WQE_UNITS	= FIELD(0x04, 5, 0),
	WQE_WAITS	= FLAG(0x08, 7),
};

enum {
	PREFETCH_PIECE		= 64,
	PREFETCH_WINDOW		= 2048,
	REGISTER_SEGMENT_SIZE	= 48,
	INVALIDATE_SEGMENT_SIZE	= 32,
};

#define STAMP UINT32_MAX

static bool sq_read(struct chip_qp *qp, u32 index, u8 *data, u32 length)
{
	return cx_ring_read(qp->base.hca, &qp->memory, ring_address(&qp->sq, index), data, length);
}

/* Takes the WQEs whose owner bit has turned. */
static void sq_scan(struct chip_qp *qp)
{
	const struct send_queue *sq = &qp->base.sq;
	u8 word[4];

	while (sq->posted - sq->completed < sq->size && sq_read(qp, sq->posted, word, sizeof(word)) &&
	       get(word, WQE_OWNER) == !!(sq->posted & sq->size)) {
		u32 index = sq->posted;

		sq_post(&qp->base)->wqe_id = index;
	}
}

/*
 * Silicon prefetches past the last WQE.  The model does not, but checks that it safely could.
 * The very next slot is left out, since a post that has failed may have written to it.  So are
 * slots of 1024 bytes: their size does not fit a WQE's field, and Linux never stamps them whole.
 */
static void sq_check_headroom(struct chip_qp *qp)
{
	const struct send_queue *sq = &qp->base.sq;
	u32 stride = qp->sq.stride;
	u8 ahead[WQE_BUFFER_SIZE];

	if (sq->posted - sq->completed + PREFETCH_WINDOW / stride + 1 > sq->size) {
		violation(qp->base.hca, "QP %#x has %u of %u send WQEs posted, and lacks headroom",
			  qp->object.number, sq->posted - sq->completed, sq->size);
		return;
	}
	if (stride == PREFETCH_PIECE || stride == WQE_BUFFER_SIZE ||
	    !sq_read(qp, sq->posted + 1, ahead, stride))
		return;
	for (u32 at = PREFETCH_PIECE; at < stride; at += PREFETCH_PIECE) {
		if (get32(ahead, at) == STAMP)
			continue;
		violation(qp->base.hca, "byte %u of the slot for WQE %u of QP %#x is not stamped", at,
			  sq->posted + 1, qp->object.number);
		return;
	}
}

void cx_sq_doorbell(struct hcasim *hca, u32 uar, u32 qpn)
{
	struct chip_qp *qp = qp_of_doorbell(hca, uar, qpn);

	hca->counters.send_doorbells++;
	if (!qp)
		return;
	sq_scan(qp);
	if (!qp_get(qp, QPC_NO_PREFETCH))
		sq_check_headroom(qp);
	qp_schedule(&qp->base);
	hca_wake(hca);
}

/* Where the gather list starts, or 0 if the QP cannot do this operation. */
static size_t gather_offset(const struct chip_qp *qp, enum wr_opcode opcode)
{
	bool connected = qp_is_connected(&qp->base);

	if (opcode == WR_SEND_WITH_INV)
		return qp_is_reliable(&qp->base) ? WQE_UNIT : 0;
	if (opcode == WR_FAST_REGISTER)
		return connected && qp_get(qp, QPC_MAY_FAST_REGISTER) ?
		       WQE_UNIT + REGISTER_SEGMENT_SIZE : 0;
	if (opcode == WR_LOCAL_INV)
		return connected ? WQE_UNIT + INVALIDATE_SEGMENT_SIZE : 0;
	return wqe_gather_offset(&qp->base, opcode);
}

static void check_inline_segments(const struct chip_qp *qp, u32 index, const struct sg_list *list)
{
	for (const struct segment *at = list->segments; at < list->segments + list->count; at++)
		if (at->bytes &&
		    (size_t)(at->bytes - qp->send_wqe) % PREFETCH_PIECE + at->range.length >
		    PREFETCH_PIECE)
			violation(qp->base.hca,
				  "an inline segment of WQE %u on QP %#x crosses a 64-byte boundary",
				  index, qp->object.number);
}

enum wc_status cx_sq_fetch(struct qp *base, u32 index, struct send_wqe *wqe)
{
	struct send_slot *slot = sq_slot(base, index);
	struct chip_qp *qp = to_chip_qp(base);
	u8 *raw = qp->send_wqe;
	size_t start, size;

	if (has_quirk(base->hca, QUIRK_EARLY_SENDS))
		sq_scan(qp);
	if (!sq_read(qp, index, raw, qp->sq.stride))
		return WC_LOC_PROT_ERR;
	/* The transport has planned by the opcode that it saw first. */
	if (!slot->chip_private[0])
		slot->opcode = wqe_decode_opcode(get(raw, WQE_OPCODE));
	slot->chip_private[0] = true;
	slot->fence = get(raw, WQE_FENCE);
	slot->waits_for_all = get(raw, WQE_WAITS);
	slot->signaled = get(raw, WQE_SIGNALED);

	start = gather_offset(qp, slot->opcode);
	size = (size_t)get(raw, WQE_UNITS) * WQE_UNIT;
	if (!start || size < start || size > qp->sq.stride) {
		note(base->hca, "QP %#x cannot execute opcode %#x in a WQE of %zu bytes", base->qpn,
		     get(raw, WQE_OPCODE), size);
		return WC_LOC_QP_OP_ERR;
	}
	wqe_decode_segments(wqe, raw);
	if (wqe_parse_gather(&wqe->list, &base->attr, raw, start, size))
		return WC_LOC_QP_OP_ERR;
	check_inline_segments(qp, index, &wqe->list);
	return WC_SUCCESS;
}

enum wc_status cx_sq_fetch_av(struct qp *base, struct address_vector *av)
{
	return av_decode_for_send(base, av, to_chip_qp(base)->send_wqe + UD_AV);
}

/* Silicon's syndrome is not known. */
enum wc_status cx_sq_execute_local(struct qp *base, enum wr_opcode opcode)
{
	const u8 *segment = to_chip_qp(base)->send_wqe + WQE_UNIT;
	bool done = opcode == WR_FAST_REGISTER ? cx_fast_register(base, segment) :
						 cx_invalidate_locally(base, segment);

	return done ? WC_SUCCESS : WC_LOC_PROT_ERR;
}
