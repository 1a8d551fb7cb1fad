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
	struct scatterlist *last;	/* the entry of @pages that has the end mark */
	struct scatterlist pages[];	/* a page to an entry, for LIO */
};

struct srpt_buffer *srpt_alloc_buffer(struct ib_device *ibdev, unsigned int nr_pages);
void srpt_unmap_buffer(struct ib_device *ibdev, struct srpt_buffer *buffer);
void srpt_free_buffer(struct ib_device *ibdev, struct srpt_buffer *buffer);
void __srpt_sync_buffer(struct ib_device *ibdev, struct srpt_buffer *buffer, u32 len,
			bool for_device);

/* Gives the first @len bytes to the adapter, or back to the CPU. */
static inline void srpt_sync_buffer(struct ib_device *ibdev, struct srpt_buffer *buffer, u32 len,
				    bool for_device)
{
	if (srpt_needs_dma_sync(ibdev))
		__srpt_sync_buffer(ibdev, buffer, len, for_device);
}

/* Ends buffer->pages after @len bytes, which take @count pages. One page is its own end. */
static inline void srpt_trim_buffer(struct srpt_buffer *buffer, unsigned int count, u32 len)
{
	if (count > 1) {
		sg_unmark_end(buffer->last);
		buffer->last->length = PAGE_SIZE;
		buffer->last = &buffer->pages[count - 1];
		sg_mark_end(buffer->last);
	}
	buffer->last->length = len - (count - 1) * PAGE_SIZE;
}

#endif
