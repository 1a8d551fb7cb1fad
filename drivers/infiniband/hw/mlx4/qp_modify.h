/* SPDX-License-Identifier: GPL-2.0 */
/* QP state transitions */
#ifndef MLX4_IB_QP_MODIFY_H
#define MLX4_IB_QP_MODIFY_H

#include "qp.h"

void mlx4_ib_reset_qp(struct mlx4_ib_qp *qp);
int mlx4_ib_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		      struct ib_udata *udata);

#endif
