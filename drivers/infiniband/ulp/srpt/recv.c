// SPDX-License-Identifier: GPL-2.0
/*
 * Receive buffers, per channel or shared. A buffer stays with its command until
 * the response, and is posted again just before the credit for it is granted.
 */

#include "srpt.h"

#include <linux/slab.h>

#define SRPT_MAX_BODY	SZ_8K

/* expose_iu() joins a command's descriptors in the body. */
static_assert(SRPT_MAX_CMD_HEADER <= SRPT_MAX_BODY);

/* Bytes of the body that the adapter may write */
static u32 body_room(const struct srpt_recv *recv)
{
	return recv->sge[SRPT_BODY].length;
}

static void sync_for_cpu(struct ib_device *ibdev, const struct srpt_recv *recv, u32 left)
{
	for (const struct ib_sge *sge = recv->wr.sg_list; left; sge++) {
		u32 len = min(left, sge->length);

		ib_dma_sync_single_for_cpu(ibdev, sge->addr, len, DMA_FROM_DEVICE);
		left -= len;
	}
}

/* Makes everything but immediate data readable in one piece. */
static void expose_iu(struct srpt_channel *ch, struct srpt_recv *recv, struct srpt_iu *iu)
{
	u32 in_head = min(iu->len, recv->sge[SRPT_HEAD].length);
	struct srp_cmd *head = recv->part[SRPT_HEAD];
	void *body = recv->part[SRPT_BODY];

	if (srpt_needs_sync(ch))
		sync_for_cpu(ch->ibdev, recv, iu->len);
	if (head && (iu->len == in_head || head->buf_fmt >> 4 == SRP_DATA_DESC_IMM)) {
		iu->bytes = head;
		iu->visible = in_head;
		return;
	}

	iu->bytes = body;
	iu->visible = min(iu->len, body_room(recv));
	if (in_head) {
		memmove(body + in_head, body, iu->visible - in_head);
		memcpy(body, head, in_head);
	}
}

/* Returns how many of @sg's two entries it has filled. */
unsigned int srpt_list_immediate_data(const struct srpt_recv *recv, u32 len, struct scatterlist *sg)
{
	u32 in_body = min(len, body_room(recv));
	unsigned int parts = len > in_body ? 2 : 1;

	sg_init_table(sg, parts);
	sg_set_buf(&sg[0], recv->part[SRPT_BODY], in_body);
	if (len > in_body)
		sg_set_buf(&sg[1], recv->part[SRPT_TAIL], len - in_body);
	return parts;
}

static void receive_failed(struct srpt_channel *ch, struct srpt_recv *recv, const char *reason)
{
	unsigned long flags;

	spin_lock_irqsave(&ch->lock, flags);
	srpt_fail_channel_locked(ch, reason);
	srpt_repost(ch, recv);
	spin_unlock_irqrestore(&ch->lock, flags);
}

static void srpt_received(struct ib_cq *cq, struct ib_wc *wc)
{
	struct srpt_recv *recv = container_of(wc->wr_cqe, struct srpt_recv, cqe);
	struct srpt_channel *ch = cq->cq_context;
	struct srpt_iu iu = { .len = wc->byte_len, .imm_offset = ch->imm_offset };

	if (unlikely(wc->status != IB_WC_SUCCESS || wc->opcode != IB_WC_RECV)) {
		receive_failed(ch, recv, wc->status ? ib_wc_status_msg(wc->status) :
						      "the initiator issued RDMA");
		return;
	}

	expose_iu(ch, recv, &iu);
	srpt_handle_request(ch, recv, &iu);
}

static void sync_for_device(struct ib_device *ibdev, const struct ib_recv_wr *wr)
{
	for (; wr; wr = wr->next)
		for (int i = 0; i < wr->num_sge; i++)
			ib_dma_sync_single_for_device(ibdev, wr->sg_list[i].addr,
						      wr->sg_list[i].length, DMA_FROM_DEVICE);
}

static int post_buffers(struct srpt_channel *ch, const struct ib_recv_wr *first)
{
	if (srpt_needs_sync(ch))
		sync_for_device(ch->ibdev, first);
	if (ch->srq)
		return ib_post_srq_recv(ch->srq->ib, first, NULL);
	return ib_post_recv(ch->qp, first, NULL);
}

void srpt_repost_chain(struct srpt_channel *ch, const struct ib_recv_wr *first)
{
	lockdep_assert_held(&ch->lock);
	if (!ch->srq && ch->state == SRPT_CHANNEL_CLOSING)
		return;
	if (post_buffers(ch, first))
		srpt_fail_channel_locked(ch, "a receive buffer could not be posted");
}

void srpt_repost(struct srpt_channel *ch, struct srpt_recv *recv)
{
	recv->wr.next = NULL;
	srpt_repost_chain(ch, &recv->wr);
}

/* No two parts share a cache line. Beyond a page, kmalloc() would take more than is needed. */
static void *alloc_part(struct srpt_device *sdev, struct ib_sge *sge, u32 size)
{
	void *part;

	if (size > PAGE_SIZE)
		part = alloc_pages_exact(size, GFP_KERNEL | __GFP_NOWARN);
	else
		part = kmalloc(roundup_pow_of_two(L1_CACHE_ALIGN(size)), GFP_KERNEL);
	if (!part)
		return NULL;
	sge->addr = ib_dma_map_single(sdev->ibdev, part, size, DMA_FROM_DEVICE);
	sge->lkey = sdev->lkey;
	if (!ib_dma_mapping_error(sdev->ibdev, sge->addr))
		sge->length = size;
	return part;
}

