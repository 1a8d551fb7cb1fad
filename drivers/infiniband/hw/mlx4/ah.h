/* SPDX-License-Identifier: GPL-2.0 */
/* Address handles, and the address paths of QPs */
#ifndef MLX4_IB_AH_H
#define MLX4_IB_AH_H

#include <linux/mlx4/qp.h>

#include "dev.h"

struct mlx4_ib_ah {
	struct ib_ah ib;
	struct mlx4_av av;		/* for UD sends */
	struct rdma_ah_attr attr;	/* for the headers of QP0 and QP1 */
};

static inline struct mlx4_ib_ah *to_mlx4_ah(struct ib_ah *ibah)
{
	return container_of(ibah, struct mlx4_ib_ah, ib);
}

u8 mlx4_ib_schedule_queue(enum ib_qp_type type, u32 port, u8 sl);
int mlx4_ib_encode_path(struct mlx4_ib_dev *dev, struct mlx4_qp_path *path,
			const struct rdma_ah_attr *attr, u32 port);
void mlx4_ib_decode_path(const struct mlx4_qp_path *path, struct rdma_ah_attr *attr);

int mlx4_ib_create_ah(struct ib_ah *ibah, struct rdma_ah_init_attr *init, struct ib_udata *udata);
int mlx4_ib_query_ah(struct ib_ah *ibah, struct rdma_ah_attr *attr);
int mlx4_ib_destroy_ah(struct ib_ah *ibah, u32 flags);

#endif
