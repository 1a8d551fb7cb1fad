// SPDX-License-Identifier: GPL-2.0
/* The network device of an interface: its operations, its settings and its registration */

#include <linux/if_arp.h>
#include <linux/rtnetlink.h>
#include <net/neighbour.h>
#include <net/sch_generic.h>
#include <rdma/ib_mad.h>

#include "link.h"
#include "netdev.h"
#include "params.h"
#include "receive.h"
#include "resolve.h"
#include "transmit.h"

/* Each child comes before its parent. */
LIST_HEAD(ipoib_interfaces);

/* These also serve a bond, whose device they then get. */
static int ipoib_create_header(struct sk_buff *skb, struct net_device *dev, unsigned short type,
			       const void *daddr, const void *saddr, unsigned int len)
{
	struct ipoib_hard_header *header = skb_push(skb, sizeof(*header));

	memcpy(&header->dest, daddr ?: dev->broadcast, INFINIBAND_ALEN);
	header->encap = (struct ipoib_header){ .proto = htons(type) };
	return sizeof(*header);
}

static struct ipoib_hard_header *ipoib_cached_header(struct hh_cache *cache)
{
	return (void *)cache->hh_data + HH_DATA_OFF(sizeof(struct ipoib_hard_header));
}

static void ipoib_update_cached_header(struct hh_cache *cache, const struct net_device *dev,
				       const unsigned char *daddr)
{
	memcpy(&ipoib_cached_header(cache)->dest, daddr, INFINIBAND_ALEN);
}

static int ipoib_cache_header(const struct neighbour *neighbour, struct hh_cache *cache,
			      __be16 type)
{
	ipoib_update_cached_header(cache, neighbour->dev, neighbour->ha);
	ipoib_cached_header(cache)->encap = (struct ipoib_header){ .proto = type };
	/* The stack uses the header as soon as it sees a length. */
	smp_store_release(&cache->hh_len, sizeof(struct ipoib_hard_header));
	return 0;
}

static const struct header_ops ipoib_header_ops = {
	.create = ipoib_create_header,
	.cache = ipoib_cache_header,
	.cache_update = ipoib_update_cached_header,
};

static unsigned int ipoib_max_mtu(const struct ipoib_interface *iface)
{
	return iface->is_connected_mode ? IPOIB_CONNECTED_MTU : iface->max_datagram_mtu;
}

/* In datagram mode the broadcast group limits the MTU, once it is known. */
static unsigned int ipoib_effective_mtu(const struct ipoib_interface *iface)
{
	unsigned int group_mtu = iface->is_connected_mode ? 0 : READ_ONCE(iface->datagram_mtu);

	return min(iface->admin_mtu, group_mtu ?: ipoib_max_mtu(iface));
}

static int ipoib_change_mtu(struct net_device *dev, int mtu)
{
	struct ipoib_interface *iface = netdev_priv(dev);

	if (mtu > ipoib_max_mtu(iface)) {
		netdev_warn(dev, "an MTU above %u needs connected mode\n", ipoib_max_mtu(iface));
		return -EINVAL;
	}
	iface->admin_mtu = mtu;
	WRITE_ONCE(dev->mtu, ipoib_effective_mtu(iface));
	return 0;
}

static void ipoib_apply_mtu(struct ipoib_interface *iface)
{
	unsigned int admin_mtu = iface->admin_mtu;

	dev_set_mtu(iface->dev, ipoib_effective_mtu(iface));
	iface->admin_mtu = admin_mtu;
}

int ipoib_set_mode(struct ipoib_interface *iface, bool is_connected)
{
	ASSERT_RTNL();
	if (is_connected == iface->is_connected_mode)
		return 0;
	if (is_connected && !(iface->address.flags & IPOIB_FLAG_RC))
		return -EOPNOTSUPP;
	WRITE_ONCE(iface->is_connected_mode, is_connected);
	iface->admin_mtu = ipoib_max_mtu(iface);
	ipoib_apply_mtu(iface);
	ipoib_forget_neighbours(iface);
	return 0;
}

static void ipoib_set_rx_mode(struct net_device *dev)
{
	struct ipoib_interface *iface = netdev_priv(dev);

	mod_delayed_work(system_dfl_wq, &iface->groups_work, 0);
}

void ipoib_set_umcast(struct ipoib_interface *iface, bool umcast)
{
	WRITE_ONCE(iface->umcast, umcast);
	ipoib_set_rx_mode(iface->dev);
}

