/* SPDX-License-Identifier: GPL-2.0 */
/* A device's objects, for RDMA_NLDEV_CMD_RES_*. The caller holds a reference to the device. */
#ifndef IB_CORE_NETLINK_RESOURCES_H
#define IB_CORE_NETLINK_RESOURCES_H

#include <linux/skbuff.h>
#include <rdma/ib_verbs.h>

int ib_nl_put_summary(struct sk_buff *skb, struct ib_device *device);
bool ib_nl_lists_resources(unsigned int command);
int ib_nl_put_resources(struct sk_buff *skb, struct ib_device *device, unsigned int command,
			u64 *last_id);

#endif
