// SPDX-License-Identifier: GPL-2.0
/* The opcodes and segments of WQEs. */
#include "transport/qp.h"

#include "wqe.h"

enum {
	/* The control segment, and the fields that it has instead on an MLX QP */
	WQE_SOLICITED		= FLAG(0x08, 1),
	WQE_IMMEDIATE		= WORD(0x0c),
	MLX_VL15		= FLAG(0x08, 17),
	MLX_KEEP_SLID		= FLAG(0x08, 16),
	MLX_DLID		= FIELD(0x0c, 31, 16),

	/* The remote address segment and the atomic segment */
	WQE_REMOTE_ADDRESS	= 0x10,
	WQE_RKEY		= WORD(0x18),
	WQE_SWAP_ADD		= 0x20,
	WQE_COMPARE		= 0x28,

	/* The datagram segment */
	UD_DEST_QP		= FIELD(0x30, 23, 0),
	UD_QKEY			= WORD(0x34),
	DATAGRAM_SEGMENT_SIZE	= 48,

	INLINE_LENGTH	= FIELD(0x00, 9, 0),
	INLINE_DATA	= 0x04,
};

_Static_assert(WQE_BUFFER_SIZE / WQE_UNIT <= MAX_SGES, "a list holds every segment of a WQE");

static const u8 opcodes[WR_INVALID] = {
	[WR_NOP]			= 0x00,
	[WR_SEND_WITH_INV]		= 0x01,
	[WR_RDMA_WRITE]			= 0x08,
	[WR_RDMA_WRITE_WITH_IMM]	= 0x09,
	[WR_SEND]			= 0x0a,
	[WR_SEND_WITH_IMM]		= 0x0b,
	[WR_RDMA_READ]			= 0x10,
	[WR_COMPARE_SWAP]		= 0x11,
	[WR_FETCH_ADD]			= 0x12,
	[WR_FAST_REGISTER]		= 0x19,
	[WR_LOCAL_INV]			= 0x1b,
};

enum wr_opcode wqe_decode_opcode(u8 opcode)
{
	enum wr_opcode decoded = WR_NOP;

	while (decoded < WR_INVALID && opcodes[decoded] != opcode)
		decoded++;
	return decoded;
}

u8 wqe_encode_opcode(enum wr_opcode opcode)
{
	return opcodes[opcode];
}

void wqe_append_pointer(struct sg_list *list, u32 pd, bool is_privileged, const u8 *raw)
{
	u32 length = get(raw, SEGMENT_LENGTH);

	sg_append(list, (struct segment) { .range = {
		.pd = pd,
		.key = get(raw, SEGMENT_LKEY),
		.address = get64(raw, SEGMENT_ADDRESS),
		.length = length ? length : BIT(31),
		.is_privileged = is_privileged,
	} });
}

enum wc_status wqe_parse_gather(struct sg_list *list, const struct qp_attr *attr, const u8 *wqe,
				size_t start, size_t end)
{
	sg_clear(list);

	while (start < end) {
		const u8 *raw = wqe + start;

		if (get(raw, SEGMENT_INLINE)) {
			size_t length = get(raw, INLINE_LENGTH);

			sg_append(list, (struct segment) { .range.length = length,
						       .bytes = raw + INLINE_DATA });
			start += (INLINE_DATA + length + WQE_UNIT - 1) / WQE_UNIT * WQE_UNIT;
		} else {
			wqe_append_pointer(list, attr->pd, attr->is_privileged, raw);
			start += WQE_UNIT;
		}
	}
	return start > end ? WC_LOC_QP_OP_ERR : WC_SUCCESS;
}

/* Where the gather list starts, or 0 if the service lacks the operation or a chip may. */
size_t wqe_gather_offset(const struct qp *qp, enum wr_opcode opcode)
{
	switch (opcode) {
	case WR_NOP:
		return WQE_UNIT;
	case WR_SEND:
	case WR_SEND_WITH_IMM:
		return WQE_UNIT + (qp->attr.service == SERVICE_UD ? DATAGRAM_SEGMENT_SIZE : 0);
	case WR_RDMA_WRITE:
	case WR_RDMA_WRITE_WITH_IMM:
		return qp_is_connected(qp) ? 2 * WQE_UNIT : 0;
	case WR_RDMA_READ:
		return qp_is_reliable(qp) ? 2 * WQE_UNIT : 0;
	case WR_COMPARE_SWAP:
	case WR_FETCH_ADD:
		return qp_is_reliable(qp) ? 3 * WQE_UNIT : 0;
	default:
		return 0;
	}
}

/* Decodes every layout.  The transport uses the fields that suit the service and the opcode. */
void wqe_decode_segments(struct send_wqe *wqe, const u8 *raw)
{
	wqe->solicited = get(raw, WQE_SOLICITED);
	wqe->immediate = get(raw, WQE_IMMEDIATE);
	wqe->remote_address = get64(raw, WQE_REMOTE_ADDRESS);
	wqe->rkey = get(raw, WQE_RKEY);
	wqe->swap_add = get64(raw, WQE_SWAP_ADD);
	wqe->compare = get64(raw, WQE_COMPARE);
	wqe->dest_qp = get(raw, UD_DEST_QP);
	wqe->qkey = get(raw, UD_QKEY);
	wqe->dlid = get(raw, MLX_DLID);
	wqe->vl15 = get(raw, MLX_VL15);
	wqe->keep_slid = get(raw, MLX_KEEP_SLID);
}
