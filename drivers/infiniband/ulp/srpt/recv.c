// SPDX-License-Identifier: GPL-2.0
/*
 * Receive buffers, per channel or shared. A buffer stays with its command until
 * the response, and is posted again just before the credit for it is granted.
 *
 * A shared queue that has no room for every channel's buffers gets new ones as it
 * runs low, since a stuck disk's commands would otherwise come to hold them all.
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

/* Fills in recv->pages, a page to an entry. Returns how many entries that takes. */
unsigned int srpt_list_immediate_data(struct srpt_recv *recv, u32 len)
{
	struct scatterlist *sg = recv->pages;

	for (int part = SRPT_BODY; len; part++) {
		u32 in_part = min(len, recv->sge[part].length);

		for (u32 at = 0; at < in_part; at += PAGE_SIZE, sg++) {
			sg_unmark_end(sg);
			sg_set_buf(sg, recv->part[part] + at, min_t(u32, in_part - at, PAGE_SIZE));
		}
		len -= in_part;
	}
	sg_mark_end(sg - 1);
	return sg - recv->pages;
}

void srpt_copy_immediate_data(const struct srpt_recv *recv, struct scatterlist *to, u32 len)
{
	u32 in_body = min(len, body_room(recv));

	sg_copy_from_buffer(to, sg_nents(to), recv->part[SRPT_BODY], in_body);
	if (len > in_body)
		sg_pcopy_from_buffer(to, sg_nents(to), recv->part[SRPT_TAIL], len - in_body,
				     in_body);
}

static int add_buffer(struct srpt_channel *ch, struct srpt_recv_pool *pool, gfp_t gfp);

static void take_shared_buffer(struct srpt_channel *ch)
{
	struct srpt_srq *srq = ch->srq;

	if (atomic_dec_return(&srq->nr_posted) < srq->size / 2 &&
	    READ_ONCE(srq->nr_channels) * SRPT_RECEIVES > srq->size)
		add_buffer(ch, &srq->pool, SRPT_GFP);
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

	if (ch->srq)
		take_shared_buffer(ch);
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

/* No two parts share a cache line. Beyond a page, kmalloc() would take more than is needed. */
static bool alloc_part(struct srpt_recv *recv, enum srpt_part which, gfp_t gfp)
{
	struct srpt_device *sdev = recv->pool->sdev;
	u32 size = recv->pool->part_size[which];
	struct ib_sge *sge = &recv->sge[which];
	void *part;

	if (size > PAGE_SIZE)
		part = alloc_pages_exact(size, gfp | __GFP_NOWARN);
	else
		part = kmalloc(roundup_pow_of_two(L1_CACHE_ALIGN(size)), gfp);
	if (!part)
		return false;
	recv->part[which] = part;
	sge->length = size;
	sge->lkey = sdev->lkey;
	sge->addr = ib_dma_map_single(sdev->ibdev, part, size, DMA_FROM_DEVICE);
	if (ib_dma_mapping_error(sdev->ibdev, sge->addr))
		return false;
	recv->wr.num_sge++;
	return true;
}

/* Unmaps a buffer that is not posted, and takes it out of its pool. */
void srpt_disown_receive(struct srpt_recv *recv)
{
	struct srpt_recv_pool *pool = recv->pool;

	for (int i = 0; i < recv->wr.num_sge; i++)
		ib_dma_unmap_single(pool->sdev->ibdev, recv->wr.sg_list[i].addr,
				    recv->wr.sg_list[i].length, DMA_FROM_DEVICE);
	scoped_guard(spinlock_irqsave, &pool->lock) {
		list_del(&recv->node);
		pool->count--;
		recv->pool = NULL;
	}
}

static void free_buffer(struct srpt_recv *recv)
{
	if (recv->pool)
		srpt_disown_receive(recv);
	for (int i = 0; i < SRPT_PARTS; i++) {
		if (recv->sge[i].length > PAGE_SIZE)
			free_pages_exact(recv->part[i], recv->sge[i].length);
		else
			kfree(recv->part[i]);
	}
	kfree(recv);
}

static struct srpt_recv *alloc_buffer(struct srpt_recv_pool *pool, gfp_t gfp)
{
	unsigned int pages = DIV_ROUND_UP(pool->part_size[SRPT_BODY], PAGE_SIZE) +
			     DIV_ROUND_UP(pool->part_size[SRPT_TAIL], PAGE_SIZE);
	struct srpt_recv *recv = kzalloc(struct_size(recv, pages, pages), gfp);

	if (!recv)
		return NULL;
	recv->pool = pool;
	recv->cqe.done = srpt_received;
	recv->wr.wr_cqe = &recv->cqe;
	recv->wr.sg_list = &recv->sge[pool->part_size[SRPT_HEAD] ? SRPT_HEAD : SRPT_BODY];
	sg_init_table(recv->pages, pages);
	scoped_guard(spinlock_irqsave, &pool->lock) {
		list_add(&recv->node, &pool->buffers);
		pool->count++;
	}

	for (int i = 0; i < SRPT_PARTS; i++) {
		if (pool->part_size[i] && !alloc_part(recv, i, gfp)) {
			free_buffer(recv);
			return NULL;
		}
	}
	return recv;
}

/* Frees the buffers for which the queue has no room. Returns the others. */
static struct ib_recv_wr *fit_into_srq(struct srpt_srq *srq, struct ib_recv_wr *first)
{
	struct ib_recv_wr **link = &first;

	while (*link) {
		struct ib_recv_wr *wr = *link;

		if (likely(atomic_add_unless(&srq->nr_posted, 1, srq->size))) {
			link = &wr->next;
		} else {
			*link = wr->next;
			free_buffer(container_of(wr, struct srpt_recv, wr));
		}
	}
	return first;
}

static int post_buffers(struct srpt_channel *ch, struct ib_recv_wr *first)
{
	if (ch->srq)
		first = fit_into_srq(ch->srq, first);
	if (unlikely(!first))
		return 0;
	if (srpt_needs_sync(ch))
		sync_for_device(ch->ibdev, first);
	if (ch->srq)
		return ib_post_srq_recv(ch->srq->ib, first, NULL);
	return ib_post_recv(ch->qp, first, NULL);
}

void srpt_repost_chain(struct srpt_channel *ch, struct ib_recv_wr *first)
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
	if (recv->pool)
		srpt_repost_chain(ch, &recv->wr);
	else
		free_buffer(recv);
}

