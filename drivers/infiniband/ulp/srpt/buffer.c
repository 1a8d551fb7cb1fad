// SPDX-License-Identifier: GPL-2.0
/* Allocating and mapping data buffers */

#include <linux/sizes.h>
#include <linux/slab.h>

#include "buffer.h"
#include "quota.h"

/* Below the most that a bounce buffer can map */
#define SRPT_MAX_SEGMENT	SZ_128K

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

/* Lowers @order as far as it must. Large blocks are taken only if they are free already. */
static struct page *srpt_alloc_segment(unsigned int *order)
{
	for (; *order; --*order) {
		gfp_t gfp = *order > PAGE_ALLOC_COSTLY_ORDER ? __GFP_NOWARN : GFP_NOWAIT;
		struct page *page = alloc_pages(gfp | __GFP_COMP, *order);

		if (page)
			return page;
	}
	return alloc_page(SRPT_GFP);
}

/* Adds a segment that starts at page @first. Returns how many pages it has, or 0. */
static unsigned int srpt_add_segment(struct ib_device *ibdev, struct srpt_buffer *buffer,
				     unsigned int first)
{
	unsigned int order = min_t(unsigned int, ilog2(buffer->nr_pages - first),
				   get_order(SRPT_MAX_SEGMENT));
	struct scatterlist *segment = &buffer->segments[buffer->nr_segments];
	struct page *page = srpt_alloc_segment(&order);
	u64 addr;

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
	return 1U << order;
}

struct srpt_buffer *srpt_alloc_buffer(struct ib_device *ibdev, unsigned int nr_pages)
{
	struct srpt_buffer *buffer = kvzalloc(struct_size(buffer, list, 2 * nr_pages), SRPT_GFP);

	if (!buffer)
		return NULL;
	buffer->nr_pages = nr_pages;
	buffer->is_mapped = true;
	buffer->segments = buffer->list + nr_pages;
	sg_init_table(buffer->list, nr_pages);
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

void __srpt_list_buffer(struct srpt_buffer *buffer, u32 len, bool by_page)
{
	struct scatterlist *segment = buffer->segments, *sg = buffer->list;

	buffer->listed_len = len;
	buffer->is_listed_by_page = by_page;
	for (u32 offset = 0; len; sg++) {
		sg_unmark_end(sg);
		sg_set_page(sg, sg_page(segment) + offset / PAGE_SIZE,
			    min_t(u32, len, by_page ? PAGE_SIZE : segment->length), 0);
		len -= sg->length;
		offset += sg->length;
		if (offset == segment->length) {
			segment++;
			offset = 0;
		}
	}
	sg_mark_end(sg - 1);
	buffer->nents = sg - buffer->list;
}

void __srpt_clear_buffer(struct srpt_buffer *buffer)
{
	for (struct scatterlist *sg = buffer->list; sg < buffer->list + buffer->nents; sg++)
		for (void *at = sg_virt(sg), *end = at + sg->length; at < end; at += PAGE_SIZE)
			clear_page(at);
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
