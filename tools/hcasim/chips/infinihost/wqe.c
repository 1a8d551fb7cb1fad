// SPDX-License-Identifier: GPL-2.0
/* The scatter list of a receive WQE. */
#include "core/hca.h"
#include "transport/sg_list.h"

#include "variant.h"
#include "wqe.h"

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
		wqe_append_pointer(&receive->list, pd, false, find_zero_entry(wqe, end));
		return;
	}
	for (size_t at = WQE_UNIT; at < end && !ends_list(hca, wqe + at); at += WQE_UNIT)
		wqe_append_pointer(&receive->list, pd, false, wqe + at);
}
