/* SPDX-License-Identifier: GPL-2.0 */
/* Polling completion queues */
#ifndef MLX4_IB_POLL_H
#define MLX4_IB_POLL_H

#include <rdma/ib_verbs.h>

struct mlx4_ib_qp;

int mlx4_ib_poll_cq(struct ib_cq *ibcq, int max, struct ib_wc *wc);
void mlx4_ib_purge_cq(struct ib_cq *ibcq, struct mlx4_ib_qp *qp);

#endif