/* Returns whether either address has changed. */
static bool ipoib_apply_addresses(struct ipoib_interface *iface)
{
	struct net_device *dev = iface->dev;
	struct ipoib_address broadcast;

	guard(mutex)(&iface->mutex);
	broadcast = ipoib_broadcast_address(iface->port.pkey);
	if (!memcmp(dev->dev_addr, &iface->address, INFINIBAND_ALEN) &&
	    !memcmp(dev->broadcast, &broadcast, INFINIBAND_ALEN))
		return false;
	dev_addr_set(dev, (u8 *)&iface->address);
	memcpy(dev->perm_addr, &iface->address, INFINIBAND_ALEN);
	memcpy(dev->broadcast, &broadcast, INFINIBAND_ALEN);
	return true;
}

static bool ipoib_apply_carrier(struct ipoib_interface *iface)
{
	guard(mutex)(&iface->mutex);
	if (iface->link == IPOIB_LINK_UP)
		netif_carrier_on(iface->dev);
	return iface->link == IPOIB_LINK_UP;
}

/* Does what needs the RTNL. Whoever holds that may be waiting for this work to end. */
static void ipoib_netdev_work(struct work_struct *work)
{
	struct ipoib_interface *iface = container_of(work, struct ipoib_interface,
						     netdev_work.work);
	struct net_device *dev = iface->dev;

	if (!rtnl_trylock()) {
		queue_delayed_work(system_dfl_wq, &iface->netdev_work, 1);
		return;
	}
	if (ipoib_apply_addresses(iface))
		call_netdevice_notifiers(NETDEV_CHANGEADDR, dev);
	ipoib_apply_mtu(iface);

	/* The QPN may be new. Nothing can be sent until the stack has seen the carrier. */
	if (ipoib_apply_carrier(iface) && test_bit(IPOIB_ANNOUNCE, &iface->requests)) {
		if (qdisc_tx_is_noop(dev))
			queue_delayed_work(system_dfl_wq, &iface->netdev_work, HZ / 10);
		else if (test_and_clear_bit(IPOIB_ANNOUNCE, &iface->requests))
			__netdev_notify_peers(netdev_master_upper_dev_get(dev) ?: dev);
	}
	rtnl_unlock();
}

/* Children go up and down with their parent. */
static void ipoib_open_children(struct ipoib_interface *parent, bool is_open)
{
	struct ipoib_interface *child;

	list_for_each_entry(child, &ipoib_interfaces, node) {
		if (child->parent != parent)
			continue;
		if (is_open)
			dev_open(child->dev, NULL);
		else
			dev_close(child->dev);
	}
}

static int ipoib_open(struct net_device *dev)
{
	netif_start_queue(dev);
	ipoib_set_open(netdev_priv(dev), true);
	ipoib_open_children(netdev_priv(dev), true);
	return 0;
}

static int ipoib_stop(struct net_device *dev)
{
	ipoib_open_children(netdev_priv(dev), false);
	ipoib_set_open(netdev_priv(dev), false);
	return 0;
}

static int ipoib_get_iflink(const struct net_device *dev)
{
	const struct ipoib_interface *iface = netdev_priv(dev);

	return READ_ONCE((iface->parent ?: iface)->dev->ifindex);
}

static int ipoib_init(struct net_device *dev)
{
	struct ipoib_interface *iface = netdev_priv(dev);
	struct ib_device *ca = iface->ca;
	int err;

	iface->ca = NULL;
	ib_sa_register_client(&iface->sa_client);
	err = ipoib_attach(iface, ca);
	if (err)
		return err;
	ipoib_apply_addresses(iface);
	iface->admin_mtu = min(iface->admin_mtu, ipoib_max_mtu(iface));
	dev->mtu = iface->admin_mtu;
	list_add(&iface->node, &ipoib_interfaces);
	return 0;
}

static void ipoib_uninit(struct net_device *dev)
{
	struct ipoib_interface *iface = netdev_priv(dev);

	list_del(&iface->node);
	ipoib_detach(iface);
	ib_sa_unregister_client(&iface->sa_client);
	disable_delayed_work_sync(&iface->link_work);
	disable_delayed_work_sync(&iface->netdev_work);
	ipoib_end_resolving(iface);
}

