/* SPDX-License-Identifier: GPL-2.0 */
/* Shared receive queues */
#ifndef MLX4_IB_SRQ_H
#define MLX4_IB_SRQ_H

#include "ring.h"

struct mlx4_ib_srq {
	struct ib_srq ib;
	struct mlx4_srq hw;
	struct mlx4_ib_ring ring;
	struct mlx4_ib_record record;
	u64 *wr_ids;

	spinlock_t lock;		/* the rest, and the links between free slots */
	u16 first_free;
	u16 last_free;			/* never posted, since it is to hold the next link */
	u16 posted;
};

static inline struct mlx4_ib_srq *to_mlx4_srq(struct ib_srq *ibsrq)
{
	return container_of(ibsrq, struct mlx4_ib_srq, ib);
}

int mlx4_ib_create_srq(struct ib_srq *ibsrq, struct ib_srq_init_attr *init, struct ib_udata *udata);
int mlx4_ib_modify_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr, enum ib_srq_attr_mask mask,
		       struct ib_udata *udata);
int mlx4_ib_query_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr);
int mlx4_ib_destroy_srq(struct ib_srq *ibsrq, struct ib_udata *udata);
int mlx4_ib_post_srq_recv(struct ib_srq *ibsrq, const struct ib_recv_wr *wr,
			  const struct ib_recv_wr **bad_wr);
u64 mlx4_ib_retire_srq_wqe(struct mlx4_ib_srq *srq, u16 slot);

#endif
