/* SPDX-License-Identifier: GPL-2.0 */
/* /sys/class/infiniband */
#ifndef IB_CORE_SYSFS_H
#define IB_CORE_SYSFS_H

#include <rdma/ib_verbs.h>

/* An entry of the class is seen in one network namespace, so the others get a replica each. */
struct ib_replica {
	struct device dev;
	struct net *net;
	struct ib_port_dirs *port_dirs;
	struct list_head node;
};

extern const struct class ib_class;
extern const struct attribute_group ib_device_group;

struct ib_port_dirs *ib_create_port_dirs(struct ib_device *device, struct device *dev);
void ib_destroy_port_dirs(struct ib_port_dirs *dirs);
int ib_add_port_dirs(struct ib_device *device);
void ib_remove_port_dirs(struct ib_device *device);

#endif
