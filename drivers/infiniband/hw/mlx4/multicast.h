/* SPDX-License-Identifier: GPL-2.0 */
/* Attaching UD QPs to multicast groups */
#ifndef MLX4_IB_MULTICAST_H
#define MLX4_IB_MULTICAST_H

#include <rdma/ib_verbs.h>

struct mlx4_ib_qp;

int mlx4_ib_attach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid);
int mlx4_ib_detach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid);
bool mlx4_ib_leave_groups(struct mlx4_ib_qp *qp);

#endif
