// SPDX-License-Identifier: GPL-2.0
/* The opcodes and data segments of WQEs. */
#include "core/hca.h"
#include "transport/sg_list.h"

#include "variant.h"
#include "wqe.h"

enum {
	SEGMENT_LENGTH	= FIELD(0x00, 30, 0),
	SEGMENT_LKEY	= WORD(0x04),
	SEGMENT_ADDRESS	= 0x08,
	INLINE_LENGTH	= FIELD(0x00, 9, 0),
	INLINE_DATA	= 0x04,

	TERMINATOR_LKEY	= 0x100,
};

_Static_assert(WQE_BUFFER_SIZE / WQE_UNIT <= MAX_SGES, "a list holds every segment of a WQE");

static const u8 opcodes[WR_INVALID] = {
	[WR_NOP]			= 0x00,
	[WR_RDMA_WRITE]			= 0x08,
	[WR_RDMA_WRITE_WITH_IMM]	= 0x09,
	[WR_SEND]			= 0x0a,
	[WR_SEND_WITH_IMM]		= 0x0b,
	[WR_RDMA_READ]			= 0x10,
	[WR_COMPARE_SWAP]		= 0x11,
	[WR_FETCH_ADD]			= 0x12,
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

static void append_pointer(struct sg_list *list, u32 pd, const u8 *raw)
{
	u32 length = get(raw, SEGMENT_LENGTH);

	sg_append(list, (struct segment) { .range = {
		.pd = pd,
		.key = get(raw, SEGMENT_LKEY),
		.address = get64(raw, SEGMENT_ADDRESS),
		.length = length ? length : BIT(31),
	} });
}

enum wc_status wqe_parse_gather(struct hcasim *hca, struct sg_list *list, u32 pd, const u8 *wqe,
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
			append_pointer(list, pd, raw);
			start += WQE_UNIT;
		}
	}
	if (start > end || list->count > mode_of(hca)->max_segments)
		return WC_LOC_QP_OP_ERR;
	return WC_SUCCESS;
}

/* In Tavor mode the terminator's key can also be a real one. */
static bool ends_list(const struct hcasim *hca, const u8 *raw)
{
	return get(raw, SEGMENT_LKEY) == TERMINATOR_LKEY &&
	       (!is_tavor(hca) || !get(raw, SEGMENT_LENGTH));
}

static const u8 *find_zero_entry(const u8 *wqe, size_t end)
{
	for (size_t at = WQE_UNIT; at < end; at += WQE_UNIT)
		if (!get64(wqe, at) && !get64(wqe, at + SEGMENT_ADDRESS))
			return wqe + at;
	return NULL;
}

void wqe_parse_scatter(struct hcasim *hca, struct receive_wqe *receive, u32 pd, const u8 *wqe,
		       size_t end)
{
	if (is_tavor(hca) && !get32(wqe, 0))
		violation(hca, "the receive WQE at %#x starts with a word of zero, an erratum",
			  receive->id);
	sg_clear(&receive->list);
	/* Coming first, its key of 0 fails the receive. */
	if (has_quirk(hca, QUIRK_NO_ZERO_SCATTER) && find_zero_entry(wqe, end)) {
		append_pointer(&receive->list, pd, find_zero_entry(wqe, end));
		return;
	}
	for (size_t at = WQE_UNIT; at < end && !ends_list(hca, wqe + at); at += WQE_UNIT)
		append_pointer(&receive->list, pd, wqe + at);
}
