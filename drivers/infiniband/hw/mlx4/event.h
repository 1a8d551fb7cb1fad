/* SPDX-License-Identifier: GPL-2.0 */
/* Events of the adapter and its ports, from mlx4_core */
#ifndef MLX4_IB_EVENT_H
#define MLX4_IB_EVENT_H

#include "dev.h"

int mlx4_ib_start_events(struct mlx4_ib_dev *dev);
void mlx4_ib_stop_events(struct mlx4_ib_dev *dev);

#endif
