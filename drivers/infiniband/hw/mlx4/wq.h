/* SPDX-License-Identifier: GPL-2.0 */
/* A send queue or a receive queue. Its counters run freely, and a slot is their low bits. */
#ifndef MLX4_IB_WQ_H
#define MLX4_IB_WQ_H

#include <linux/spinlock.h>
#include <rdma/ib_verbs.h>

#define MLX4_IB_UNIT_SHIFT	4
#define MLX4_IB_UNIT		BIT(MLX4_IB_UNIT_SHIFT)

struct mlx4_ib_wq {
	spinlock_t lock;		/* head */
	u32 head;			/* WQEs posted */
	u32 tail;			/* WQEs completed; under the CQ's lock */
	u32 slots;			/* a power of two; 0 if an SRQ replaces it */
	u32 max_wr;			/* the slots less the headroom */
	u32 max_sge;
	u32 stride_shift;
	u32 offset;			/* in the QP's ring */
	u64 *wr_ids;
	struct ib_qp *ibqp;
	struct list_head cq_node;
};

static inline u32 mlx4_ib_wq_slot(const struct mlx4_ib_wq *wq, u32 counter)
{
	return counter & (wq->slots - 1);
}

static inline int mlx4_ib_wq_check_room(const struct mlx4_ib_wq *wq)
{
	/* Pairs with the release in mlx4_ib_wq_retire(). */
	return likely(wq->head - smp_load_acquire(&wq->tail) < wq->max_wr) ? 0 : -ENOMEM;
}

/* Frees the WQEs up to and including @last, and returns its wr_id. */
static inline u64 mlx4_ib_wq_retire(struct mlx4_ib_wq *wq, u32 last)
{
	u64 wr_id = wq->wr_ids[mlx4_ib_wq_slot(wq, last)];

	/* Read the wr_id before its slot can be used again. */
	smp_store_release(&wq->tail, last + 1);
	return wr_id;
}

#endif
