/* SPDX-License-Identifier: GPL-2.0 */
/* Posting sends */
#ifndef MLX4_IB_SEND_H
#define MLX4_IB_SEND_H

#include "qp.h"

u32 mlx4_ib_send_wqe_size(enum ib_qp_type type, u32 sges, u32 inline_bytes);
void mlx4_ib_init_send_ring(struct mlx4_ib_qp *qp);
int mlx4_ib_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
		      const struct ib_send_wr **bad_wr);

#endif
