// SPDX-License-Identifier: GPL-2.0
/*
 * The module: a client of the core, with an interface for every port.
 *
 * A driver restarts its adapter by unregistering and registering it. The interfaces must
 * keep their addresses and routes across that, so they belong to the PCI function, and go
 * only when the driver is unbound from it.
 */

#include <linux/if_arp.h>
#include <linux/module.h>
#include <linux/pci.h>
#include <net/neighbour.h>
#include <net/netevent.h>

#include "link.h"
#include "netdev.h"
#include "netlink.h"
#include "params.h"
#include "resolve.h"

static bool ipoib_has_parent(const struct ib_device *ca, u32 port_num)
{
	struct ipoib_interface *iface;

	list_for_each_entry(iface, &ipoib_interfaces, node)
		if (iface->ca == ca && iface->port_num == port_num)
			return true;
	return false;
}

static int ipoib_create_parent(struct ib_device *ca, u32 port_num)
{
	struct net_device *dev;
	int err;

	dev = alloc_netdev(ipoib_link_ops.priv_size, "ib%d", NET_NAME_UNKNOWN,
			   ipoib_link_ops.setup);
	if (!dev)
		return -ENOMEM;
	dev->rtnl_link_ops = &ipoib_link_ops;
	err = ipoib_register_parent(dev, ca, port_num);
	if (err)
		free_netdev(dev);
	return err;
}

static void ipoib_detach_all(struct ib_device *ca)
{
	struct ipoib_interface *iface, *next;

	list_for_each_entry_safe(iface, next, &ipoib_interfaces, node) {
		if (iface->ca != ca)
			continue;
		if (ca->dev.parent && dev_is_pci(ca->dev.parent))
			ipoib_detach(iface);
		else
			unregister_netdevice(iface->dev);
	}
}

static int ipoib_add_one(struct ib_device *ca)
{
	struct ipoib_interface *iface;
	int err = 0;

	rtnl_lock();
	/* Oldest first, which gives each the best chance of its old QPN */
	list_for_each_entry_reverse(iface, &ipoib_interfaces, node)
		if (!err && !iface->ca && iface->dev->dev.parent == ca->dev.parent)
			err = ipoib_attach(iface, ca);
	for (u32 port_num = 1; !err && rdma_is_port_valid(ca, port_num); port_num++)
		if (rdma_protocol_ib(ca, port_num) && !ipoib_has_parent(ca, port_num))
			err = ipoib_create_parent(ca, port_num);
	if (err) {
		dev_err(&ca->dev, "IPoIB failed while creating an interface's queues: %pe\n",
			ERR_PTR(err));
		ipoib_detach_all(ca);
	}
	rtnl_unlock();
	return err;
}

static void ipoib_remove_one(struct ib_device *ca, void *client_data)
{
	rtnl_lock();
	ipoib_detach_all(ca);
	rtnl_unlock();
}

static struct ib_client ipoib_client = {
	.name = KBUILD_MODNAME,
	.add = ipoib_add_one,
	.remove = ipoib_remove_one,
};

/* Those of a PCI function, or all if it is NULL */
static void ipoib_unregister_interfaces(const struct device *function)
{
	struct ipoib_interface *iface;
	LIST_HEAD(doomed);

	rtnl_lock();
	list_for_each_entry(iface, &ipoib_interfaces, node)
		if (!function || iface->dev->dev.parent == function)
			unregister_netdevice_queue(iface->dev, &doomed);
	unregister_netdevice_many(&doomed);
	rtnl_unlock();
}

static int ipoib_bus_event(struct notifier_block *block, unsigned long action, void *function)
{
	if (action == BUS_NOTIFY_UNBOUND_DRIVER || action == BUS_NOTIFY_DRIVER_NOT_BOUND)
		ipoib_unregister_interfaces(function);
	return NOTIFY_DONE;
}

static struct notifier_block ipoib_bus_notifier = { .notifier_call = ipoib_bus_event };

static int ipoib_forget_failed(struct net_device *dev, struct netdev_nested_priv *address)
{
	if (ipoib_is_ours(dev))
		ipoib_forget_address(netdev_priv(dev), address->data);
	return 0;
}

/* Nothing announces that a peer's LID has changed, but it stops answering ARP. */
static int ipoib_neighbour_event(struct notifier_block *block, unsigned long event, void *data)
{
	struct neighbour *neighbour = data;
	struct ipoib_address address;
	struct netdev_nested_priv priv = { .data = &address };

	if (event != NETEVENT_NEIGH_UPDATE || neighbour->dev->type != ARPHRD_INFINIBAND ||
	    !(READ_ONCE(neighbour->nud_state) & NUD_FAILED))
		return NOTIFY_DONE;
	neigh_ha_snapshot((char *)&address, neighbour, neighbour->dev);
	ipoib_forget_failed(neighbour->dev, &priv);
	netdev_walk_all_lower_dev_rcu(neighbour->dev, ipoib_forget_failed, &priv);
	return NOTIFY_DONE;
}

static struct notifier_block ipoib_neighbour_notifier = { .notifier_call = ipoib_neighbour_event };

static int __init ipoib_init_module(void)
{
	int err;

	ipoib_adjust_params();
	err = rtnl_link_register(&ipoib_link_ops);
	if (err)
		return err;
	err = bus_register_notifier(&pci_bus_type, &ipoib_bus_notifier);
	if (err) {
		rtnl_link_unregister(&ipoib_link_ops);
		return err;
	}
	register_netevent_notifier(&ipoib_neighbour_notifier);
	return ib_register_client(&ipoib_client);
}
module_init(ipoib_init_module);

static void __exit ipoib_exit_module(void)
{
	ib_unregister_client(&ipoib_client);
	ipoib_unregister_interfaces(NULL);
	unregister_netevent_notifier(&ipoib_neighbour_notifier);
	bus_unregister_notifier(&pci_bus_type, &ipoib_bus_notifier);
	rtnl_link_unregister(&ipoib_link_ops);
}
module_exit(ipoib_exit_module);

MODULE_DESCRIPTION("ibstack IP over InfiniBand");
MODULE_LICENSE("GPL");
MODULE_VERSION(IBSTACK_VERSION);
MODULE_ALIAS_RTNL_LINK("ipoib");
