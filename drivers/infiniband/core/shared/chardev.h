/* SPDX-License-Identifier: GPL-2.0 */
/* The nodes in /dev/infiniband, for ib_umad and ib_uverbs */
#ifndef IB_CORE_SHARED_CHARDEV_H
#define IB_CORE_SHARED_CHARDEV_H

#include <linux/cdev.h>
#include <linux/nsproxy.h>
#include <rdma/ib_verbs.h>

/* As many as libibumad looks for */
#define IB_CHARDEVS_PER_KIND	64
/* Registered in the kernel's devices.txt, and named by container rules */
#define IB_MAJOR		231

struct ib_chardev_kind {
	const char *name;
	const struct class *class;
	const struct file_operations *fops;
	const struct attribute_group **groups;
	umode_t mode;			/* 0 leaves the node to root */
	/* If set, a node gets the number of the port's node of that kind, which must outlive it. */
	const struct ib_chardev_kind *leader;
	dev_t first;
	struct ida numbers;
	struct lock_class_key lock_class;
};

/* A node. An open file holds a reference to it, but none to the adapter. */
struct ib_chardev {
	struct device dev;
	struct cdev cdev;
	struct ib_chardev_kind *kind;
	u32 port_num;			/* 0 if it stands for the whole adapter */
	u32 abi;
	struct list_head node;		/* under ib_directory_rwsem */

	struct mutex mutex;		/* protects the members below */
	struct ib_device *device;	/* NULL once the adapter is being removed */
	struct list_head files;
	wait_queue_head_t wait;
};

#define to_ib_chardev(ptr)	container_of(ptr, struct ib_chardev, dev)

static inline struct ib_chardev *ib_chardev_of(struct inode *inode)
{
	return container_of(inode->i_cdev, struct ib_chardev, cdev);
}

/* For open(), under the node's mutex. A node can be reached from any network namespace. */
static inline int ib_check_chardev_access(const struct ib_chardev *chardev)
{
	if (!chardev->device)
		return -ENXIO;
	return rdma_dev_access_netns(chardev->device, current->nsproxy->net_ns) ? 0 : -EPERM;
}

char *ib_chardev_path(const struct device *dev, umode_t *mode);
int ib_register_chardev_kind(struct ib_chardev_kind *kind);
void ib_unregister_chardev_kind(struct ib_chardev_kind *kind);
int ib_add_chardev(struct ib_chardev_kind *kind, struct ib_device *device, u32 port_num, u32 abi);
void ib_remove_chardevs(struct ib_chardev_kind *kind, struct ib_device *device,
			void (*disassociate)(struct ib_chardev *chardev));
struct ib_chardev *ib_find_chardev(struct ib_device *device, const char *kind, u32 port_num);

#endif
