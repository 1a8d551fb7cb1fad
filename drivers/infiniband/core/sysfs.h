/* SPDX-License-Identifier: GPL-2.0 */
/* /sys/class/infiniband */
#ifndef IB_CORE_SYSFS_H
#define IB_CORE_SYSFS_H

#include <rdma/ib_verbs.h>

extern const struct class ib_class;
extern const struct attribute_group ib_device_group;

int ib_add_port_dirs(struct ib_device *device);
void ib_remove_port_dirs(struct ib_device *device);

#endif
