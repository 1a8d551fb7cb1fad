// SPDX-License-Identifier: GPL-2.0
/*
 * The devices that user space can find, by index and by name. All adapters share
 * the lock, so a request that may wait for firmware holds a reference instead.
 */

#include "cgroup.h"
#include "debugfs.h"
#include "directory.h"
#include "shared/security.h"
#include "sysfs.h"

DECLARE_RWSEM(ib_directory_rwsem);
static DEFINE_XARRAY_ALLOC(ib_directory);

/* Indices are allocated cyclically, so that a stale one does not name a new device. */
int ib_list_device(struct ib_device *device)
{
	static u32 next_index;

	refcount_set(&device->refcount, 1);
	init_completion(&device->released);
	guard(rwsem_write)(&ib_directory_rwsem);
	return min(xa_alloc_cyclic(&ib_directory, &device->index, device, xa_limit_31b, &next_index,
				   GFP_KERNEL), 0);
}

void ib_unlist_device(struct ib_device *device)
{
	scoped_guard(rwsem_write, &ib_directory_rwsem)
		xa_erase(&ib_directory, device->index);
	ib_put_listed_device(device);
	wait_for_completion(&device->released);
}

/*
 * Returns the first device with an index in the range, or NULL. Unregistering it waits
 * for ib_put_listed_device().
 */
struct ib_device *ib_get_listed_device(unsigned long first, unsigned long last)
{
	struct ib_device *device;

	guard(rwsem_read)(&ib_directory_rwsem);
	device = xa_find(&ib_directory, &first, last, XA_PRESENT);
	if (device)
		refcount_inc(&device->refcount);
	return device;
}

void ib_put_listed_device(struct ib_device *device)
{
	if (refcount_dec_and_test(&device->refcount))
		complete(&device->released);
}

/* A policy names the adapter, and the name can change. */
int ib_check_smi_access(void *security, struct ib_device *device, u32 port_num)
{
	if (!IS_ENABLED(CONFIG_SECURITY_INFINIBAND))
		return 0;
	guard(rwsem_read)(&ib_directory_rwsem);
	return security_ib_endport_manage_subnet(security, dev_name(&device->dev), port_num);
}
EXPORT_SYMBOL_NS_GPL(ib_check_smi_access, "IB_CORE_INTERNAL");

static bool ib_name_is_taken_locked(const char *name)
{
	struct device *holder = class_find_device_by_name(&ib_class, name);

	put_device(holder);
	return holder;
}

bool ib_name_is_taken(const char *name)
{
	guard(rwsem_read)(&ib_directory_rwsem);
	return ib_name_is_taken_locked(name);
}

int ib_set_device_name(struct ib_device *device, const char *name)
{
	int err;

	guard(rwsem_write)(&ib_directory_rwsem);
	if (!*name || strchr(name, '/') || !strcmp(name, ".") || !strcmp(name, ".."))
		return -EINVAL;
	if (!strcmp(name, dev_name(&device->dev)))
		return 0;
	if (ib_name_is_taken_locked(name))
		return -EEXIST;

	err = device_rename(&device->dev, name);
	if (err)
		return err;
	ib_rename_in_debugfs(device);
	ib_rename_in_cgroups(device);
	return 0;
}
