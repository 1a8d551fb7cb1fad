/* SPDX-License-Identifier: GPL-2.0 */
/* Scatter and gather lists, decoded. */
#ifndef HCASIM_TRANSPORT_SG_LIST_H
#define HCASIM_TRANSPORT_SG_LIST_H

#include "core/hca.h"

#include "verbs.h"

#define MAX_SGES 64

/* A data pointer, or inline data if bytes is set. */
struct segment {
	struct mr_range range;
	const u8 *bytes;
};

struct sg_list {
	struct segment segments[MAX_SGES];
	unsigned int count;
	u64 length;
};

static inline void sg_clear(struct sg_list *list)
{
	list->count = 0;
	list->length = 0;
}

static inline void sg_append(struct sg_list *list, struct segment segment)
{
	list->segments[list->count++] = segment;
	list->length += segment.range.length;
}

enum wc_status wqe_gather(struct hcasim *hca, const struct sg_list *list, u64 offset, u8 *data,
			  u32 length);
enum wc_status wqe_scatter(struct hcasim *hca, const struct sg_list *list, u64 offset,
			   const u8 *data, u32 length);

#endif
