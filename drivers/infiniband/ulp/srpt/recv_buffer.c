// SPDX-License-Identifier: GPL-2.0
/* Allocating receive buffers, and getting at the IU and the immediate data in them */

#include <linux/slab.h>

#include "recv_buffer.h"

#define SRPT_MAX_BODY	SZ_8K

/* __srpt_recv_join_iu() joins a command's descriptors in the body. */
static_assert(SRPT_MAX_CMD_HEADER <= SRPT_MAX_BODY);

void __srpt_recv_sync_for_cpu(struct ib_device *ibdev, const struct srpt_recv *recv, u32 left)
{
	for (const struct ib_sge *sge = recv->wr.sg_list; left; sge++) {
		u32 len = min(left, sge->length);

		ib_dma_sync_single_for_cpu(ibdev, sge->addr, len, DMA_FROM_DEVICE);
		left -= len;
	}
}

/* Puts the head in front of the rest, in the body. */
void __srpt_recv_join_iu(struct srpt_recv *recv)
{
	u32 in_head = recv->sge[SRPT_HEAD].length;
	void *body = recv->part[SRPT_BODY];

	memmove(body + in_head, body, recv->iu.linear_len - in_head);
	memcpy(body, recv->part[SRPT_HEAD], in_head);
}

void __srpt_list_immediate_data(struct srpt_recv *recv, u32 len)
{
	struct scatterlist *sg = recv->pages;

	recv->listed_len = len;
	for (int part = SRPT_BODY; len; part++) {
		u32 in_part = min(len, recv->sge[part].length);

		for (u32 at = 0; at < in_part; at += PAGE_SIZE, sg++) {
			sg_unmark_end(sg);
			sg_set_buf(sg, recv->part[part] + at, min_t(u32, in_part - at, PAGE_SIZE));
		}
		len -= in_part;
	}
	sg_mark_end(sg - 1);
	recv->nents = sg - recv->pages;
}

void srpt_copy_immediate_data(const struct srpt_recv *recv, struct scatterlist *to, u32 len)
{
	u32 in_body = min(len, recv->sge[SRPT_BODY].length);

	sg_copy_from_buffer(to, sg_nents(to), recv->part[SRPT_BODY], in_body);
	if (len > in_body)
		sg_pcopy_from_buffer(to, sg_nents(to), recv->part[SRPT_TAIL], len - in_body,
				     in_body);
}

/* No two parts share a cache line. Beyond a page, kmalloc() would take more than is needed. */
static bool srpt_recv_alloc_part(struct srpt_recv *recv, enum srpt_part which, gfp_t gfp)
{
	struct srpt_recv_pool *pool = recv->pool;
	struct ib_sge *sge = &recv->sge[which];
	u32 size = pool->part_size[which];
	void *part;

	if (size > PAGE_SIZE)
		part = alloc_pages_exact(size, gfp | __GFP_NOWARN);
	else
		part = kmalloc(roundup_pow_of_two(L1_CACHE_ALIGN(size)), gfp);
	if (!part)
		return false;
	recv->part[which] = part;
	sge->length = size;
	sge->lkey = pool->lkey;
	sge->addr = ib_dma_map_single(pool->ibdev, part, size, DMA_FROM_DEVICE);
	if (ib_dma_mapping_error(pool->ibdev, sge->addr))
		return false;
	recv->wr.num_sge++;
	return true;
}

/* Unmaps a buffer that is not posted, and takes it out of its pool, which it may now outlive. */
void srpt_recv_detach(struct srpt_recv *recv)
{
	struct srpt_recv_pool *pool = recv->pool;

	for (int i = 0; i < recv->wr.num_sge; i++)
		ib_dma_unmap_single(pool->ibdev, recv->wr.sg_list[i].addr,
				    recv->wr.sg_list[i].length, DMA_FROM_DEVICE);
	scoped_guard(spinlock_irqsave, &pool->lock) {
		list_del(&recv->node);
		pool->count--;
		recv->pool = NULL;
	}
}

void srpt_recv_free(struct srpt_recv *recv)
{
	if (recv->pool)
		srpt_recv_detach(recv);
	for (int i = 0; i < SRPT_PARTS; i++) {
		if (recv->sge[i].length > PAGE_SIZE)
			free_pages_exact(recv->part[i], recv->sge[i].length);
		else
			kfree(recv->part[i]);
	}
	kfree(recv);
}

struct srpt_recv *srpt_recv_alloc(struct srpt_recv_pool *pool, gfp_t gfp)
{
	unsigned int pages = DIV_ROUND_UP(pool->part_size[SRPT_BODY], PAGE_SIZE) +
			     DIV_ROUND_UP(pool->part_size[SRPT_TAIL], PAGE_SIZE);
	struct srpt_recv *recv = kzalloc(struct_size(recv, pages, pages), gfp);

	if (!recv)
		return NULL;
	recv->pool = pool;
	recv->cqe.done = pool->done;
	recv->wr.wr_cqe = &recv->cqe;
	recv->wr.sg_list = &recv->sge[pool->part_size[SRPT_HEAD] ? SRPT_HEAD : SRPT_BODY];
	sg_init_table(recv->pages, pages);
	scoped_guard(spinlock_irqsave, &pool->lock) {
		list_add(&recv->node, &pool->buffers);
		pool->count++;
	}

	for (int i = 0; i < SRPT_PARTS; i++) {
		if (pool->part_size[i] && !srpt_recv_alloc_part(recv, i, gfp)) {
			srpt_recv_free(recv);
			return NULL;
		}
	}
	return recv;
}

/* @done handles the receive completions of the pool's buffers. */
void srpt_recv_pool_init(struct srpt_recv_pool *pool, struct ib_device *ibdev, u32 lkey,
			 void (*done)(struct ib_cq *cq, struct ib_wc *wc))
{
	pool->ibdev = ibdev;
	pool->lkey = lkey;
	pool->done = done;
	spin_lock_init(&pool->lock);
	INIT_LIST_HEAD(&pool->buffers);
}

void srpt_recv_pool_set_layout(struct srpt_recv_pool *pool, u32 max_iu_len, u32 imm_offset)
{
	u32 rest = max(max_iu_len - imm_offset, min_t(u32, max_iu_len, SRPT_MAX_CMD_HEADER));

	pool->part_size[SRPT_HEAD] = imm_offset;
	pool->part_size[SRPT_BODY] = min(rest, SRPT_MAX_BODY);
	pool->part_size[SRPT_TAIL] = rest - pool->part_size[SRPT_BODY];
}

void srpt_recv_pool_free(struct srpt_recv_pool *pool)
{
	struct srpt_recv *recv, *next;

	list_for_each_entry_safe(recv, next, &pool->buffers, node)
		srpt_recv_free(recv);
}
