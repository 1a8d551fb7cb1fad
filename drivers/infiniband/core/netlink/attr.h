/* SPDX-License-Identifier: GPL-2.0 */
/* Adding RDMA_NLDEV_ATTR_* attributes to a reply */
#ifndef IB_CORE_NETLINK_ATTR_H
#define IB_CORE_NETLINK_ATTR_H

#include <net/netlink.h>

#include "../directory.h"

/* These three return an error, which is -EMSGSIZE if the message is full, or 0. */
#define ib_nl_put(skb, type, name, value)	nla_put_##type(skb, RDMA_NLDEV_ATTR_##name, value)
#define ib_nl_put_u64(skb, name, value) \
	nla_put_u64_64bit(skb, RDMA_NLDEV_ATTR_##name, value, RDMA_NLDEV_ATTR_PAD)

static inline int ib_nl_put_identity(struct sk_buff *skb, struct ib_device *device)
{
	guard(rwsem_read)(&ib_directory_rwsem);
	return ib_nl_put(skb, u32, DEV_INDEX, device->index) ?:
	       ib_nl_put(skb, string, DEV_NAME, dev_name(&device->dev));
}

#endif
