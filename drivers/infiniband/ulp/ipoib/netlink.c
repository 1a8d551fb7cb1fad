// SPDX-License-Identifier: GPL-2.0
/* The link kind "ipoib", for ip-link(8) and systemd-networkd */

#include "ethtool.h"
#include "netdev.h"
#include "netlink.h"
#include "sysfs.h"

static const struct nla_policy ipoib_policy[IFLA_IPOIB_MAX + 1] = {
	[IFLA_IPOIB_PKEY] = { .type = NLA_U16 },
	[IFLA_IPOIB_MODE] = NLA_POLICY_MAX(NLA_U16, IPOIB_MODE_CONNECTED),
	[IFLA_IPOIB_UMCAST] = { .type = NLA_U16 },
};

static void ipoib_setup_link(struct net_device *dev)
{
	ipoib_setup(dev);
	dev->ethtool_ops = &ipoib_ethtool_ops;
	dev->sysfs_groups[0] = &ipoib_attribute_group;
}

static int ipoib_changelink(struct net_device *dev, struct nlattr *tb[], struct nlattr *data[],
			    struct netlink_ext_ack *extack)
{
	struct ipoib_interface *iface = netdev_priv(dev);

	if (data && data[IFLA_IPOIB_MODE] &&
	    ipoib_set_mode(iface, nla_get_u16(data[IFLA_IPOIB_MODE]) == IPOIB_MODE_CONNECTED)) {
		NL_SET_ERR_MSG_MOD(extack, "Connected mode needs an adapter that has SRQs");
		return -EOPNOTSUPP;
	}
	if (data && data[IFLA_IPOIB_UMCAST])
		ipoib_set_umcast(iface, nla_get_u16(data[IFLA_IPOIB_UMCAST]));
	return 0;
}

static int ipoib_newlink(struct net_device *dev, struct rtnl_newlink_params *params,
			 struct netlink_ext_ack *extack)
{
	struct ipoib_interface *iface = netdev_priv(dev), *parent;
	struct nlattr **tb = params->tb, **data = params->data;
	struct net_device *link = NULL;
	u16 pkey;

	if (tb[IFLA_LINK])
		link = __dev_get_by_index(rtnl_newlink_link_net(params),
					  nla_get_u32(tb[IFLA_LINK]));
	if (!link || !ipoib_is_ours(link)) {
		NL_SET_ERR_MSG_MOD(extack, "The link must be an IPoIB interface");
		return tb[IFLA_LINK] ? -ENODEV : -EINVAL;
	}
	parent = netdev_priv(link);
	pkey = data && data[IFLA_IPOIB_PKEY] ? nla_get_u16(data[IFLA_IPOIB_PKEY]) :
					       READ_ONCE(parent->port.pkey);

	/* Set before it is registered, so that an MTU in the same request holds */
	iface->is_connected_mode = data && data[IFLA_IPOIB_MODE] &&
				   nla_get_u16(data[IFLA_IPOIB_MODE]) == IPOIB_MODE_CONNECTED &&
				   parent->address.flags & IPOIB_FLAG_RC;
	iface->umcast = data && data[IFLA_IPOIB_UMCAST] && nla_get_u16(data[IFLA_IPOIB_UMCAST]);
	return ipoib_register_child(dev, parent, pkey, extack);
}

/* A parent goes only with its adapter. */
static void ipoib_dellink(struct net_device *dev, struct list_head *head)
{
	if (((struct ipoib_interface *)netdev_priv(dev))->parent)
		unregister_netdevice_queue(dev, head);
}

static size_t ipoib_get_size(const struct net_device *dev)
{
	return IFLA_IPOIB_MAX * nla_total_size(sizeof(u16));
}

static int ipoib_fill_info(struct sk_buff *skb, const struct net_device *dev)
{
	const struct ipoib_interface *iface = netdev_priv(dev);

	return nla_put_u16(skb, IFLA_IPOIB_PKEY, READ_ONCE(iface->port.pkey)) ?:
	       nla_put_u16(skb, IFLA_IPOIB_MODE, READ_ONCE(iface->is_connected_mode)) ?:
	       nla_put_u16(skb, IFLA_IPOIB_UMCAST, READ_ONCE(iface->umcast));
}

static struct net *ipoib_get_link_net(const struct net_device *dev)
{
	const struct ipoib_interface *iface = netdev_priv(dev);

	return dev_net((iface->parent ?: iface)->dev);
}

struct rtnl_link_ops ipoib_link_ops __read_mostly = {
	.kind = "ipoib",
	.priv_size = sizeof(struct ipoib_interface),
	.setup = ipoib_setup_link,
	/* A deleted namespace returns its interfaces, as it does other hardware. */
	.netns_refund = true,
	.maxtype = IFLA_IPOIB_MAX,
	.policy = ipoib_policy,
	.newlink = ipoib_newlink,
	.changelink = ipoib_changelink,
	.dellink = ipoib_dellink,
	.get_size = ipoib_get_size,
	.fill_info = ipoib_fill_info,
	.get_link_net = ipoib_get_link_net,
};