static void free_part(struct srpt_device *sdev, struct ib_sge *sge, void *part, u32 size)
{
	if (sge->length)
		ib_dma_unmap_single(sdev->ibdev, sge->addr, size, DMA_FROM_DEVICE);
	if (part && size > PAGE_SIZE)
		free_pages_exact(part, size);
	else
		kfree(part);
}

static void free_buffer(struct srpt_recv_pool *pool, struct srpt_recv *recv)
{
	for (int i = 0; i < SRPT_PARTS; i++)
		free_part(pool->sdev, &recv->sge[i], recv->part[i], pool->part_size[i]);
	kfree(recv);
}

static struct srpt_recv *alloc_buffer(struct srpt_recv_pool *pool)
{
	struct srpt_recv *recv = kzalloc(sizeof(*recv), GFP_KERNEL);

	if (!recv)
		return NULL;
	for (int i = 0; i < SRPT_PARTS; i++) {
		if (!pool->part_size[i])
			continue;
		recv->part[i] = alloc_part(pool->sdev, &recv->sge[i], pool->part_size[i]);
		if (!recv->sge[i].length) {
			free_buffer(pool, recv);
			return NULL;
		}
		recv->wr.num_sge++;
	}

	recv->cqe.done = srpt_received;
	recv->wr.wr_cqe = &recv->cqe;
	recv->wr.sg_list = &recv->sge[recv->part[SRPT_HEAD] ? SRPT_HEAD : SRPT_BODY];
	return recv;
}

static void init_pool(struct srpt_recv_pool *pool, struct srpt_device *sdev, u32 max_iu_len,
		      u32 imm_offset)
{
	u32 rest = max(max_iu_len - imm_offset, min_t(u32, max_iu_len, SRPT_MAX_CMD_HEADER));

	INIT_LIST_HEAD(&pool->buffers);
	pool->sdev = sdev;
	pool->part_size[SRPT_HEAD] = imm_offset;
	pool->part_size[SRPT_BODY] = min(rest, SRPT_MAX_BODY);
	pool->part_size[SRPT_TAIL] = rest - pool->part_size[SRPT_BODY];
}

static int grow_pool(struct srpt_channel *ch, struct srpt_recv_pool *pool, unsigned int count)
{
	for (; pool->count < count; pool->count++) {
		struct srpt_recv *recv = alloc_buffer(pool);
		int err;

		if (!recv)
			return -ENOMEM;
		err = post_buffers(ch, &recv->wr);
		if (err) {
			free_buffer(pool, recv);
			return err;
		}
		list_add(&recv->node, &pool->buffers);
	}
	return 0;
}

static void free_pool(struct srpt_recv_pool *pool)
{
	struct srpt_recv *recv, *next;

	list_for_each_entry_safe(recv, next, &pool->buffers, node)
		free_buffer(pool, recv);
}

/* Posts a new channel's buffers, as far as a shared queue has room. */
int srpt_post_receives(struct srpt_channel *ch)
{
	struct srpt_srq *srq = ch->srq;

	lockdep_assert_held(&srpt_mutex);
	if (srq)
		return grow_pool(ch, &srq->pool, min(srq->size, srq->nr_channels * SRPT_RECEIVES));

	init_pool(&ch->own_pool, ch->port->sdev, ch->max_iu_len, ch->imm_offset);
	return grow_pool(ch, &ch->own_pool, SRPT_RECEIVES);
}

void srpt_release_receives(struct srpt_channel *ch)
{
	lockdep_assert_held(&srpt_mutex);
	free_pool(&ch->own_pool);
	if (ch->srq) {
		ch->srq->nr_channels--;
		srpt_destroy_srq_if_unused(ch->srq);
	}
}

/* The queue starts empty; logins fill it. */
noinline struct srpt_srq *srpt_create_srq(struct srpt_device *sdev)
{
	u32 size = min_t(u32, srpt_srq_size, sdev->ibdev->attrs.max_srq_wr);
	struct ib_srq_init_attr attr = {
		.srq_type = IB_SRQT_BASIC,
		.attr = { .max_wr = size, .max_sge = SRPT_PARTS },
	};
	struct srpt_srq *srq __free(kfree) = kzalloc(sizeof(*srq), GFP_KERNEL);

	if (!srq)
		return ERR_PTR(-ENOMEM);
	srq->ib = ib_create_srq(sdev->pd, &attr);
	if (IS_ERR(srq->ib))
		return ERR_CAST(srq->ib);
	srq->size = size;
	init_pool(&srq->pool, sdev, srpt_max_req_size, SRPT_USUAL_IMM_OFFSET);
	return_ptr(srq);
}

void srpt_destroy_srq_if_unused(struct srpt_srq *srq)
{
	lockdep_assert_held(&srpt_mutex);
	if (srq->nr_channels || srq == srq->pool.sdev->srq)
		return;
	ib_destroy_srq(srq->ib);
	free_pool(&srq->pool);
	kfree(srq);
}