static int add_buffer(struct srpt_channel *ch, struct srpt_recv_pool *pool, gfp_t gfp)
{
	struct srpt_recv *recv = alloc_buffer(pool, gfp);
	int err;

	if (!recv)
		return -ENOMEM;
	err = post_buffers(ch, &recv->wr);
	if (!err)
		return 0;
	if (ch->srq)
		atomic_dec(&ch->srq->nr_posted);
	free_buffer(recv);
	return err;
}

static void init_pool(struct srpt_recv_pool *pool, struct srpt_device *sdev)
{
	pool->sdev = sdev;
	spin_lock_init(&pool->lock);
	INIT_LIST_HEAD(&pool->buffers);
}

static void shape_pool(struct srpt_recv_pool *pool, u32 max_iu_len, u32 imm_offset)
{
	u32 rest = max(max_iu_len - imm_offset, min_t(u32, max_iu_len, SRPT_MAX_CMD_HEADER));

	pool->part_size[SRPT_HEAD] = imm_offset;
	pool->part_size[SRPT_BODY] = min(rest, SRPT_MAX_BODY);
	pool->part_size[SRPT_TAIL] = rest - pool->part_size[SRPT_BODY];
}

static int grow_pool(struct srpt_channel *ch, struct srpt_recv_pool *pool, unsigned int count)
{
	int err = 0;

	for (unsigned int have = READ_ONCE(pool->count); have < count && !err; have++)
		err = add_buffer(ch, pool, GFP_KERNEL);
	return err;
}

static void free_pool(struct srpt_recv_pool *pool)
{
	struct srpt_recv *recv, *next;

	list_for_each_entry_safe(recv, next, &pool->buffers, node)
		free_buffer(recv);
}

void srpt_init_receives(struct srpt_channel *ch)
{
	init_pool(&ch->own_pool, ch->port->sdev);
}

/* Posts a new channel's buffers, as far as a shared queue has room. */
int srpt_post_receives(struct srpt_channel *ch)
{
	struct srpt_srq *srq = ch->srq;

	if (!srq) {
		shape_pool(&ch->own_pool, ch->max_iu_len, ch->imm_offset);
		return grow_pool(ch, &ch->own_pool, SRPT_RECEIVES);
	}
	guard(mutex)(&ch->port->sdev->mutex);
	return grow_pool(ch, &srq->pool, min(srq->size, srq->nr_channels * SRPT_RECEIVES));
}

/* Commands that are still running have taken their buffers along. */
void srpt_release_receives(struct srpt_channel *ch)
{
	free_pool(&ch->own_pool);
	if (!ch->srq)
		return;
	guard(mutex)(&ch->port->sdev->mutex);
	WRITE_ONCE(ch->srq->nr_channels, ch->srq->nr_channels - 1);
	srpt_destroy_srq_if_unused(ch->srq);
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
	init_pool(&srq->pool, sdev);
	shape_pool(&srq->pool, srpt_max_req_size, SRPT_USUAL_IMM_OFFSET);
	return_ptr(srq);
}

void srpt_destroy_srq_if_unused(struct srpt_srq *srq)
{
	lockdep_assert_held(&srq->pool.sdev->mutex);
	if (srq->nr_channels || srq == srq->pool.sdev->srq)
		return;
	ib_destroy_srq(srq->ib);
	free_pool(&srq->pool);
	kfree(srq);
}
