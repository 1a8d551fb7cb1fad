/* SPDX-License-Identifier: GPL-2.0 */
/* Posting receives */
#ifndef MLX4_IB_RECV_H
#define MLX4_IB_RECV_H

#include <linux/mlx4/qp.h>
#include <rdma/ib_verbs.h>

int mlx4_ib_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
		      const struct ib_recv_wr **bad_wr);

/* Empty SGEs are skipped, since a byte count of 0 may mean 2 GiB. */
static inline void mlx4_ib_write_scatter_list(struct mlx4_wqe_data_seg *list, u32 room,
					      const struct ib_recv_wr *wr)
{
	const struct ib_sge *sge = wr->sg_list;
	struct mlx4_wqe_data_seg *to = list;

	for (int left = wr->num_sge; left > 0; left--, sge++)
		if (likely(sge->length))
			*to++ = (struct mlx4_wqe_data_seg){
				cpu_to_be32(sge->length), cpu_to_be32(sge->lkey),
				cpu_to_be64(sge->addr),
			};
	if (to < list + room)
		*to = (struct mlx4_wqe_data_seg){ .lkey = cpu_to_be32(MLX4_INVALID_LKEY) };
}

#endif
