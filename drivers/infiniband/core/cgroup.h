/* SPDX-License-Identifier: GPL-2.0 */
/* A device as the rdma cgroup controller knows it */
#ifndef IB_CORE_CGROUP_H
#define IB_CORE_CGROUP_H

#include <rdma/ib_verbs.h>

int ib_add_to_cgroups(struct ib_device *device);
void ib_remove_from_cgroups(struct ib_device *device);
void ib_rename_in_cgroups(struct ib_device *device);

#endif