static const struct net_device_ops ipoib_netdev_ops = {
	.ndo_init = ipoib_init,
	.ndo_uninit = ipoib_uninit,
	.ndo_open = ipoib_open,
	.ndo_stop = ipoib_stop,
	.ndo_start_xmit = ipoib_start_xmit,
	.ndo_set_rx_mode = ipoib_set_rx_mode,
	.ndo_change_mtu = ipoib_change_mtu,
	.ndo_get_iflink = ipoib_get_iflink,
};

bool ipoib_is_ours(const struct net_device *dev)
{
	return dev->netdev_ops == &ipoib_netdev_ops;
}

void ipoib_setup(struct net_device *dev)
{
	struct ipoib_interface *iface = netdev_priv(dev);

	dev->netdev_ops = &ipoib_netdev_ops;
	dev->header_ops = &ipoib_header_ops;
	dev->needs_free_netdev = true;
	dev->type = ARPHRD_INFINIBAND;
	dev->flags = IFF_BROADCAST | IFF_MULTICAST;
	dev->addr_len = INFINIBAND_ALEN;
	dev->hard_header_len = sizeof(struct ipoib_hard_header);
	dev->tx_queue_len = 2 * ipoib_send_queue_size;
	dev->mtu = IPOIB_CONNECTED_MTU;
	dev->min_mtu = ETH_MIN_MTU;
	dev->max_mtu = IPOIB_CONNECTED_MTU;
	dev->hw_features = NETIF_F_SG;
	dev->features = NETIF_F_SG | NETIF_F_HIGHDMA | NETIF_F_VLAN_CHALLENGED;
	/* A packet that is too big for its destination lowers its route's MTU. */
	netif_keep_dst(dev);

	iface->dev = dev;
	mutex_init(&iface->mutex);
	INIT_DELAYED_WORK(&iface->link_work, ipoib_link_work);
	INIT_DELAYED_WORK(&iface->netdev_work, ipoib_netdev_work);
	ipoib_init_resolving(iface);
}

/* On failure the caller frees the device. */
static int ipoib_register(struct net_device *dev, struct ib_device *ca, u32 port_num)
{
	struct ipoib_interface *iface = netdev_priv(dev);
	int err = netif_set_real_num_tx_queues(dev, 1);

	if (err)
		return err;
	iface->ca = ca;
	iface->port_num = port_num;
	iface->admin_mtu = dev->mtu;
	SET_NETDEV_DEV(dev, ca->dev.parent);
	dev->dev_port = port_num - 1;
	dev->dev_id = port_num - 1;
	dev->addr_assign_type = NET_ADDR_PERM;
	netif_napi_add(dev, &iface->napi, ipoib_poll);
	return register_netdevice(dev);
}

int ipoib_register_parent(struct net_device *dev, struct ib_device *ca, u32 port_num)
{
	struct ipoib_interface *iface = netdev_priv(dev);

	iface->port.pkey = IB_DEFAULT_PKEY_FULL;
	return ipoib_register(dev, ca, port_num);
}

static unsigned int ipoib_count_children(const struct ipoib_interface *parent)
{
	struct ipoib_interface *iface;
	unsigned int count = 0;

	list_for_each_entry(iface, &ipoib_interfaces, node)
		count += iface->parent == parent;
	return count;
}

int ipoib_register_child(struct net_device *dev, struct ipoib_interface *parent, u16 pkey,
			 struct netlink_ext_ack *extack)
{
	struct ipoib_interface *iface = netdev_priv(dev);

	if (parent->parent) {
		NL_SET_ERR_MSG_MOD(extack, "A child interface can have no children");
		return -EINVAL;
	}
	if (!(pkey & IB_PKEY_PARTITION)) {
		NL_SET_ERR_MSG_MOD(extack, "The P_Keys 0x0000 and 0x8000 name no partition");
		return -EINVAL;
	}
	if (ipoib_count_children(parent) == IPOIB_MAX_CHILDREN) {
		NL_SET_ERR_MSG_MOD(extack, "The parent has too many children");
		return -ENOSPC;
	}
	if (!parent->ca) {
		NL_SET_ERR_MSG_MOD(extack, "The adapter is restarting");
		return -ENODEV;
	}
	iface->parent = parent;
	iface->port.pkey = pkey | IB_PKEY_FULL_MEMBER;
	return ipoib_register(dev, parent->ca, parent->port_num);
}
