/* SPDX-License-Identifier: GPL-2.0 */
/* A port's tables, read from the core's cache. These calls never sleep. */
#ifndef _RDMA_IB_CACHE_H
#define _RDMA_IB_CACHE_H

#include <rdma/ib_verbs.h>

/* The two parts of a P_Key */
#define IB_PKEY_FULL_MEMBER	BIT(15)
#define IB_PKEY_PARTITION	GENMASK(14, 0)

int rdma_query_gid(struct ib_device *device, u32 port_num, int index, union ib_gid *gid);
int ib_find_cached_gid_index(struct ib_device *device, u32 port_num, const union ib_gid *gid);
int ib_get_cached_pkey(struct ib_device *device, u32 port_num, int index, u16 *pkey);
int ib_find_cached_pkey(struct ib_device *device, u32 port_num, u16 pkey, u16 *index);
int ib_get_cached_port_attr(struct ib_device *device, u32 port_num, struct ib_port_attr *attr);

#endif
