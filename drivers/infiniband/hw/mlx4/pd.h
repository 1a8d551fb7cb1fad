/* SPDX-License-Identifier: GPL-2.0 */
/* Protection domains */
#ifndef MLX4_IB_PD_H
#define MLX4_IB_PD_H

#include <rdma/ib_verbs.h>

struct mlx4_ib_pd {
	struct ib_pd ib;
	u32 pdn;
	bool is_user;
};

static inline struct mlx4_ib_pd *to_mlx4_pd(struct ib_pd *ibpd)
{
	return container_of(ibpd, struct mlx4_ib_pd, ib);
}

int mlx4_ib_alloc_pd(struct ib_pd *ibpd, struct ib_udata *udata);
int mlx4_ib_dealloc_pd(struct ib_pd *ibpd, struct ib_udata *udata);

#endif
