// SPDX-License-Identifier: GPL-2.0
/*
 * Each adapter's uverbs node, and opening and closing it. Removing the adapter destroys
 * the objects of all open files, and does not wait for them to be closed.
 */

#include <linux/mm.h>
#include <linux/module.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "command.h"
#include "context.h"
#include "ioctl.h"
#include "partition.h"

static void ib_uverbs_disassociate_files(struct ib_chardev *chardev)
{
	struct uverbs_file *file;

	list_for_each_entry(file, &chardev->files, node)
		ib_uverbs_destroy_context(file, true);
}

static int ib_uverbs_open(struct inode *inode, struct file *filp)
{
	struct uverbs_file *file __free(kfree) = kzalloc(sizeof(*file), GFP_KERNEL_ACCOUNT);
	struct ib_chardev *chardev = ib_chardev_of(inode);
	int err;

	if (!file)
		return -ENOMEM;
	file->chardev = chardev;
	file->mapping = filp->f_mapping;
	mutex_init(&file->mutex);
	mutex_init(&file->map_mutex);
	xa_init_flags(&file->objects, XA_FLAGS_ALLOC | XA_FLAGS_ACCOUNT);

	guard(mutex)(&chardev->mutex);
	err = ib_check_chardev_access(chardev);
	if (err)
		return err;
	file->device = chardev->device;
	list_add_tail(&file->node, &chardev->files);
	filp->private_data = no_free_ptr(file);
	return stream_open(inode, filp);
}

/* Each mapping holds a reference to the file, so none is left. */
static int ib_uverbs_release(struct inode *inode, struct file *filp)
{
	struct uverbs_file *file = filp->private_data;

	ib_uverbs_destroy_context(file, false);
	ib_uverbs_free_watch(file);
	scoped_guard(mutex, &file->chardev->mutex)
		list_del(&file->node);
	if (file->mapper)
		mmdrop(file->mapper);
	if (file->dummy_page)
		__free_page(file->dummy_page);
	xa_destroy(&file->objects);
	kfree(file);
	return 0;
}

static const struct file_operations uverbs_fops = {
	.owner = THIS_MODULE,
	.open = ib_uverbs_open,
	.release = ib_uverbs_release,
	.write = ib_uverbs_write,
	.unlocked_ioctl = ib_uverbs_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.mmap = ib_uverbs_mmap,
};

static ssize_t driver_abi_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%u\n", to_ib_chardev(dev)->abi);
}

static struct device_attribute driver_abi = __ATTR(abi_version, 0444, driver_abi_show, NULL);

static struct attribute *node_attrs[] = {
	&driver_abi.attr,
	NULL,
};
ATTRIBUTE_GROUPS(node);

static ssize_t abi_version_show(const struct class *class, const struct class_attribute *attr,
				char *buf)
{
	return sysfs_emit(buf, "%d\n", IB_USER_VERBS_ABI_VERSION);
}
static CLASS_ATTR_RO(abi_version);

static struct attribute *uverbs_class_attrs[] = {
	&class_attr_abi_version.attr,
	NULL,
};
ATTRIBUTE_GROUPS(uverbs_class);

static const struct class uverbs_class = {
	.name = "infiniband_verbs",
	.class_groups = uverbs_class_groups,
	.devnode = ib_chardev_path,
};

static struct ib_chardev_kind uverbs_kind = {
	.name = "uverbs",
	.first = MKDEV(IB_MAJOR, 192),
	.class = &uverbs_class,
	.fops = &uverbs_fops,
	.groups = node_groups,
	.mode = 0666,
};

static int ib_uverbs_add_one(struct ib_device *device)
{
	if (!device->ops.alloc_ucontext)
		return -EOPNOTSUPP;
	return ib_add_chardev(&uverbs_kind, device, 0, device->ops.uverbs_abi_ver);
}

static void ib_uverbs_remove_one(struct ib_device *device, void *unused)
{
	ib_remove_chardevs(&uverbs_kind, device, ib_uverbs_disassociate_files);
}

static struct ib_client uverbs_client = {
	.name = "uverbs",
	.add = ib_uverbs_add_one,
	.remove = ib_uverbs_remove_one,
};

static int __init ib_uverbs_init(void)
{
	int err = class_register(&uverbs_class);

	if (err)
		goto report;
	err = ib_register_chardev_kind(&uverbs_kind);
	if (err)
		goto unregister_class;
	return ib_register_client(&uverbs_client);

unregister_class:
	class_unregister(&uverbs_class);
report:
	pr_err("cannot register its character devices: %pe\n", ERR_PTR(err));
	return err;
}
module_init(ib_uverbs_init);

static void __exit ib_uverbs_exit(void)
{
	ib_unregister_client(&uverbs_client);
	ib_unregister_chardev_kind(&uverbs_kind);
	class_unregister(&uverbs_class);
}
module_exit(ib_uverbs_exit);

MODULE_ALIAS("rdma-client-uverbs");
MODULE_IMPORT_NS("IB_CORE_INTERNAL");
MODULE_DESCRIPTION("ibstack verbs for user space");
MODULE_LICENSE("GPL");
MODULE_VERSION(IBSTACK_VERSION);
