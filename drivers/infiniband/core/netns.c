// SPDX-License-Identifier: GPL-2.0
/*
 * Either all network namespaces share the devices, or each device belongs to one. The mode
 * changes only while the first namespace is alone, so no process ever loses access.
 */

#include <linux/module.h>
#include <linux/slab.h>
#include <net/net_namespace.h>
#include <net/netns/generic.h>

#include "client.h"
#include "directory.h"
#include "log.h"
#include "netns.h"
#include "sysfs.h"

bool ib_devices_are_shared = true;
module_param_named(netns_mode, ib_devices_are_shared, bool, 0444);
MODULE_PARM_DESC(netns_mode, "1 if all network namespaces share the adapters, 0 if each has its own");

struct ib_net {
	struct net *net;
	struct list_head node;
};

static unsigned int ib_net_id;
static DEFINE_MUTEX(ib_netns_mutex);
static LIST_HEAD(ib_other_nets);
static LIST_HEAD(ib_netns_devices);

/**
 * rdma_dev_access_netns() - check that a network namespace may use an adapter
 * @device: the adapter. Its clients are detached while it moves.
 * @net: the namespace
 *
 * Return: true if it may.
 */
bool rdma_dev_access_netns(const struct ib_device *device, const struct net *net)
{
	return READ_ONCE(ib_devices_are_shared) || net_eq(READ_ONCE(device->net), net);
}
EXPORT_SYMBOL_GPL(rdma_dev_access_netns);

static void ib_release_replica(struct device *dev)
{
	kfree(container_of(dev, struct ib_replica, dev));
}

static int ib_add_replica(struct ib_device *device, struct net *net)
{
	struct ib_replica *replica = kzalloc(sizeof(*replica), GFP_KERNEL);
	struct device *dev;
	int err;

	if (!replica)
		return -ENOMEM;
	replica->net = net;
	dev = &replica->dev;
	device_initialize(dev);
	dev->class = &ib_class;
	dev->parent = device->dev.parent;
	dev->groups = device->groups;
	dev->release = ib_release_replica;
	dev_set_drvdata(dev, device);
	dev_set_uevent_suppress(dev, true);
	err = dev_set_name(dev, "%s", dev_name(&device->dev)) ?: device_add(dev);
	if (err) {
		put_device(dev);
		return err;
	}

	replica->port_dirs = ib_create_port_dirs(device, dev);
	err = PTR_ERR_OR_ZERO(replica->port_dirs);
	if (err)
		device_unregister(dev);
	else
		list_add(&replica->node, &device->replicas);
	return err;
}

/* That of one namespace, or all if @net is NULL */
static void ib_remove_replicas(struct ib_device *device, const struct net *net)
{
	struct ib_replica *replica, *next;

	list_for_each_entry_safe(replica, next, &device->replicas, node) {
		if (net && replica->net != net)
			continue;
		list_del(&replica->node);
		ib_destroy_port_dirs(replica->port_dirs);
		device_unregister(&replica->dev);
	}
}

/* Renaming a device to its own name makes sysfs ask again which namespace it is in. */
static int ib_set_device_net(struct ib_device *device, struct net *net)
{
	struct net *old = device->net;
	int err;

	lockdep_assert_held(&ib_netns_mutex);
	if (net_eq(net, old))
		return 0;
	guard(rwsem_write)(&ib_directory_rwsem);
	WRITE_ONCE(device->net, net);
	err = device_rename(&device->dev, dev_name(&device->dev));
	if (err)
		ib_err(device, "cannot move to another network namespace in sysfs: %pe\n",
		       ERR_PTR(err));
	/* The first namespace is the last resort, and the old one may be about to be freed. */
	if (err && !net_eq(net, &init_net))
		WRITE_ONCE(device->net, old);
	return err;
}

