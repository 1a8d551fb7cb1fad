/* SPDX-License-Identifier: GPL-2.0 */
/* Querying a QP's attributes */
#ifndef MLX4_IB_QP_QUERY_H
#define MLX4_IB_QP_QUERY_H

#include "qp.h"

int mlx4_ib_query_qp_locked(struct mlx4_ib_qp *qp, struct ib_qp_attr *attr);
int mlx4_ib_query_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		     struct ib_qp_init_attr *init);

#endif
