// SPDX-License-Identifier: GPL-2.0
/* Posting receive buffers */

#include "recv_queue.h"

static void srpt_rq_sync_for_device(struct ib_device *ibdev, const struct ib_recv_wr *wr)
{
	for (; wr; wr = wr->next)
		for (int i = 0; i < wr->num_sge; i++)
			ib_dma_sync_single_for_device(ibdev, wr->sg_list[i].addr,
						      wr->sg_list[i].length, DMA_FROM_DEVICE);
}

/* Frees the buffers for which the SRQ has no room. Returns the others. */
static struct ib_recv_wr *srpt_srq_reserve(struct srpt_srq *srq, struct ib_recv_wr *first)
{
	struct ib_recv_wr **link = &first;

	while (*link) {
		struct ib_recv_wr *wr = *link;

		if (likely(atomic_add_unless(&srq->nr_posted, 1, srq->size))) {
			link = &wr->next;
		} else {
			*link = wr->next;
			srpt_recv_free(container_of(wr, struct srpt_recv, wr));
		}
	}
	return first;
}

int srpt_rq_post(struct srpt_recv_queue *rq, struct ib_recv_wr *first)
{
	if (rq->srq)
		first = srpt_srq_reserve(rq->srq, first);
	if (unlikely(!first))
		return 0;
	if (srpt_needs_dma_sync(rq->pool.ibdev))
		srpt_rq_sync_for_device(rq->pool.ibdev, first);
	if (rq->srq)
		return ib_post_srq_recv(rq->srq->ib, first, NULL);
	return ib_post_recv(rq->qp, first, NULL);
}

static struct srpt_recv_pool *srpt_rq_pool(struct srpt_recv_queue *rq)
{
	return rq->srq ? &rq->srq->pool : &rq->pool;
}

int srpt_rq_add_buffer(struct srpt_recv_queue *rq, gfp_t gfp)
{
	struct srpt_recv *recv = srpt_recv_alloc(srpt_rq_pool(rq), gfp);
	int err;

	if (!recv)
		return -ENOMEM;
	err = srpt_rq_post(rq, &recv->wr);
	if (!err)
		return 0;
	if (rq->srq)
		atomic_dec(&rq->srq->nr_posted);
	srpt_recv_free(recv);
	return err;
}

/* Posts a new channel's buffers, as far as an SRQ has room. The caller locks the SRQ. */
int srpt_rq_fill(struct srpt_recv_queue *rq)
{
	struct srpt_srq *srq = rq->srq;
	unsigned int count = srq ? min(srq->size, srq->nr_channels * SRPT_MAX_REQUESTS) :
				   SRPT_FIRST_REQUESTS + SRPT_RQ_SLACK;
	int err = 0;

	for (unsigned int have = READ_ONCE(srpt_rq_pool(rq)->count); have < count && !err; have++)
		err = srpt_rq_add_buffer(rq, GFP_KERNEL);
	return err;
}
