/* SPDX-License-Identifier: GPL-2.0 */
/* The firmware's management agents */
#ifndef MLX4_IB_SMA_H
#define MLX4_IB_SMA_H

#include "dev.h"

int mlx4_ib_MAD_IFC(struct mlx4_ib_dev *dev, u32 port, int flags, const struct ib_wc *wc,
		    const struct ib_grh *grh, const void *request, void *response);
int mlx4_ib_try_sma_get(struct mlx4_ib_dev *dev, u32 port, __be16 attribute, u32 modifier,
			void *data);
int mlx4_ib_sma_get(struct mlx4_ib_dev *dev, u32 port, __be16 attribute, u32 modifier, void *data);
int mlx4_ib_command_in(struct mlx4_ib_dev *dev, u16 opcode, u32 modifier, const void *in,
		       size_t size);

#endif
