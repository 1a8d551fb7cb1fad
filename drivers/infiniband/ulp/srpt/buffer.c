// SPDX-License-Identifier: GPL-2.0
/* Allocating and mapping data buffers */

#include <linux/slab.h>

#include "buffer.h"
#include "quota.h"

/* The pages stay, since a backend may still use them. @buffer may be NULL. */
void srpt_unmap_buffer(struct ib_device *ibdev, struct srpt_buffer *buffer)
{
	if (!buffer || !buffer->is_mapped)
		return;
	for (unsigned int i = 0; i < buffer->nr_segments; i++)
		ib_dma_unmap_single(ibdev, sg_dma_address(&buffer->segments[i]),
				    buffer->segments[i].length, DMA_BIDIRECTIONAL);
	buffer->is_mapped = false;
}

void srpt_free_buffer(struct ib_device *ibdev, struct srpt_buffer *buffer)
{
	srpt_unmap_buffer(ibdev, buffer);
	for (unsigned int i = 0; i < buffer->nr_segments; i++)
		__free_pages(sg_page(&buffer->segments[i]), get_order(buffer->segments[i].length));
	if (buffer->is_pooled)
		srpt_uncharge_pool(buffer->nr_pages * PAGE_SIZE);
	kvfree(buffer);
}

/* Adds a segment that starts at page @first. Returns how many pages it has, or 0. */
static unsigned int srpt_add_segment(struct ib_device *ibdev, struct srpt_buffer *buffer,
				     unsigned int first)
{
	unsigned int order = min_t(unsigned int, ilog2(buffer->nr_pages - first),
				   PAGE_ALLOC_COSTLY_ORDER);
	struct scatterlist *segment = &buffer->segments[buffer->nr_segments];
	struct page *page = order ? alloc_pages(GFP_NOWAIT | __GFP_COMP, order) : NULL;
	u64 addr;

	if (!page) {
		order = 0;
		page = alloc_page(SRPT_GFP);
	}
	if (!page)
		return 0;
	addr = ib_dma_map_single(ibdev, page_address(page), PAGE_SIZE << order, DMA_BIDIRECTIONAL);
	if (ib_dma_mapping_error(ibdev, addr)) {
		__free_pages(page, order);
		return 0;
	}
	ib_dma_sync_single_for_cpu(ibdev, addr, PAGE_SIZE << order, DMA_BIDIRECTIONAL);

	sg_set_page(segment, page, PAGE_SIZE << order, 0);
	sg_dma_address(segment) = addr;
	sg_dma_len(segment) = segment->length;
	buffer->nr_segments++;
	for (unsigned int i = 0; i < 1U << order; i++)
		sg_set_page(&buffer->pages[first + i], page + i, PAGE_SIZE, 0);
	return 1U << order;
}

struct srpt_buffer *srpt_alloc_buffer(struct ib_device *ibdev, unsigned int nr_pages)
{
	struct srpt_buffer *buffer = kvzalloc(struct_size(buffer, pages, 2 * nr_pages), SRPT_GFP);

	if (!buffer)
		return NULL;
	buffer->nr_pages = nr_pages;
	buffer->is_mapped = true;
	buffer->segments = buffer->pages + nr_pages;
	buffer->last = buffer->segments - 1;
	sg_init_table(buffer->pages, nr_pages);
	sg_init_table(buffer->segments, nr_pages);

	for (unsigned int done = 0, added; done < nr_pages; done += added) {
		added = srpt_add_segment(ibdev, buffer, done);
		if (!added) {
			srpt_free_buffer(ibdev, buffer);
			return NULL;
		}
	}
	return buffer;
}

void __srpt_sync_buffer(struct ib_device *ibdev, struct srpt_buffer *buffer, u32 len,
			bool for_device)
{
	for (struct scatterlist *segment = buffer->segments; len; segment++) {
		u32 part = min(len, segment->length);

		if (for_device)
			ib_dma_sync_single_for_device(ibdev, sg_dma_address(segment), part,
						      DMA_BIDIRECTIONAL);
		else
			ib_dma_sync_single_for_cpu(ibdev, sg_dma_address(segment), part,
						   DMA_BIDIRECTIONAL);
		len -= part;
	}
}
