// SPDX-License-Identifier: GPL-2.0
/* Creating and removing the character devices of an adapter */

#include <linux/slab.h>

#include "directory.h"
#include "log.h"
#include "shared/chardev.h"

static ssize_t ibdev_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	guard(rwsem_read)(&ib_directory_rwsem);
	return sysfs_emit(buf, "%s\n", dev_name(&to_ib_chardev(dev)->device->dev));
}
static DEVICE_ATTR_RO(ibdev);

static struct attribute *chardev_attrs[] = {
	&dev_attr_ibdev.attr,
	NULL,
};
ATTRIBUTE_GROUPS(chardev);

static void ib_release_chardev(struct device *dev)
{
	kfree(to_ib_chardev(dev));
}

static const struct device_type chardev_type = {
	.groups = chardev_groups,
	.release = ib_release_chardev,
};

/* A class's devnode(). It must not fail: on NULL, devtmpfs puts the node directly in /dev. */
char *ib_chardev_path(const struct device *dev, umode_t *mode)
{
	if (mode)
		*mode = container_of_const(dev, struct ib_chardev, dev)->kind->mode;
	return kasprintf(GFP_KERNEL | __GFP_NOFAIL, "infiniband/%s", dev_name(dev));
}
EXPORT_SYMBOL_NS_GPL(ib_chardev_path, "IB_CORE_INTERNAL");

int ib_register_chardev_kind(struct ib_chardev_kind *kind)
{
	ida_init(&kind->numbers);
	return register_chrdev_region(kind->first, IB_CHARDEVS_PER_KIND, kind->class->name);
}
EXPORT_SYMBOL_NS_GPL(ib_register_chardev_kind, "IB_CORE_INTERNAL");

void ib_unregister_chardev_kind(struct ib_chardev_kind *kind)
{
	unregister_chrdev_region(kind->first, IB_CHARDEVS_PER_KIND);
}
EXPORT_SYMBOL_NS_GPL(ib_unregister_chardev_kind, "IB_CORE_INTERNAL");

static int ib_alloc_chardev_minor(struct ib_chardev *chardev)
{
	struct ib_chardev_kind *kind = chardev->kind;
	struct ib_chardev *leader;
	int number;

	if (!kind->leader)
		return ida_alloc_max(&kind->numbers, IB_CHARDEVS_PER_KIND - 1, GFP_KERNEL);

	guard(rwsem_read)(&ib_directory_rwsem);
	leader = ib_find_chardev(chardev->device, kind->leader->name, chardev->port_num);
	if (!leader)
		return -ENODEV;
	number = leader->dev.devt - kind->leader->first;
	return ida_alloc_range(&kind->numbers, number, number, GFP_KERNEL);
}

static int ib_publish_chardev(struct ib_chardev *chardev)
{
	struct ib_chardev_kind *kind = chardev->kind;
	int number = ib_alloc_chardev_minor(chardev);
	int err;

	if (number < 0)
		return number;
	chardev->dev.devt = kind->first + number;
	err = dev_set_name(&chardev->dev, "%s%d", kind->name, number) ?:
	      cdev_device_add(&chardev->cdev, &chardev->dev);
	if (err)
		ida_free(&kind->numbers, number);
	return err;
}

int ib_add_chardev(struct ib_chardev_kind *kind, struct ib_device *device, u32 port_num, u32 abi)
{
	struct ib_chardev *chardev = kzalloc(sizeof(*chardev), GFP_KERNEL);
	int err = -ENOMEM;

	if (!chardev)
		goto report;
	chardev->kind = kind;
	chardev->device = device;
	chardev->port_num = port_num;
	chardev->abi = abi;
	mutex_init(&chardev->mutex);
	/* Each kind has a lock order of its own. */
	lockdep_set_class_and_name(&chardev->mutex, &kind->lock_class, kind->name);
	INIT_LIST_HEAD(&chardev->files);
	init_waitqueue_head(&chardev->wait);

	device_initialize(&chardev->dev);
	chardev->dev.class = kind->class;
	chardev->dev.type = &chardev_type;
	chardev->dev.groups = kind->groups;
	chardev->dev.parent = device->dev.parent;
	cdev_init(&chardev->cdev, kind->fops);
	chardev->cdev.owner = kind->fops->owner;

	err = ib_publish_chardev(chardev);
	if (err) {
		put_device(&chardev->dev);
		goto report;
	}
	scoped_guard(rwsem_write, &ib_directory_rwsem)
		list_add_tail(&chardev->node, &device->chardevs);
	return 0;

report:
	ib_err(device, "cannot add its %s device: %pe\n", kind->name, ERR_PTR(err));
	return err;
}
EXPORT_SYMBOL_NS_GPL(ib_add_chardev, "IB_CORE_INTERNAL");

/* With a @port_num of 0, any port will do. */
struct ib_chardev *ib_find_chardev(struct ib_device *device, const char *kind, u32 port_num)
{
	struct ib_chardev *chardev;

	lockdep_assert_held(&ib_directory_rwsem);
	list_for_each_entry(chardev, &device->chardevs, node)
		if (!strcmp(chardev->kind->name, kind) &&
		    (!port_num || port_num == chardev->port_num))
			return chardev;
	return NULL;
}

static struct ib_chardev *ib_unlist_chardev(struct ib_chardev_kind *kind, struct ib_device *device)
{
	struct ib_chardev *chardev;

	guard(rwsem_write)(&ib_directory_rwsem);
	chardev = ib_find_chardev(device, kind->name, 0);
	if (chardev)
		list_del(&chardev->node);
	return chardev;
}

/*
 * @disassociate, unless NULL, runs under the node's mutex and detaches its open files
 * from the adapter.
 */
void ib_remove_chardevs(struct ib_chardev_kind *kind, struct ib_device *device,
			void (*disassociate)(struct ib_chardev *chardev))
{
	struct ib_chardev *chardev;

	while ((chardev = ib_unlist_chardev(kind, device))) {
		cdev_device_del(&chardev->cdev, &chardev->dev);
		scoped_guard(mutex, &chardev->mutex) {
			if (disassociate)
				disassociate(chardev);
			WRITE_ONCE(chardev->device, NULL);
		}
		wake_up_all(&chardev->wait);
		ida_free(&kind->numbers, chardev->dev.devt - kind->first);
		put_device(&chardev->dev);
	}
}
EXPORT_SYMBOL_NS_GPL(ib_remove_chardevs, "IB_CORE_INTERNAL");
