// SPDX-License-Identifier: GPL-2.0
/* Shared receive queues. Their WQEs complete in any order, so they form a list, not a ring. */

#include <linux/slab.h>
#include <uapi/rdma/mthca-abi.h>

#include "../dev.h"
#include "../fw/commands.h"
#include "../prm/doorbell.h"
#include "../prm/srq.h"
#include "../prm/wqe.h"
#include "mr.h"
#include "pd.h"
#include "post.h"
#include "srq.h"
#include "ucontext.h"
#include "wq.h"

static struct mthca_ctrl_seg *mthca_srq_wqe_at(struct mthca_srq *srq, u32 slot)
{
	return mthca_ring_at(&srq->ring, slot << srq->stride_shift);
}

static void mthca_srq_append_free(struct mthca_srq *srq, u32 slot)
{
	struct mthca_ctrl_seg *last = mthca_srq_wqe_at(srq, srq->last_free);

	last->next = cpu_to_be32(slot << srq->stride_shift | WQE_RECV_LINK);
	srq->slots[srq->last_free].next_free = slot;
	srq->last_free = slot;
}

/* Frees the WQE that a CQE names, and returns its wr_id. */
u64 mthca_retire_srq_wqe(struct mthca_srq *srq, u32 offset)
{
	/* Old firmware can name the last slot by the address just below the first. */
	u32 slot = (offset >> srq->stride_shift) & (srq->size - 1);
	u64 wr_id = srq->slots[slot].wr_id;

	spin_lock(&srq->lock);
	mthca_srq_append_free(srq, slot);
	spin_unlock(&srq->lock);
	return wr_id;
}

/* Hands the WQEs of @batch to the adapter, and empties it. */
static void mthca_ring_srq_doorbell(struct mthca_dev *dev, struct mthca_srq *srq,
				    struct mthca_batch *batch)
{
	srq->posted += batch->count;
	if (batch->count)
		dev->gen->ring_rq_doorbell(dev, srq->srqn, &srq->db, srq->posted, batch);
	batch->count = 0;
}

int mthca_post_srq_recv(struct ib_srq *ibsrq, const struct ib_recv_wr *wr,
			const struct ib_recv_wr **bad_wr)
{
	struct mthca_dev *dev = to_mthca_dev(ibsrq->device);
	struct mthca_srq *srq = to_mthca_srq(ibsrq);
	struct mthca_batch batch = {};
	unsigned long flags;
	int err = 0;

	spin_lock_irqsave(&srq->lock, flags);
	for (; wr; wr = wr->next) {
		u32 slot = srq->first_free;

		if (unlikely(wr->num_sge > srq->max_sge || slot == srq->last_free)) {
			err = wr->num_sge > srq->max_sge ? -EINVAL : -ENOMEM;
			*bad_wr = wr;
			break;
		}
		mthca_write_scatter_list(mthca_srq_wqe_at(srq, slot), srq->stride_shift, wr);
		if (dev->gen->link_recv_wqe)
			dev->gen->link_recv_wqe(mthca_srq_wqe_at(srq, srq->last_posted),
						mthca_srq_wqe_at(srq, slot), 0);
		srq->last_posted = slot;
		srq->slots[slot].wr_id = wr->wr_id;
		srq->first_free = srq->slots[slot].next_free;

		if (!batch.count++)
			batch.offset = slot << srq->stride_shift;
		if (unlikely(batch.count == DB_MAX_COUNT))
			mthca_ring_srq_doorbell(dev, srq, &batch);
	}
	mthca_ring_srq_doorbell(dev, srq, &batch);
	spin_unlock_irqrestore(&srq->lock, flags);
	return err;
}

static int mthca_srq_to_hw(struct mthca_dev *dev, struct mthca_srq *srq)
{
	union mthca_srq_context context;

	memset(&context, 0, sizeof(context));
	dev->gen->fill_srqc(srq, &context);
	return mthca_SW2HW_SRQ(&dev->hcr, srq->srqn, &context);
}

static int mthca_srq_alloc_ring(struct mthca_dev *dev, struct mthca_srq *srq)
{
	int err;

	srq->slots = kvcalloc(srq->size, sizeof(*srq->slots), GFP_KERNEL);
	if (!srq->slots)
		return -ENOMEM;
	err = mthca_alloc_ring(&dev->tpt, &srq->ring, srq->size << srq->stride_shift,
			       to_mthca_pd(srq->ib.pd)->pdn, 0);
	if (err) {
		kvfree(srq->slots);
		return err;
	}
	for (u32 slot = 0; slot < srq->size; slot++)
		mthca_init_scatter_list(mthca_srq_wqe_at(srq, slot), srq->stride_shift);
	for (u32 slot = 1; slot < srq->size; slot++)
		mthca_srq_append_free(srq, slot);
	srq->last_posted = srq->last_free;
	return 0;
}

