/* SPDX-License-Identifier: GPL-2.0 */
/* A data buffer: pages that are mapped for DMA in both directions */
#ifndef SRPT_BUFFER_H
#define SRPT_BUFFER_H

#include <linux/scatterlist.h>

#include "common.h"

struct srpt_buffer {
	struct list_head node;
	unsigned int nr_pages;
	bool is_pooled;
	bool is_mapped;
	bool is_idle;			/* in its pool, and unused since that was last aged */
	unsigned int nr_segments;
	struct scatterlist *segments;	/* its contiguous DMA segments, for the adapter */

	/* Its first bytes, for LIO */
	u32 listed_len;
	bool is_listed_by_page;
	unsigned int nents;
	struct scatterlist list[];
};

struct srpt_buffer *srpt_alloc_buffer(struct ib_device *ibdev, unsigned int nr_pages);
void srpt_unmap_buffer(struct ib_device *ibdev, struct srpt_buffer *buffer);
void srpt_free_buffer(struct ib_device *ibdev, struct srpt_buffer *buffer);
void __srpt_list_buffer(struct srpt_buffer *buffer, u32 len, bool by_page);
void __srpt_clear_buffer(struct srpt_buffer *buffer);
void __srpt_sync_buffer(struct ib_device *ibdev, struct srpt_buffer *buffer, u32 len,
			bool for_device);

/* Gives the first @len bytes to the adapter, or back to the CPU. */
static inline void srpt_sync_buffer(struct ib_device *ibdev, struct srpt_buffer *buffer, u32 len,
				    bool for_device)
{
	if (srpt_needs_dma_sync(ibdev))
		__srpt_sync_buffer(ibdev, buffer, len, for_device);
}

/* Makes buffer->list cover @len bytes, with an entry for each page or for each segment. */
static inline void srpt_list_buffer(struct srpt_buffer *buffer, u32 len, bool by_page)
{
	if (len != buffer->listed_len || by_page != buffer->is_listed_by_page)
		__srpt_list_buffer(buffer, len, by_page);
}

/* Clears the pages in buffer->list. */
static inline void srpt_clear_buffer(struct srpt_buffer *buffer)
{
	if (buffer->nr_pages == 1)
		clear_page(sg_virt(buffer->list));
	else
		__srpt_clear_buffer(buffer);
}

#endif
