// SPDX-License-Identifier: GPL-2.0
/* Registering a device runs a table of steps. A failure or unregistering undoes them in reverse. */

#include <linux/idr.h>
#include <linux/slab.h>
#include <net/net_namespace.h>

#include "cgroup.h"
#include "client.h"
#include "debugfs.h"
#include "directory.h"
#include "event.h"
#include "log.h"
#include "mad/port.h"
#include "netns.h"
#include "object.h"
#include "port.h"
#include "sa/agent.h"
#include "sysfs.h"

static DEFINE_IDA(ib_device_numbers);

static void ib_release_device(struct device *dev)
{
	struct ib_device *device = container_of(dev, struct ib_device, dev);

	xa_destroy(&device->attachments);
	kfree(device);
}

/* Drivers call this through ib_alloc_device(). */
struct ib_device *_ib_alloc_device(size_t size)
{
	struct ib_device *device = kzalloc(size, GFP_KERNEL);

	if (!device)
		return NULL;
	device_initialize(&device->dev);
	device->dev.class = &ib_class;
	device->dev.release = ib_release_device;
	dev_set_drvdata(&device->dev, device);
	device->net = &init_net;
	INIT_LIST_HEAD(&device->chardevs);
	ib_init_attachments(device);
	ib_init_events(device);
	ib_init_objects(device);
	return device;
}
EXPORT_SYMBOL_GPL(_ib_alloc_device);

/**
 * ib_dealloc_device() - free a device and the driver's structure around it
 * @device: one that is not registered
 */
void ib_dealloc_device(struct ib_device *device)
{
	put_device(&device->dev);
}
EXPORT_SYMBOL_GPL(ib_dealloc_device);

/**
 * ib_set_device_ops() - add to a device's operations
 * @device: one that is not registered yet
 * @ops: members that are not set leave the device's as they are
 */
void ib_set_device_ops(struct ib_device *device, const struct ib_device_ops *ops)
{
	const unsigned long *from = (const unsigned long *)ops;
	unsigned long *to = (unsigned long *)&device->ops;

	/* Each member, with its padding, is exactly one word. */
	for (size_t i = 0; i < sizeof(*ops) / sizeof(*from); i++)
		to[i] = from[i] ?: to[i];
}
EXPORT_SYMBOL_GPL(ib_set_device_ops);

static int ib_check_device_ops(struct ib_device *device)
{
	const struct ib_device_ops *ops = &device->ops;
	bool describes = ops->query_device && ops->query_port && ops->get_port_immutable &&
			 ops->query_gid && ops->query_pkey && ops->process_mad;
	bool protects = ops->alloc_pd && ops->dealloc_pd && ops->get_dma_mr && ops->dereg_mr;
	bool queues = ops->create_cq && ops->destroy_cq && ops->poll_cq && ops->req_notify_cq &&
		      ops->create_qp && ops->modify_qp && ops->destroy_qp && ops->post_send &&
		      ops->post_recv && ops->create_ah && ops->destroy_ah;

	return describes && protects && queues && device->phys_port_cnt ? 0 : -EINVAL;
}

static int ib_query_device_attrs(struct ib_device *device)
{
	return device->ops.query_device(device, &device->attrs, NULL);
}

/* The uevent is suppressed until all the device's files exist, since udev reads them. */
static int ib_add_to_sysfs(struct ib_device *device)
{
	device->groups[0] = &ib_device_group;
	device->groups[1] = device->ops.device_group;
	device->dev.groups = device->groups;
	dev_set_uevent_suppress(&device->dev, true);
	return device_add(&device->dev);
}

static void ib_remove_from_sysfs(struct ib_device *device)
{
	device_del(&device->dev);
}

/* A step that fails has undone its own part. */
static const struct ib_step {
	const char *name;
	int (*up)(struct ib_device *device);
	void (*down)(struct ib_device *device);
} ib_steps[] = {
	{ "checking the driver's operations",	ib_check_device_ops },
	{ "reading the limits",			ib_query_device_attrs },
	{ "reading the ports",			ib_create_ports,	ib_destroy_ports },
	{ "accepting events",			ib_open_events,		ib_close_events },
	{ "opening QP0 and QP1",		ib_open_mad_ports,	ib_close_mad_ports },
	{ "opening the SA client",		ib_open_sa_ports,	ib_close_sa_ports },
	{ "adding the device to sysfs",		ib_add_to_sysfs,	ib_remove_from_sysfs },
	{ "adding the ports to sysfs",		ib_add_port_dirs,	ib_remove_port_dirs },
	{ "adding the device to debugfs",	ib_add_to_debugfs,	ib_remove_from_debugfs },
	{ "adding the device to cgroups",	ib_add_to_cgroups,	ib_remove_from_cgroups },
	{ "sharing it with namespaces",		ib_add_to_namespaces,	ib_remove_from_namespaces },
	{ "listing the device for netlink",	ib_list_device,		ib_unlist_device },
	{ "attaching the clients",		ib_attach_clients,	ib_detach_clients },
};

static void ib_undo_registration(struct ib_device *device, unsigned int steps_done)
{
	while (steps_done--)
		if (ib_steps[steps_done].down)
			ib_steps[steps_done].down(device);
	ida_free(&ib_device_numbers, device->dev.id);
}

/* An administrator may have given a name of the same pattern to another device. */
static int ib_name_device(struct ib_device *device, const char *name)
{
	const char *pattern = strstr(name, "%d");
	struct device *dev = &device->dev;
	int number = -1, err;

	do {
		number = ida_alloc_min(&ib_device_numbers, number + 1, GFP_KERNEL);
		if (number < 0)
			return number;
		dev->id = number;
		if (pattern)
			err = dev_set_name(dev, "%.*s%d", (int)(pattern - name), name, number);
		else
			err = dev_set_name(dev, "%s", name);
		if (!err && !(pattern && ib_name_is_taken(dev_name(dev))))
			return 0;
		ida_free(&ib_device_numbers, number);
	} while (!err);
	return err;
}

/**
 * ib_register_device() - put an adapter into service, and offer it to every client
 * @device: from ib_alloc_device(), with its operations and identity set
 * @name: its name; a final "%d" stands for the lowest free number
 * @dma_device: what buffers are mapped for
 *
 * Return: 0, even if clients fail to attach; or an error, with nothing left behind.
 */
int ib_register_device(struct ib_device *device, const char *name, struct device *dma_device)
{
	int err = ib_name_device(device, name);

	if (err) {
		dev_err(dma_device, "registration failed while naming the device: %pe\n",
			ERR_PTR(err));
		return err;
	}
	device->dma_device = dma_device;

	for (unsigned int i = 0; i < ARRAY_SIZE(ib_steps); i++) {
		err = ib_steps[i].up(device);
		if (err) {
			ib_err(device, "registration failed while %s: %pe\n", ib_steps[i].name,
			       ERR_PTR(err));
			ib_undo_registration(device, i);
			return err;
		}
	}

	dev_set_uevent_suppress(&device->dev, false);
	kobject_uevent(&device->dev.kobj, KOBJ_ADD);
	return 0;
}
EXPORT_SYMBOL_GPL(ib_register_device);

/**
 * ib_unregister_device() - take an adapter out of service
 * @device: left alone if it is not registered
 *
 * On return every client has detached, and the core makes no more calls to the driver.
 * The adapter may be dead, whether or not the driver has said so.
 */
void ib_unregister_device(struct ib_device *device)
{
	if (device_is_registered(&device->dev))
		ib_undo_registration(device, ARRAY_SIZE(ib_steps));
}
EXPORT_SYMBOL_GPL(ib_unregister_device);
