/* SPDX-License-Identifier: GPL-2.0 */
/* A work queue: the send or the receive queue of a QP */
#ifndef MTHCA_VERBS_WQ_H
#define MTHCA_VERBS_WQ_H

#include <linux/log2.h>
#include <rdma/ib_verbs.h>

#include "../dev.h"
#include "../mem/db.h"
#include "../prm/wqe.h"

/* The head and the tail count WQEs without wrapping at the size. */
struct mthca_wq {
	spinlock_t lock;		/* head and the WQEs */
	u32 head;
	u32 tail;			/* written under the lock of the queue's CQ */
	u32 size;			/* of a kernel QP a power of two, or 0 */
	u32 stride_shift;
	u32 offset;			/* in the QP's ring */
	u32 max_sge;
	u64 *wr_ids;
	struct mthca_batch batch;	/* empty unless the lock is held */
	struct mthca_db db;
	struct ib_qp *ibqp;		/* for its work completions */
	struct list_head cq_node;
};

static inline u32 mthca_wqe_offset(const struct mthca_wq *wq, u32 counter)
{
	return wq->offset + ((counter & (wq->size - 1)) << wq->stride_shift);
}

/* The end of the WQE's slot */
static inline u32 mthca_wqe_end(const struct mthca_wq *wq, u32 counter)
{
	return mthca_wqe_offset(wq, counter) + BIT(wq->stride_shift);
}

static inline u32 mthca_stride_shift(u32 wqe_size)
{
	return order_base_2(max(wqe_size, MTHCA_MIN_STRIDE));
}

/* Returns the size of a ring for @wqes WQEs. With @user it must match what libmthca chose. */
static inline u32 mthca_ring_slots(const struct mthca_dev *dev, bool user, u32 wqes)
{
	return !wqes || (user && !dev->gen->rounds_rings) ? wqes : roundup_pow_of_two(wqes);
}

#endif
