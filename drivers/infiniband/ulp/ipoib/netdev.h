/* SPDX-License-Identifier: GPL-2.0 */
/* The network devices. Except for ipoib_setup(), the caller holds the RTNL. */
#ifndef IPOIB_NETDEV_H
#define IPOIB_NETDEV_H

#include "interface.h"

extern struct list_head ipoib_interfaces;

void ipoib_setup(struct net_device *dev);
bool ipoib_is_ours(const struct net_device *dev);
int ipoib_register_parent(struct net_device *dev, struct ib_device *ca, u32 port_num);
int ipoib_register_child(struct net_device *dev, struct ipoib_interface *parent, u16 pkey,
			 struct netlink_ext_ack *extack);
int ipoib_set_mode(struct ipoib_interface *iface, bool is_connected);
void ipoib_set_umcast(struct ipoib_interface *iface, bool umcast);

#endif
