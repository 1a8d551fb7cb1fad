/* SPDX-License-Identifier: GPL-2.0 */
/* Turning work requests into WQEs */
#ifndef MTHCA_VERBS_POST_H
#define MTHCA_VERBS_POST_H

#include <rdma/ib_verbs.h>

struct mthca_ctrl_seg;

u32 mthca_send_overhead(enum ib_qp_type type);
void mthca_init_scatter_list(struct mthca_ctrl_seg *wqe, u32 stride_shift);
u8 mthca_write_scatter_list(struct mthca_ctrl_seg *wqe, u32 stride_shift,
			    const struct ib_recv_wr *wr);
int mthca_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
		    const struct ib_recv_wr **bad_wr);
int mthca_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
		    const struct ib_send_wr **bad_wr);

#endif
