// SPDX-License-Identifier: GPL-2.0
/* Copying through a WQE's scatter or gather list. */
#include <string.h>

#include "ops.h"
#include "sg_list.h"

/* The part of the list that starts at offset and lies in one segment. */
static struct segment sg_piece_at(const struct sg_list *list, u64 offset, u32 length)
{
	const struct segment *segment = list->segments;
	struct segment piece;

	for (; offset >= segment->range.length; segment++)
		offset -= segment->range.length;

	piece = *segment;
	piece.range.address += offset;
	piece.range.length = min(piece.range.length - offset, length);
	if (piece.bytes)
		piece.bytes += offset;
	return piece;
}

enum wc_status wqe_gather(struct hcasim *hca, const struct sg_list *list, u64 offset, u8 *data,
			  u32 length)
{
	if (offset + length > list->length)
		return WC_LOC_LEN_ERR;

	for (u32 done = 0; done < length;) {
		struct segment piece = sg_piece_at(list, offset + done, length - done);

		if (piece.bytes)
			memcpy(data + done, piece.bytes, piece.range.length);
		else if (!hca->ops->mr_read(hca, piece.range, LOCAL_READ, data + done))
			return WC_LOC_PROT_ERR;
		done += piece.range.length;
	}
	return WC_SUCCESS;
}

enum wc_status wqe_scatter(struct hcasim *hca, const struct sg_list *list, u64 offset,
			   const u8 *data, u32 length)
{
	if (offset + length > list->length)
		return WC_LOC_LEN_ERR;

	for (u32 done = 0; done < length;) {
		struct segment piece = sg_piece_at(list, offset + done, length - done);

		if (piece.bytes)
			return WC_LOC_QP_OP_ERR;
		if (!hca->ops->mr_write(hca, piece.range, LOCAL_WRITE, data + done))
			return WC_LOC_PROT_ERR;
		done += piece.range.length;
	}
	return WC_SUCCESS;
}
