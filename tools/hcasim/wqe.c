// SPDX-License-Identifier: GPL-2.0
/* Scatter and gather lists. */
#include <string.h>

#include "queue.h"

enum {
	SEGMENT_INLINE		= FLAG(0x00, 31),
	SEGMENT_LENGTH		= FIELD(0x00, 30, 0),
	SEGMENT_LKEY		= WORD(0x04),
	SEGMENT_ADDRESS		= 0x08,
	INLINE_LENGTH		= FIELD(0x00, 9, 0),
	INLINE_DATA		= 0x04,

	TERMINATOR_LKEY		= 0x100,
};

static void append(struct wqe *wqe, struct segment segment)
{
	wqe->segments[wqe->segment_count++] = segment;
	wqe->length += segment.span.length;
}

static void append_pointer(struct wqe *wqe, u32 pd, const u8 *raw)
{
	u32 length = get(raw, SEGMENT_LENGTH);

	append(wqe, (struct segment) { .span = {
		.pd = pd,
		.key = get(raw, SEGMENT_LKEY),
		.address = get64(raw, SEGMENT_ADDRESS),
		.length = length ? length : BIT(31),
	} });
}

enum syndrome wqe_parse_gather(struct hcasim *hca, struct wqe *wqe, u32 pd, size_t start,
			       size_t end)
{
	wqe->segment_count = 0;
	wqe->length = 0;

	while (start < end) {
		const u8 *raw = wqe->raw + start;

		if (get(raw, SEGMENT_INLINE)) {
			size_t length = get(raw, INLINE_LENGTH);

			append(wqe, (struct segment) { .span.length = length,
						       .bytes = raw + INLINE_DATA });
			start += (INLINE_DATA + length + WQE_UNIT - 1) / WQE_UNIT * WQE_UNIT;
		} else {
			append_pointer(wqe, pd, raw);
			start += WQE_UNIT;
		}
	}
	if (start > end || wqe->segment_count > hca->mode->max_segments)
		return SYNDROME_LOCAL_OPERATION;
	return SYNDROME_NONE;
}

/* In Tavor mode the terminator's key can also be a real one. */
static bool ends_list(const struct hcasim *hca, const u8 *raw)
{
	return get(raw, SEGMENT_LKEY) == TERMINATOR_LKEY &&
	       (!is_tavor(hca) || !get(raw, SEGMENT_LENGTH));
}

void wqe_parse_scatter(struct hcasim *hca, struct wqe *wqe, u32 pd, size_t end)
{
	if (is_tavor(hca) && !get32(wqe->raw, 0))
		violation(hca, "the receive WQE at %#x starts with a word of zero, an erratum",
			  wqe->address);
	wqe->segment_count = 0;
	wqe->length = 0;

	for (size_t at = WQE_UNIT; at < end && !ends_list(hca, wqe->raw + at); at += WQE_UNIT)
		append_pointer(wqe, pd, wqe->raw + at);
}

/* The part of the list that starts at offset and lies in one segment. */
static struct segment piece_at(const struct wqe *wqe, u64 offset, u32 length)
{
	const struct segment *segment = wqe->segments;
	struct segment piece;

	for (; offset >= segment->span.length; segment++)
		offset -= segment->span.length;

	piece = *segment;
	piece.span.address += offset;
	piece.span.length = min(piece.span.length - offset, length);
	if (piece.bytes)
		piece.bytes += offset;
	return piece;
}

enum syndrome wqe_gather(struct hcasim *hca, const struct wqe *wqe, u64 offset, u8 *data,
			 u32 length)
{
	if (offset + length > wqe->length)
		return SYNDROME_LOCAL_LENGTH;

	for (u32 done = 0; done < length;) {
		struct segment piece = piece_at(wqe, offset + done, length - done);

		if (piece.bytes)
			memcpy(data + done, piece.bytes, piece.span.length);
		else if (!region_read(hca, piece.span, LOCAL_READ, data + done))
			return SYNDROME_LOCAL_PROTECTION;
		done += piece.span.length;
	}
	return SYNDROME_NONE;
}

enum syndrome wqe_scatter(struct hcasim *hca, const struct wqe *wqe, u64 offset, const u8 *data,
			  u32 length)
{
	if (offset + length > wqe->length)
		return SYNDROME_LOCAL_LENGTH;

	for (u32 done = 0; done < length;) {
		struct segment piece = piece_at(wqe, offset + done, length - done);

		if (piece.bytes)
			return SYNDROME_LOCAL_OPERATION;
		if (!region_write(hca, piece.span, LOCAL_WRITE, data + done))
			return SYNDROME_LOCAL_PROTECTION;
		done += piece.span.length;
	}
	return SYNDROME_NONE;
}
