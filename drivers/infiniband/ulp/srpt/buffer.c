// SPDX-License-Identifier: GPL-2.0
/*
 * Data buffers that stay mapped between commands. Each channel keeps its own, by
 * powers of two, and gives back those that it has stopped using. While the pools
 * are at their limit, a command gets a buffer for itself alone.
 */

#include "srpt.h"

#include <linux/slab.h>

/* A backend may go on using the pages. */
void srpt_unmap_buffer(struct srpt_channel *ch, struct srpt_buffer *buffer)
{
	if (!buffer || !buffer->is_mapped)
		return;
	for (unsigned int i = 0; i < buffer->nr_runs; i++)
		ib_dma_unmap_single(ch->ibdev, sg_dma_address(&buffer->runs[i]),
				    buffer->runs[i].length, DMA_BIDIRECTIONAL);
	buffer->is_mapped = false;
}

void srpt_free_buffer(struct srpt_channel *ch, struct srpt_buffer *buffer)
{
	srpt_unmap_buffer(ch, buffer);
	for (unsigned int i = 0; i < buffer->nr_runs; i++)
		__free_pages(sg_page(&buffer->runs[i]), get_order(buffer->runs[i].length));
	if (buffer->is_pooled)
		srpt_uncharge_pool(buffer->nr_pages * PAGE_SIZE);
	kvfree(buffer);
}

/* Backs the buffer from page @first on. Returns how many pages it has added. */
static unsigned int add_run(struct srpt_channel *ch, struct srpt_buffer *buffer, unsigned int first)
{
	unsigned int order = min_t(unsigned int, ilog2(buffer->nr_pages - first),
				   PAGE_ALLOC_COSTLY_ORDER);
	const gfp_t if_at_hand = GFP_NOWAIT | __GFP_COMP;
	struct scatterlist *run = &buffer->runs[buffer->nr_runs];
	struct page *page = order ? alloc_pages(if_at_hand, order) : NULL;
	u64 addr;

	if (!page) {
		order = 0;
		page = alloc_page(SRPT_GFP);
	}
	if (!page)
		return 0;
	addr = ib_dma_map_single(ch->ibdev, page_address(page), PAGE_SIZE << order,
				 DMA_BIDIRECTIONAL);
	if (ib_dma_mapping_error(ch->ibdev, addr)) {
		__free_pages(page, order);
		return 0;
	}
	ib_dma_sync_single_for_cpu(ch->ibdev, addr, PAGE_SIZE << order, DMA_BIDIRECTIONAL);

	sg_set_page(run, page, PAGE_SIZE << order, 0);
	sg_dma_address(run) = addr;
	sg_dma_len(run) = run->length;
	buffer->nr_runs++;
	for (unsigned int i = 0; i < 1U << order; i++)
		sg_set_page(&buffer->pages[first + i], nth_page(page, i), PAGE_SIZE, 0);
	return 1U << order;
}

static struct srpt_buffer *alloc_buffer(struct srpt_channel *ch, unsigned int pages)
{
	struct srpt_buffer *buffer = kvzalloc(struct_size(buffer, pages, 2 * pages), SRPT_GFP);

	if (!buffer)
		return NULL;
	buffer->nr_pages = pages;
	buffer->is_mapped = true;
	buffer->runs = buffer->pages + pages;
	buffer->last = buffer->runs - 1;
	sg_init_table(buffer->pages, pages);
	sg_init_table(buffer->runs, pages);

	for (unsigned int done = 0, added; done < pages; done += added) {
		added = add_run(ch, buffer, done);
		if (!added) {
			srpt_free_buffer(ch, buffer);
			return NULL;
		}
	}
	return buffer;
}

static struct srpt_buffer *take_from_pool(struct srpt_channel *ch, unsigned int order)
{
	struct srpt_buffer *buffer;
	unsigned long flags;

	if (unlikely(order >= SRPT_BUFFER_ORDERS))
		return NULL;
	spin_lock_irqsave(&ch->lock, flags);
	buffer = list_first_entry_or_null(&ch->pool[order], struct srpt_buffer, node);
	if (buffer)
		list_del(&buffer->node);
	spin_unlock_irqrestore(&ch->lock, flags);
	if (likely(buffer) || !srpt_charge_pool(PAGE_SIZE << order))
		return buffer;

	buffer = alloc_buffer(ch, 1U << order);
	if (buffer)
		buffer->is_pooled = true;
	else
		srpt_uncharge_pool(PAGE_SIZE << order);
	return buffer;
}

