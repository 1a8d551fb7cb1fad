/* SPDX-License-Identifier: GPL-2.0 */
/* MADs for the firmware's management agents */
#ifndef MLX4_IB_MAD_H
#define MLX4_IB_MAD_H

#include <rdma/ib_verbs.h>

int mlx4_ib_process_mad(struct ib_device *ibdev, int flags, u32 port, const struct ib_wc *wc,
			const struct ib_grh *grh, const struct ib_mad *in, struct ib_mad *out,
			size_t *out_size, u16 *out_pkey_index);

#endif
