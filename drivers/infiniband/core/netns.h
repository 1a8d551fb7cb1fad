/* SPDX-License-Identifier: GPL-2.0 */
/* Which network namespaces see which devices */
#ifndef IB_CORE_NETNS_H
#define IB_CORE_NETNS_H

#include <rdma/ib_verbs.h>

extern bool ib_devices_are_shared;

int ib_init_netns(void);
void ib_exit_netns(void);
int ib_add_to_namespaces(struct ib_device *device);
void ib_remove_from_namespaces(struct ib_device *device);
int ib_share_devices(bool are_shared);
int ib_move_device(struct ib_device *device, struct net *net);
int ib_rename_device(struct ib_device *device, const char *name);

#endif
