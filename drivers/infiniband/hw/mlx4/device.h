/* SPDX-License-Identifier: GPL-2.0 */
/* Registering with the InfiniBand core */
#ifndef MLX4_IB_DEVICE_H
#define MLX4_IB_DEVICE_H

#include "dev.h"

int mlx4_ib_register(struct mlx4_ib_dev *dev);
void mlx4_ib_unregister(struct mlx4_ib_dev *dev);

#endif
