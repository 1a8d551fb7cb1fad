/* SPDX-License-Identifier: GPL-2.0 */
/* A port's link, PortInfo, and GID and P_Key tables */
#ifndef MTHCA_VERBS_PORT_H
#define MTHCA_VERBS_PORT_H

#include <rdma/ib_verbs.h>

struct mthca_dev;

int mthca_open_port(struct mthca_dev *dev, u32 port);
void mthca_close_port(struct mthca_dev *dev, u32 port);
void mthca_port_info_set(struct mthca_dev *dev, u32 port, const void *request, const void *result);
int mthca_query_port(struct ib_device *ibdev, u32 port, struct ib_port_attr *attr);
int mthca_modify_port(struct ib_device *ibdev, u32 port, int mask, struct ib_port_modify *attr);
int mthca_get_port_immutable(struct ib_device *ibdev, u32 port,
			     struct ib_port_immutable *immutable);
void mthca_invalidate_table_block(struct mthca_dev *dev, u32 port);
int mthca_query_gid(struct ib_device *ibdev, u32 port, int index, union ib_gid *gid);
int mthca_query_pkey(struct ib_device *ibdev, u32 port, u16 index, u16 *pkey);

#endif
