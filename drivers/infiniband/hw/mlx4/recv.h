/* SPDX-License-Identifier: GPL-2.0 */
/* Posting receives */
#ifndef MLX4_IB_RECV_H
#define MLX4_IB_RECV_H

#include <linux/mlx4/qp.h>
#include <rdma/ib_verbs.h>

void mlx4_ib_write_scatter_list(struct mlx4_wqe_data_seg *list, u32 room,
				const struct ib_recv_wr *wr);
int mlx4_ib_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
		      const struct ib_recv_wr **bad_wr);

#endif
