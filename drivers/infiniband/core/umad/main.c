// SPDX-License-Identifier: GPL-2.0
/* Each port's umad node, and its issm node, whose holder is the subnet manager there */

#include <linux/module.h>
#include <linux/slab.h>

#include "file.h"
#include "umad.h"

static int ib_umad_set_is_sm(struct ib_chardev *issm, bool is_sm)
{
	struct ib_port_modify change = {
		.set_port_cap_mask = is_sm ? IB_PORT_SM : 0,
		.clr_port_cap_mask = is_sm ? 0 : IB_PORT_SM,
	};

	return ib_modify_port(issm->device, issm->port_num, 0, &change);
}

/* The node's list of files has one entry while a process holds it, and is empty otherwise. */
static int ib_umad_take_issm(struct ib_chardev *issm, struct list_head *entry)
{
	int err;

	guard(mutex)(&issm->mutex);
	err = ib_check_chardev_access(issm);
	if (err)
		return err;
	if (!list_empty(&issm->files))
		return -EAGAIN;
	err = ib_umad_set_is_sm(issm, true);
	if (!err)
		list_add(entry, &issm->files);
	return err;
}

static int ib_umad_issm_open(struct inode *inode, struct file *filp)
{
	struct list_head *entry __free(kfree) = kmalloc(sizeof(*entry), GFP_KERNEL);
	struct ib_chardev *issm = ib_chardev_of(inode);
	int err;

	if (!entry)
		return -ENOMEM;
	while ((err = ib_umad_take_issm(issm, entry)) == -EAGAIN && !(filp->f_flags & O_NONBLOCK))
		if (wait_event_interruptible(issm->wait,
					     list_empty(&issm->files) || !READ_ONCE(issm->device)))
			return -ERESTARTSYS;
	if (err)
		return err;
	filp->private_data = no_free_ptr(entry);
	return stream_open(inode, filp);
}

static int ib_umad_issm_release(struct inode *inode, struct file *filp)
{
	struct ib_chardev *issm = ib_chardev_of(inode);

	scoped_guard(mutex, &issm->mutex) {
		if (issm->device)
			ib_umad_set_is_sm(issm, false);
		list_del(filp->private_data);
	}
	kfree(filp->private_data);
	wake_up_all(&issm->wait);
	return 0;
}

static const struct file_operations issm_fops = {
	.owner = THIS_MODULE,
	.open = ib_umad_issm_open,
	.release = ib_umad_issm_release,
};

static ssize_t port_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%u\n", to_ib_chardev(dev)->port_num);
}
static DEVICE_ATTR_RO(port);

static struct attribute *port_attrs[] = {
	&dev_attr_port.attr,
	NULL,
};
ATTRIBUTE_GROUPS(port);

static ssize_t abi_version_show(const struct class *class, const struct class_attribute *attr,
				char *buf)
{
	return sysfs_emit(buf, "%d\n", IB_USER_MAD_ABI_VERSION);
}
static CLASS_ATTR_RO(abi_version);

static struct attribute *umad_class_attrs[] = {
	&class_attr_abi_version.attr,
	NULL,
};
ATTRIBUTE_GROUPS(umad_class);

static const struct class umad_class = {
	.name = "infiniband_mad",
	.class_groups = umad_class_groups,
	.devnode = ib_chardev_path,
};

static struct ib_chardev_kind umad_kind = {
	.name = "umad",
	.first = MKDEV(IB_MAJOR, 0),
	.class = &umad_class,
	.fops = &ib_umad_fops,
	.groups = port_groups,
};

/* libibumad finds a port's issm node by the number of its umad node. */
static struct ib_chardev_kind issm_kind = {
	.name = "issm",
	.first = MKDEV(IB_MAJOR, 64),
	.leader = &umad_kind,
	.class = &umad_class,
	.fops = &issm_fops,
	.groups = port_groups,
};

static void ib_umad_remove_one(struct ib_device *device, void *unused)
{
	ib_remove_chardevs(&issm_kind, device, NULL);
	ib_remove_chardevs(&umad_kind, device, ib_umad_disassociate_files);
}

static int ib_umad_add_one(struct ib_device *device)
{
	int err = 0;

	for (u32 port = 1; !err && port <= device->phys_port_cnt; port++)
		if (rdma_protocol_ib(device, port))
			err = ib_add_chardev(&umad_kind, device, port, IB_USER_MAD_ABI_VERSION) ?:
			      ib_add_chardev(&issm_kind, device, port, IB_USER_MAD_ABI_VERSION);
	if (err)
		ib_umad_remove_one(device, NULL);
	return err;
}

static struct ib_client umad_client = {
	.name = "umad",
	.add = ib_umad_add_one,
	.remove = ib_umad_remove_one,
};

static int __init ib_umad_init(void)
{
	int err = class_register(&umad_class);

	if (err)
		goto report;
	err = ib_register_chardev_kind(&umad_kind);
	if (err)
		goto unregister_class;
	err = ib_register_chardev_kind(&issm_kind);
	if (err)
		goto unregister_umad;
	return ib_register_client(&umad_client);

unregister_umad:
	ib_unregister_chardev_kind(&umad_kind);
unregister_class:
	class_unregister(&umad_class);
report:
	pr_err("cannot register its character devices: %pe\n", ERR_PTR(err));
	return err;
}
module_init(ib_umad_init);

static void __exit ib_umad_exit(void)
{
	ib_unregister_client(&umad_client);
	ib_unregister_chardev_kind(&issm_kind);
	ib_unregister_chardev_kind(&umad_kind);
	class_unregister(&umad_class);
}
module_exit(ib_umad_exit);

MODULE_ALIAS("rdma-client-umad");
MODULE_ALIAS("rdma-client-issm");
MODULE_IMPORT_NS("IB_CORE_INTERNAL");
MODULE_DESCRIPTION("ibstack MADs for user space");
MODULE_LICENSE("GPL");
MODULE_VERSION(IBSTACK_VERSION);