int ib_add_to_namespaces(struct ib_device *device)
{
	struct ib_net *other;
	int err = 0;

	INIT_LIST_HEAD(&device->replicas);
	guard(mutex)(&ib_netns_mutex);
	list_for_each_entry(other, &ib_other_nets, node)
		if (!err && ib_devices_are_shared)
			err = ib_add_replica(device, other->net);
	if (err)
		ib_remove_replicas(device, NULL);
	else
		list_add_tail(&device->netns_node, &ib_netns_devices);
	return err;
}

void ib_remove_from_namespaces(struct ib_device *device)
{
	guard(mutex)(&ib_netns_mutex);
	list_del(&device->netns_node);
	ib_remove_replicas(device, NULL);
	ib_set_device_net(device, &init_net);
}

int ib_rename_device(struct ib_device *device, const char *name)
{
	struct ib_replica *replica;
	int err;

	guard(mutex)(&ib_netns_mutex);
	err = ib_set_device_name(device, name);
	list_for_each_entry(replica, &device->replicas, node)
		if (!err && strcmp(dev_name(&replica->dev), name))
			err = device_rename(&replica->dev, name);
	return err;
}

int ib_share_devices(bool are_shared)
{
	guard(mutex)(&ib_netns_mutex);
	if (are_shared != ib_devices_are_shared && !list_empty(&ib_other_nets))
		return -EBUSY;
	WRITE_ONCE(ib_devices_are_shared, are_shared);
	return 0;
}

static int ib_change_net(struct ib_device *device, void *net)
{
	guard(mutex)(&ib_netns_mutex);
	return ib_set_device_net(device, net);
}

/* The processes of the old namespace lose their files, as if the adapter had been removed. */
int ib_move_device(struct ib_device *device, struct net *net)
{
	int err;

	if (net_eq(READ_ONCE(device->net), net))
		return 0;
	if (READ_ONCE(ib_devices_are_shared))
		return -EOPNOTSUPP;
	kobject_uevent(&device->dev.kobj, KOBJ_REMOVE);
	err = ib_reattach_clients(device, ib_change_net, net);
	kobject_uevent(&device->dev.kobj, KOBJ_ADD);
	return err;
}

/* A namespace is still made if it cannot see a device in sysfs. */
static int ib_net_created(struct net *net)
{
	struct ib_net *entry = net_generic(net, ib_net_id);
	struct ib_device *device;

	if (net_eq(net, &init_net))
		return 0;
	guard(mutex)(&ib_netns_mutex);
	entry->net = net;
	list_add(&entry->node, &ib_other_nets);
	list_for_each_entry(device, &ib_netns_devices, netns_node) {
		int err = ib_devices_are_shared ? ib_add_replica(device, net) : 0;

		if (err)
			ib_warn(device, "cannot appear in a new network namespace: %pe\n",
				ERR_PTR(err));
	}
	return 0;
}

static void ib_net_destroyed(struct net *net)
{
	struct ib_net *entry = net_generic(net, ib_net_id);
	struct ib_device *device;
	unsigned long index = 0;

	if (net_eq(net, &init_net))
		return;
	while ((device = ib_get_listed_device(index, ULONG_MAX))) {
		if (net_eq(READ_ONCE(device->net), net))
			ib_move_device(device, &init_net);
		index = device->index + 1UL;
		ib_put_listed_device(device);
	}

	/* A device that is being unregistered is no longer listed. */
	guard(mutex)(&ib_netns_mutex);
	list_del(&entry->node);
	list_for_each_entry(device, &ib_netns_devices, netns_node) {
		ib_remove_replicas(device, net);
		if (net_eq(device->net, net))
			ib_set_device_net(device, &init_net);
	}
}

static struct pernet_operations ib_netns_ops = {
	.init = ib_net_created,
	.exit = ib_net_destroyed,
	.id = &ib_net_id,
	.size = sizeof(struct ib_net),
};

int ib_init_netns(void)
{
	return register_pernet_subsys(&ib_netns_ops);
}

void ib_exit_netns(void)
{
	unregister_pernet_subsys(&ib_netns_ops);
}