static int mthca_srq_map_user(struct mthca_srq *srq, struct ib_udata *udata)
{
	struct mthca_create_srq given;

	return ib_copy_from_udata(&given, udata, sizeof(given)) ?:
	       mthca_check_user_ring(srq->ucontext, &srq->ring, given.lkey,
				     srq->size << srq->stride_shift, to_mthca_pd(srq->ib.pd)->pdn,
				     false) ?:
	       mthca_map_user_db(srq->ucontext, &srq->db, given.db_page, given.db_index) ?:
	       ib_copy_to_udata(udata, &srq->srqn, sizeof(srq->srqn));
}

static void mthca_srq_free_memory(struct mthca_dev *dev, struct mthca_srq *srq)
{
	mthca_free_db(&dev->db_table, &srq->db);
	mthca_free_ring(&dev->tpt, &srq->ring);
	kvfree(srq->slots);
}

int mthca_create_srq(struct ib_srq *ibsrq, struct ib_srq_init_attr *init, struct ib_udata *udata)
{
	struct mthca_dev *dev = to_mthca_dev(ibsrq->device);
	struct mthca_srq *srq = to_mthca_srq(ibsrq);
	struct ib_srq_attr *attr = &init->attr;
	int err;

	if (init->srq_type != IB_SRQT_BASIC)
		return -EOPNOTSUPP;
	if (!attr->max_wr || attr->max_wr >= dev->limits.srq_wqes ||
	    attr->max_sge > dev->limits.srq_sges)
		return -EINVAL;

	spin_lock_init(&srq->lock);
	srq->size = mthca_ring_slots(dev, udata, attr->max_wr + 1);
	srq->max_sge = attr->max_sge;
	srq->stride_shift = mthca_stride_shift((1 + attr->max_sge) * MTHCA_UNIT);
	srq->ucontext = mthca_udata_ucontext(udata);

	err = udata ? 0 : mthca_srq_alloc_ring(dev, srq);
	if (err)
		return err;
	err = mthca_table_add(&dev->tables[MTHCA_SRQC], srq->ucontext, srq, &srq->srqn);
	if (err)
		goto free_memory;
	if (udata)
		err = mthca_srq_map_user(srq, udata);
	else
		err = mthca_alloc_db(&dev->db_table, &srq->db, DB_TYPE_SRQ, srq->srqn);
	err = err ?: mthca_srq_to_hw(dev, srq);
	if (err)
		goto remove;

	attr->max_wr = srq->size - 1;
	return 0;

remove:
	mthca_remove_queue(dev, MTHCA_SRQC, srq->srqn);
free_memory:
	mthca_srq_free_memory(dev, srq);
	return err;
}

/* The adapter raises one event when fewer WQEs than the limit are left, and clears the limit. */
int mthca_modify_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr, enum ib_srq_attr_mask mask,
		     struct ib_udata *udata)
{
	struct mthca_srq *srq = to_mthca_srq(ibsrq);

	if (!mask)
		return 0;
	if (mask != IB_SRQ_LIMIT || attr->srq_limit >= srq->size)
		return -EINVAL;
	return mthca_ARM_SRQ(&to_mthca_dev(ibsrq->device)->hcr, srq->srqn, attr->srq_limit);
}

int mthca_query_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr)
{
	struct mthca_dev *dev = to_mthca_dev(ibsrq->device);
	struct mthca_srq *srq = to_mthca_srq(ibsrq);
	union mthca_srq_context context;
	int err;

	err = mthca_QUERY_SRQ(&dev->hcr, srq->srqn, &context);
	if (err)
		return err;
	attr->max_wr = srq->size - 1;
	attr->max_sge = srq->max_sge;
	attr->srq_limit = dev->gen->srq_limit(&context);
	return 0;
}

int mthca_destroy_srq(struct ib_srq *ibsrq, struct ib_udata *udata)
{
	struct mthca_dev *dev = to_mthca_dev(ibsrq->device);
	struct mthca_srq *srq = to_mthca_srq(ibsrq);

	mthca_HW2SW_SRQ(&dev->hcr, srq->srqn);
	mthca_remove_queue(dev, MTHCA_SRQC, srq->srqn);
	mthca_srq_free_memory(dev, srq);
	return 0;
}
