// SPDX-License-Identifier: GPL-2.0
/*
 * The attributes of an interface. Unregistering holds the RTNL and waits for a write to
 * end, so a write that does not get the RTNL at once restarts its system call.
 */

#include <linux/rtnetlink.h>
#include <linux/sched/signal.h>
#include <net/rtnetlink.h>

#include "netdev.h"
#include "sysfs.h"

static struct ipoib_interface *ipoib_of(struct device *dev)
{
	return netdev_priv(to_net_dev(dev));
}

static ssize_t ipoib_store(struct device *dev, const char *text, size_t len,
			   int (*store)(struct ipoib_interface *iface, const char *text))
{
	int err = -ENODEV;

	if (!rtnl_trylock())
		return restart_syscall();
	if (to_net_dev(dev)->reg_state == NETREG_REGISTERED)
		err = store(ipoib_of(dev), text);
	rtnl_unlock();
	return err ?: len;
}

static ssize_t mode_show(struct device *dev, struct device_attribute *attr, char *page)
{
	return sysfs_emit(page, "%s\n",
			  READ_ONCE(ipoib_of(dev)->is_connected_mode) ? "connected" : "datagram");
}

static int ipoib_store_mode(struct ipoib_interface *iface, const char *text)
{
	bool is_connected = sysfs_streq(text, "connected");

	if (is_connected || sysfs_streq(text, "datagram"))
		return ipoib_set_mode(iface, is_connected);
	netdev_warn(iface->dev, "the mode is either datagram or connected\n");
	return -EINVAL;
}

static ssize_t mode_store(struct device *dev, struct device_attribute *attr, const char *text,
			  size_t len)
{
	return ipoib_store(dev, text, len, ipoib_store_mode);
}
static DEVICE_ATTR_RW(mode);

static ssize_t umcast_show(struct device *dev, struct device_attribute *attr, char *page)
{
	return sysfs_emit(page, "%d\n", READ_ONCE(ipoib_of(dev)->umcast));
}

static int ipoib_store_umcast(struct ipoib_interface *iface, const char *text)
{
	bool umcast;
	int err = kstrtobool(text, &umcast);

	if (!err)
		ipoib_set_umcast(iface, umcast);
	return err;
}

static ssize_t umcast_store(struct device *dev, struct device_attribute *attr, const char *text,
			    size_t len)
{
	return ipoib_store(dev, text, len, ipoib_store_umcast);
}
static DEVICE_ATTR_RW(umcast);

static ssize_t pkey_show(struct device *dev, struct device_attribute *attr, char *page)
{
	return sysfs_emit(page, "0x%04x\n", READ_ONCE(ipoib_of(dev)->port.pkey));
}
static DEVICE_ATTR_RO(pkey);

static ssize_t parent_show(struct device *dev, struct device_attribute *attr, char *page)
{
	return sysfs_emit(page, "%s\n", ipoib_of(dev)->parent->dev->name);
}
static DEVICE_ATTR_RO(parent);

static int ipoib_parse_pkey(struct ipoib_interface *parent, const char *text, u16 *pkey)
{
	if (kstrtou16(skip_spaces(text), 0, pkey) || !(*pkey & IB_PKEY_PARTITION)) {
		netdev_warn(parent->dev, "a P_Key is a number from 0x0001 to 0xffff, and not 0x8000\n");
		return -EINVAL;
	}
	*pkey |= IB_PKEY_FULL_MEMBER;
	return 0;
}

/* Children that rtnetlink made may share a P_Key, and are not found here. */
static struct ipoib_interface *ipoib_find_child(struct ipoib_interface *parent, u16 pkey)
{
	struct ipoib_interface *child;

	list_for_each_entry(child, &ipoib_interfaces, node)
		if (child->parent == parent && child->port.pkey == pkey && child->is_from_sysfs)
			return child;
	return NULL;
}

static int ipoib_create_child(struct ipoib_interface *parent, const char *text)
{
	const struct rtnl_link_ops *kind = parent->dev->rtnl_link_ops;
	struct net_device *dev;
	char name[IFNAMSIZ];
	u16 pkey;
	int err = ipoib_parse_pkey(parent, text, &pkey);

	if (err)
		return err;
	if (pkey == READ_ONCE(parent->port.pkey) || ipoib_find_child(parent, pkey))
		return -ENOTUNIQ;
	snprintf(name, sizeof(name), "%.10s.%04x", parent->dev->name, pkey);
	dev = alloc_netdev(kind->priv_size, name, NET_NAME_UNKNOWN, kind->setup);
	if (!dev)
		return -ENOMEM;

	dev->rtnl_link_ops = kind;
	dev_net_set(dev, dev_net(parent->dev));
	ipoib_of(&dev->dev)->is_from_sysfs = true;
	err = ipoib_register_child(dev, parent, pkey, NULL);
	if (err)
		free_netdev(dev);
	return err;
}

static ssize_t create_child_store(struct device *dev, struct device_attribute *attr,
				  const char *text, size_t len)
{
	return ipoib_store(dev, text, len, ipoib_create_child);
}
static DEVICE_ATTR_WO(create_child);

static int ipoib_delete_child(struct ipoib_interface *parent, const char *text)
{
	struct ipoib_interface *child;
	u16 pkey;
	int err = ipoib_parse_pkey(parent, text, &pkey);

	if (err)
		return err;
	child = ipoib_find_child(parent, pkey);
	if (!child)
		return -ENODEV;
	unregister_netdevice(child->dev);
	return 0;
}

static ssize_t delete_child_store(struct device *dev, struct device_attribute *attr,
				  const char *text, size_t len)
{
	return ipoib_store(dev, text, len, ipoib_delete_child);
}

/* It removes another device's attributes, which share its lock class. */
static DEVICE_ATTR_IGNORE_LOCKDEP(delete_child, 0200, NULL, delete_child_store);

static struct attribute *ipoib_attributes[] = {
	&dev_attr_mode.attr,
	&dev_attr_umcast.attr,
	&dev_attr_pkey.attr,
	&dev_attr_parent.attr,
	&dev_attr_create_child.attr,
	&dev_attr_delete_child.attr,
	NULL,
};

static umode_t ipoib_attribute_mode(struct kobject *kobj, struct attribute *attr, int index)
{
	bool is_child = ipoib_of(kobj_to_dev(kobj))->parent;

	if (attr == &dev_attr_parent.attr)
		return is_child ? attr->mode : 0;
	if (attr == &dev_attr_create_child.attr || attr == &dev_attr_delete_child.attr)
		return is_child ? 0 : attr->mode;
	return attr->mode;
}

const struct attribute_group ipoib_attribute_group = {
	.attrs = ipoib_attributes,
	.is_visible = ipoib_attribute_mode,
};
