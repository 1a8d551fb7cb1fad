// SPDX-License-Identifier: GPL-2.0
/* Protection domains */

#include <linux/slab.h>

#include "object.h"
#include "pd.h"

/* Not inlined, so that a function graph shows this step by name */
static noinline int ib_get_local_dma_key(struct ib_pd *pd)
{
	struct ib_mr *mr = pd->device->ops.get_dma_mr(pd, IB_ACCESS_LOCAL_WRITE);

	if (IS_ERR(mr))
		return PTR_ERR(mr);
	mr->device = pd->device;
	mr->pd = pd;
	pd->dma_mr = mr;
	pd->local_dma_lkey = mr->lkey;
	return 0;
}

/* A PD of a process has @udata and no @owner. */
struct ib_pd *ib_alloc_pd_common(struct ib_device *device, struct ib_udata *udata,
				 const char *owner)
{
	struct ib_pd *pd __free(kfree) = kzalloc(device->ops.size_ib_pd, GFP_KERNEL);
	int err;

	if (!pd)
		return ERR_PTR(-ENOMEM);
	pd->device = device;

	err = device->ops.alloc_pd(pd, udata);
	if (err)
		return ERR_PTR(err);
	err = udata ? 0 : ib_get_local_dma_key(pd);
	if (err) {
		device->ops.dealloc_pd(pd, NULL);
		return ERR_PTR(err);
	}
	ib_add_object(device, &pd->object, IB_OBJECT_PD, owner);
	if (pd->dma_mr)
		ib_add_object(device, &pd->dma_mr->object, IB_OBJECT_MR, owner);
	return_ptr(pd);
}

/**
 * __ib_alloc_pd() - create a protection domain, with a key for local access to all memory
 * @device: the adapter
 * @flags: must be 0; no PD opens all memory to the network
 * @owner: the name of the caller's module
 *
 * Return: the PD, or an ERR_PTR().
 */
struct ib_pd *__ib_alloc_pd(struct ib_device *device, unsigned int flags, const char *owner)
{
	return flags ? ERR_PTR(-EOPNOTSUPP) : ib_alloc_pd_common(device, NULL, owner);
}
EXPORT_SYMBOL_GPL(__ib_alloc_pd);

/**
 * ib_dealloc_pd_user() - destroy a protection domain
 * @pd: the PD
 * @udata: passed to the driver; NULL in the kernel
 *
 * Return: 0, or -EBUSY while a QP, an SRQ, an MR or an AH is in it.
 */
int ib_dealloc_pd_user(struct ib_pd *pd, struct ib_udata *udata)
{
	if (ib_warn_if_in_use(pd->device, "protection domain", &pd->usecnt))
		return -EBUSY;
	if (pd->dma_mr) {
		ib_remove_object(pd->device, &pd->dma_mr->object);
		pd->device->ops.dereg_mr(pd->dma_mr, NULL);
	}
	pd->device->ops.dealloc_pd(pd, udata);
	ib_remove_object(pd->device, &pd->object);
	kfree(pd);
	return 0;
}
EXPORT_SYMBOL_GPL(ib_dealloc_pd_user);