/* Goes beyond the pool's bound, so the caller must have accounted for @len. */
struct srpt_buffer *srpt_get_buffer(struct srpt_channel *ch, u32 len)
{
	return take_from_pool(ch, get_order(len)) ?: alloc_buffer(ch, DIV_ROUND_UP(len, PAGE_SIZE));
}

void srpt_put_buffer(struct srpt_channel *ch, struct srpt_buffer *buffer)
{
	lockdep_assert_held(&ch->lock);
	if (likely(buffer->is_pooled && ch->state != SRPT_CHANNEL_CLOSING)) {
		buffer->is_stale = false;
		list_add(&buffer->node, &ch->pool[ilog2(buffer->nr_pages)]);
		srpt_watch(ch);
	} else {
		list_add(&buffer->node, &ch->unused_buffers);
		srpt_request_upkeep(ch);
	}
}

/*
 * Gives LIO a list shaped like its own, a page to an entry. A command keeps its single
 * page, which so needs neither the lock nor a charge. Returns whether there was memory.
 */
bool srpt_take_buffer(struct srpt_cmd *cmd)
{
	unsigned int count = DIV_ROUND_UP(cmd->buffer_len, PAGE_SIZE);
	struct srpt_buffer *buffer;

	if (count == 1 && unlikely(!cmd->own_page))
		cmd->own_page = alloc_buffer(cmd->ch, 1);
	buffer = count == 1 ? cmd->own_page : srpt_get_buffer(cmd->ch, cmd->buffer_len);
	if (unlikely(!buffer))
		return false;

	if (count > 1) {
		sg_unmark_end(buffer->last);
		buffer->last->length = PAGE_SIZE;
		buffer->last = &buffer->pages[count - 1];
		sg_mark_end(buffer->last);
	}
	buffer->last->length = cmd->buffer_len - (count - 1) * PAGE_SIZE;

	/* A backend may leave part of a read unwritten, or read parameters past their end. */
	if (cmd->se.data_direction != DMA_TO_DEVICE || !(cmd->cdb.traits & SRPT_CDB_BLOCKS))
		for (unsigned int i = 0; i < count; i++)
			clear_page(sg_virt(&buffer->pages[i]));

	cmd->buffer = buffer;
	srpt_lio_set_buffer(cmd, buffer->pages, count);
	return true;
}

void __srpt_sync_buffer(struct srpt_channel *ch, struct srpt_buffer *buffer, u32 len,
			bool for_device)
{
	for (struct scatterlist *run = buffer->runs; len; run++) {
		u32 part = min(len, run->length);

		if (for_device)
			ib_dma_sync_single_for_device(ch->ibdev, sg_dma_address(run), part,
						      DMA_BIDIRECTIONAL);
		else
			ib_dma_sync_single_for_cpu(ch->ibdev, sg_dma_address(run), part,
						   DMA_BIDIRECTIONAL);
		len -= part;
	}
}

/* Gives up what has lain idle since the last call. Returns whether any buffer is left. */
bool srpt_age_pool(struct srpt_channel *ch)
{
	struct srpt_buffer *buffer, *next;
	bool left = false;

	lockdep_assert_held(&ch->lock);
	for (unsigned int order = 0; order < SRPT_BUFFER_ORDERS; order++) {
		list_for_each_entry_safe(buffer, next, &ch->pool[order], node) {
			if (buffer->is_stale) {
				list_move(&buffer->node, &ch->unused_buffers);
				srpt_request_upkeep(ch);
			}
			buffer->is_stale = true;
		}
		left |= !list_empty(&ch->pool[order]);
	}
	return left;
}

/* Those that have been given up, and the whole pool of a closing channel */
void srpt_free_unused_buffers(struct srpt_channel *ch)
{
	struct srpt_buffer *buffer, *next;
	LIST_HEAD(unused);

	scoped_guard(spinlock_irq, &ch->lock) {
		list_splice_init(&ch->unused_buffers, &unused);
		if (ch->state == SRPT_CHANNEL_CLOSING)
			for (unsigned int order = 0; order < SRPT_BUFFER_ORDERS; order++)
				list_splice_init(&ch->pool[order], &unused);
	}
	list_for_each_entry_safe(buffer, next, &unused, node)
		srpt_free_buffer(ch, buffer);
}

void srpt_init_pool(struct srpt_channel *ch)
{
	INIT_LIST_HEAD(&ch->unused_buffers);
	for (unsigned int order = 0; order < SRPT_BUFFER_ORDERS; order++)
		INIT_LIST_HEAD(&ch->pool[order]);
}
