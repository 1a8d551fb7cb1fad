/* SPDX-License-Identifier: GPL-2.0 */
/* Completion queues */
#ifndef MLX4_IB_CQ_H
#define MLX4_IB_CQ_H

#include <linux/irq_work.h>
#include <linux/mlx4/cq.h>

#include "ring.h"

struct mlx4_ib_qp;

struct mlx4_ib_cq {
	struct ib_cq ib;
	struct mlx4_cq hw;
	struct mlx4_ib_ring ring;
	struct mlx4_ib_record record;
	u32 slots;			/* a power of two */
	u32 stride_shift;
	u32 contents;			/* where they start in an entry */
	struct irq_work flush_event;	/* stands in for a failed adapter's interrupt */

	spinlock_t lock;		/* hw.cons_index, and the rest */
	struct list_head queues;	/* the kernel's work queues that complete here */
	struct mlx4_ib_qp *last_qp;	/* of the last CQE, or NULL */
};

static inline struct mlx4_ib_cq *to_mlx4_cq(struct ib_cq *ibcq)
{
	return container_of(ibcq, struct mlx4_ib_cq, ib);
}

static inline struct mlx4_cqe *mlx4_ib_cqe_at(struct mlx4_ib_cq *cq, u32 counter)
{
	return mlx4_ib_ring_at(&cq->ring,
			       ((counter & (cq->slots - 1)) << cq->stride_shift) + cq->contents);
}

/* Makes the CQ's owner poll, which on a failed adapter flushes its work queues. */
static inline void mlx4_ib_signal_flush(struct ib_cq *ibcq)
{
	irq_work_queue(&to_mlx4_cq(ibcq)->flush_event);
}

int mlx4_ib_create_cq(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr,
		      struct uverbs_attr_bundle *attrs);
int mlx4_ib_resize_cq(struct ib_cq *ibcq, unsigned int cqe, struct ib_udata *udata);
int mlx4_ib_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata);
int mlx4_ib_arm_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags flags);

#endif
