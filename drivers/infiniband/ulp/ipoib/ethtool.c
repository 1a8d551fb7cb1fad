// SPDX-License-Identifier: GPL-2.0
/* What ethtool reads. The RTNL keeps an interface's adapter from changing. */

#include <rdma/ib_cache.h>

#include "ethtool.h"
#include "interface.h"
#include "params.h"

#define IPOIB_COUNTER(name)	{ #name, offsetof(struct rtnl_link_stats64, name) }

static const struct {
	const char *name;
	size_t offset;
} ipoib_counters[] = {
	IPOIB_COUNTER(rx_packets), IPOIB_COUNTER(tx_packets), IPOIB_COUNTER(rx_bytes),
	IPOIB_COUNTER(tx_bytes), IPOIB_COUNTER(tx_errors), IPOIB_COUNTER(rx_dropped),
	IPOIB_COUNTER(tx_dropped), IPOIB_COUNTER(multicast),
};

static void ipoib_get_drvinfo(struct net_device *dev, struct ethtool_drvinfo *info)
{
	struct ipoib_interface *iface = netdev_priv(dev);

	strscpy(info->driver, KBUILD_MODNAME);
	strscpy(info->version, IBSTACK_VERSION);
	if (dev->dev.parent)
		strscpy(info->bus_info, dev_name(dev->dev.parent));
	if (iface->ca)
		ib_get_device_fw_str(iface->ca, info->fw_version);
}

/* The signalling rate, as in sysfs */
static int ipoib_get_link_ksettings(struct net_device *dev, struct ethtool_link_ksettings *link)
{
	struct ipoib_interface *iface = netdev_priv(dev);
	struct ib_port_attr attr;
	int lanes;

	link->base.port = PORT_OTHER;
	link->base.autoneg = AUTONEG_ENABLE;
	link->base.speed = SPEED_UNKNOWN;
	link->base.duplex = DUPLEX_UNKNOWN;
	if (!iface->ca || !netif_carrier_ok(dev))
		return 0;

	ib_get_cached_port_attr(iface->ca, iface->port_num, &attr);
	lanes = ib_width_enum_to_int(attr.active_width);
	if (lanes > 0) {
		link->base.speed = lanes * ib_speed_to_mbps(attr.active_speed);
		link->base.duplex = DUPLEX_FULL;
	}
	return 0;
}

static void ipoib_get_ringparam(struct net_device *dev, struct ethtool_ringparam *ring,
				struct kernel_ethtool_ringparam *more,
				struct netlink_ext_ack *extack)
{
	ring->rx_max_pending = ipoib_recv_queue_size;
	ring->rx_pending = ipoib_recv_queue_size;
	ring->tx_max_pending = ipoib_send_queue_size;
	ring->tx_pending = ipoib_send_queue_size;
}

static int ipoib_get_sset_count(struct net_device *dev, int set)
{
	return set == ETH_SS_STATS ? ARRAY_SIZE(ipoib_counters) : -EOPNOTSUPP;
}

static void ipoib_get_strings(struct net_device *dev, u32 set, u8 *data)
{
	for (int i = 0; set == ETH_SS_STATS && i < ARRAY_SIZE(ipoib_counters); i++)
		ethtool_puts(&data, ipoib_counters[i].name);
}

static void ipoib_get_ethtool_stats(struct net_device *dev, struct ethtool_stats *stats, u64 *data)
{
	struct rtnl_link_stats64 all;

	dev_get_stats(dev, &all);
	for (int i = 0; i < ARRAY_SIZE(ipoib_counters); i++)
		data[i] = *(u64 *)((void *)&all + ipoib_counters[i].offset);
}

const struct ethtool_ops ipoib_ethtool_ops = {
	.get_drvinfo = ipoib_get_drvinfo,
	.get_link = ethtool_op_get_link,
	.get_link_ksettings = ipoib_get_link_ksettings,
	.get_ringparam = ipoib_get_ringparam,
	.get_sset_count = ipoib_get_sset_count,
	.get_strings = ipoib_get_strings,
	.get_ethtool_stats = ipoib_get_ethtool_stats,
	.get_ts_info = ethtool_op_get_ts_info,
};
