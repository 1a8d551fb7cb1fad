// SPDX-License-Identifier: GPL-2.0
/* A device as the rdma cgroup controller knows it */

#include "cgroup.h"

/* The controller reads the name without a lock, so it gets a copy that is never freed. */
void ib_rename_in_cgroups(struct ib_device *device)
{
#ifdef CONFIG_CGROUP_RDMA
	strscpy(device->cgroup_name, dev_name(&device->dev));
#endif
}

int ib_add_to_cgroups(struct ib_device *device)
{
#ifdef CONFIG_CGROUP_RDMA
	ib_rename_in_cgroups(device);
	device->cgroup_device.name = device->cgroup_name;
	rdmacg_register_device(&device->cgroup_device);
#endif
	return 0;
}

/* The clients have gone, and with them all that was charged. */
void ib_remove_from_cgroups(struct ib_device *device)
{
#ifdef CONFIG_CGROUP_RDMA
	rdmacg_unregister_device(&device->cgroup_device);
#endif
}
