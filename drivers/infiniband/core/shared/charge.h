/* SPDX-License-Identifier: GPL-2.0 */
/* Charging a process's context or object to its rdma cgroup */
#ifndef IB_CORE_SHARED_CHARGE_H
#define IB_CORE_SHARED_CHARGE_H

#include <rdma/ib_verbs.h>

struct ib_charge {
	struct rdma_cgroup *cgroup;
	struct ib_device *device;
	enum rdmacg_resource_type type;
};

/* Returns 0, -EAGAIN at the cgroup's limit, or -ENOMEM. */
static inline int ib_charge(struct ib_charge *charge, struct ib_device *device,
			    enum rdmacg_resource_type type)
{
	charge->device = device;
	charge->type = type;
#ifdef CONFIG_CGROUP_RDMA
	return rdmacg_try_charge(&charge->cgroup, &device->cgroup_device, type);
#else
	return 0;
#endif
}

static inline void ib_uncharge(struct ib_charge *charge)
{
#ifdef CONFIG_CGROUP_RDMA
	rdmacg_uncharge(charge->cgroup, &charge->device->cgroup_device, charge->type);
#endif
}

#endif
