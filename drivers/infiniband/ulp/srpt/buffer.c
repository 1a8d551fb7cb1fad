// SPDX-License-Identifier: GPL-2.0
/*
 * Data buffers that stay mapped between commands. Each channel keeps its own, by
 * powers of two, and gives back those that it has stopped using. A command that
 * gets none lets LIO allocate its pages.
 */

#include "srpt.h"

#include <linux/slab.h>

static unsigned int pages_in(const struct srpt_buffer *buffer)
{
	return 1U << buffer->order;
}

static void free_buffer(struct srpt_channel *ch, struct srpt_buffer *buffer)
{
	for (unsigned int i = 0; i < buffer->nr_runs; i++) {
		struct scatterlist *run = &buffer->runs[i];

		ib_dma_unmap_single(ch->ibdev, sg_dma_address(run), run->length, DMA_BIDIRECTIONAL);
		__free_pages(sg_page(run), get_order(run->length));
	}
	kvfree(buffer);
}

/* Backs the buffer from page @first on. Returns how many pages it has added. */
static unsigned int add_run(struct srpt_channel *ch, struct srpt_buffer *buffer, unsigned int first)
{
	unsigned int order = min_t(unsigned int, ilog2(pages_in(buffer) - first),
				   PAGE_ALLOC_COSTLY_ORDER);
	const gfp_t if_at_hand = GFP_NOWAIT | __GFP_COMP;
	struct scatterlist *run = &buffer->runs[buffer->nr_runs];
	struct page *page = order ? alloc_pages(if_at_hand, order) : NULL;
	u64 addr;

	if (!page) {
		order = 0;
		page = alloc_page(GFP_KERNEL | __GFP_NOWARN);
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

static struct srpt_buffer *alloc_buffer(struct srpt_channel *ch, unsigned int order)
{
	unsigned int pages = 1U << order;
	struct srpt_buffer *buffer;

	buffer = kvzalloc(struct_size(buffer, pages, 2 * pages), GFP_KERNEL | __GFP_NOWARN);
	if (!buffer)
		return NULL;
	buffer->order = order;
	buffer->runs = buffer->pages + pages;
	buffer->last = buffer->runs - 1;
	sg_init_table(buffer->pages, pages);
	sg_init_table(buffer->runs, pages);

	for (unsigned int done = 0, added; done < pages; done += added) {
		added = add_run(ch, buffer, done);
		if (!added) {
			free_buffer(ch, buffer);
			return NULL;
		}
	}
	return buffer;
}

static struct srpt_buffer *take_from_pool(struct srpt_channel *ch, unsigned int order)
{
	struct srpt_buffer *buffer;
	unsigned long flags;

	spin_lock_irqsave(&ch->lock, flags);
	buffer = list_first_entry_or_null(&ch->pool[order], struct srpt_buffer, node);
	if (buffer)
		list_del(&buffer->node);
	spin_unlock_irqrestore(&ch->lock, flags);
	if (likely(buffer) || !srpt_charge_pool(PAGE_SIZE << order))
		return buffer;

	buffer = alloc_buffer(ch, order);
	if (buffer)
		buffer->is_pooled = true;
	else
		srpt_uncharge_pool(PAGE_SIZE << order);
	return buffer;
}

void srpt_add_to_pool(struct srpt_channel *ch, struct srpt_buffer *buffer)
{
	lockdep_assert_held(&ch->lock);
	buffer->is_stale = false;
	list_add(&buffer->node, &ch->pool[buffer->order]);
	srpt_watch(ch);
}

/* Goes beyond the pool's bound, so the caller must have accounted for @len. */
struct srpt_buffer *srpt_get_buffer(struct srpt_channel *ch, u32 len)
{
	return take_from_pool(ch, get_order(len)) ?: alloc_buffer(ch, get_order(len));
}

void srpt_put_buffer(struct srpt_channel *ch, struct srpt_buffer *buffer)
{
	unsigned long flags;

	if (!buffer->is_pooled) {
		free_buffer(ch, buffer);
		return;
	}
	spin_lock_irqsave(&ch->lock, flags);
	srpt_add_to_pool(ch, buffer);
	spin_unlock_irqrestore(&ch->lock, flags);
}

/* A command keeps its single page, which so needs neither the lock nor a charge. */
void srpt_take_buffer(struct srpt_cmd *cmd)
{
	if (cmd->data.len > PAGE_SIZE) {
		cmd->buffer = take_from_pool(cmd->ch, get_order(cmd->data.len));
		return;
	}
	if (unlikely(!cmd->own_page))
		cmd->own_page = alloc_buffer(cmd->ch, 0);
	cmd->buffer = cmd->own_page;
}

/*
 * Gives LIO a list shaped like its own, a page to an entry. This follows its
 * parsing of the CDB, which would turn an overflow into an error if it were
 * given a buffer.
 */
void srpt_lend_buffer(struct srpt_cmd *cmd)
{
	struct srpt_buffer *buffer = cmd->buffer;
	struct se_cmd *se = &cmd->se;
	unsigned int count = DIV_ROUND_UP(se->data_length, PAGE_SIZE);

	if (buffer->order) {
		sg_unmark_end(buffer->last);
		buffer->last->length = PAGE_SIZE;
		buffer->last = &buffer->pages[count - 1];
		sg_mark_end(buffer->last);
	}
	buffer->last->length = se->data_length - (count - 1) * PAGE_SIZE;

	/* A backend may leave part of a read unwritten. A write runs only once all has arrived. */
	if (cmd->data.dir == DMA_FROM_DEVICE)
		for (unsigned int i = 0; i < count; i++)
			clear_page(sg_virt(&buffer->pages[i]));

	se->t_data_sg = buffer->pages;
	se->t_data_nents = count;
	se->se_cmd_flags |= SCF_PASSTHROUGH_SG_TO_MEM_NOALLOC;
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

/* Moves to @unused what has lain idle since the last call. Returns whether any buffer is left. */
bool srpt_age_pool(struct srpt_channel *ch, struct list_head *unused)
{
	struct srpt_buffer *buffer, *next;
	bool left = false;

	lockdep_assert_held(&ch->lock);
	for (unsigned int order = 0; order < SRPT_BUFFER_ORDERS; order++) {
		list_for_each_entry_safe(buffer, next, &ch->pool[order], node) {
			if (buffer->is_stale)
				list_move(&buffer->node, unused);
			buffer->is_stale = true;
		}
		left |= !list_empty(&ch->pool[order]);
	}
	return left;
}

void srpt_free_buffers(struct srpt_channel *ch, struct list_head *buffers)
{
	struct srpt_buffer *buffer, *next;

	list_for_each_entry_safe(buffer, next, buffers, node) {
		srpt_uncharge_pool(PAGE_SIZE << buffer->order);
		free_buffer(ch, buffer);
	}
}

void srpt_init_pool(struct srpt_channel *ch)
{
	for (unsigned int order = 0; order < SRPT_BUFFER_ORDERS; order++)
		INIT_LIST_HEAD(&ch->pool[order]);
}

/* Every command is free by now. */
void srpt_empty_pool(struct srpt_channel *ch)
{
	for (unsigned int order = 0; order < SRPT_BUFFER_ORDERS; order++)
		srpt_free_buffers(ch, &ch->pool[order]);
	for (struct srpt_cmd *cmd = ch->free; cmd; cmd = cmd->next_free)
		if (cmd->own_page)
			free_buffer(ch, cmd->own_page);
}
