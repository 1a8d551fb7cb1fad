/* SPDX-License-Identifier: GPL-2.0 */
/* A port's attributes and tables */
#ifndef MLX4_IB_PORT_H
#define MLX4_IB_PORT_H

#include "dev.h"

void mlx4_ib_dispatch_port_event(struct mlx4_ib_dev *dev, u32 port, enum ib_event_type type);
void mlx4_ib_set_data_vls(struct mlx4_ib_dev *dev, u32 port, const u8 *sl_to_vl_table);
int mlx4_ib_read_data_vls(struct mlx4_ib_dev *dev, u32 port);

int mlx4_ib_get_port_immutable(struct ib_device *ibdev, u32 port,
			       struct ib_port_immutable *immutable);
int mlx4_ib_query_port(struct ib_device *ibdev, u32 port, struct ib_port_attr *attr);
int mlx4_ib_modify_port(struct ib_device *ibdev, u32 port, int mask, struct ib_port_modify *attr);
int mlx4_ib_query_gid(struct ib_device *ibdev, u32 port, int index, union ib_gid *gid);
int mlx4_ib_query_pkey(struct ib_device *ibdev, u32 port, u16 index, u16 *pkey);

#endif
