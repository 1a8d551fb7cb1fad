/* SPDX-License-Identifier: GPL-2.0 */
/* Creating and destroying queue pairs */
#ifndef MLX4_IB_QP_CREATE_H
#define MLX4_IB_QP_CREATE_H

#include "qp.h"

/* With the smallest stride, the headroom has the most slots. */
#define MLX4_IB_MAX_HEADROOM	(MLX4_IB_PREFETCH / MLX4_IB_PIECE + 1)

int mlx4_ib_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *init, struct ib_udata *udata);
int mlx4_ib_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata);

#endif
