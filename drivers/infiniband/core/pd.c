// SPDX-License-Identifier: GPL-2.0
/* Protection domains, and the regions and shared receive queues in them */

#include <linux/slab.h>

#include "core.h"
#include "user/verbs.h"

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

static struct ib_pd *make_pd(struct ib_device *device, struct ib_udata *udata, const char *owner)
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
 * __ib_alloc_pd() - make a protection domain, with a key for local access to all memory
 * @device: the adapter
 * @flags: must be 0; no domain opens all memory to the network
 * @owner: the caller's module, which the macro supplies
 *
 * Return: the domain, or an ERR_PTR().
 */
struct ib_pd *__ib_alloc_pd(struct ib_device *device, unsigned int flags, const char *owner)
{
	return flags ? ERR_PTR(-EOPNOTSUPP) : make_pd(device, NULL, owner);
}
EXPORT_SYMBOL_GPL(__ib_alloc_pd);

struct ib_pd *ib_alloc_pd_user(struct ib_device *device, struct ib_udata *udata)
{
	return make_pd(device, udata, NULL);
}
EXPORT_SYMBOL_NS_GPL(ib_alloc_pd_user, IB_CORE_INTERNAL);

/**
 * ib_dealloc_pd() - destroy a protection domain
 * @pd: the domain
 *
 * Return: 0, or -EBUSY while a queue, a region or an address handle is in it.
 */
int ib_dealloc_pd(struct ib_pd *pd)
{
	if (ib_in_use(pd->device, "protection domain", &pd->usecnt))
		return -EBUSY;
	if (pd->dma_mr) {
		ib_remove_object(pd->device, &pd->dma_mr->object);
		pd->device->ops.dereg_mr(pd->dma_mr, NULL);
	}
	pd->device->ops.dealloc_pd(pd, NULL);
	ib_remove_object(pd->device, &pd->object);
	kfree(pd);
	return 0;
}
EXPORT_SYMBOL_GPL(ib_dealloc_pd);

struct ib_mr *ib_reg_mr_user(struct ib_pd *pd, u64 start, u64 length, u64 iova, int access,
			     struct ib_udata *udata)
{
	struct ib_mr *mr = pd->device->ops.reg_user_mr(pd, start, length, iova, access, udata);

	if (IS_ERR(mr))
		return mr;
	mr->device = pd->device;
	mr->pd = pd;
	mr->length = length;
	atomic_inc(&pd->usecnt);
	ib_add_object(pd->device, &mr->object, IB_OBJECT_MR, NULL);
	return mr;
}
EXPORT_SYMBOL_NS_GPL(ib_reg_mr_user, IB_CORE_INTERNAL);

void ib_dereg_mr_user(struct ib_mr *mr)
{
	struct ib_pd *pd = mr->pd;

	ib_remove_object(pd->device, &mr->object);
	pd->device->ops.dereg_mr(mr, NULL);
	atomic_dec(&pd->usecnt);
}
EXPORT_SYMBOL_NS_GPL(ib_dereg_mr_user, IB_CORE_INTERNAL);

static struct ib_srq *make_srq(struct ib_pd *pd, struct ib_srq_init_attr *attr,
			       struct ib_udata *udata, const char *owner)
{
	const struct ib_device_ops *ops = &pd->device->ops;
	struct ib_srq *srq __free(kfree) = NULL;
	int err;

	if (!ops->create_srq)
		return ERR_PTR(-EOPNOTSUPP);
	srq = kzalloc(ops->size_ib_srq, GFP_KERNEL);
	if (!srq)
		return ERR_PTR(-ENOMEM);

	*srq = (struct ib_srq){
		.device = pd->device,
		.pd = pd,
		.event_handler = attr->event_handler,
		.srq_context = attr->srq_context,
	};
	err = ops->create_srq(srq, attr, udata);
	if (err)
		return ERR_PTR(err);
	atomic_inc(&pd->usecnt);
	ib_add_object(pd->device, &srq->object, IB_OBJECT_SRQ, owner);
	return_ptr(srq);
}

/**
 * __ib_create_srq() - make a shared receive queue
 * @pd: the domain of its buffers
 * @attr: its size; on return, the size granted
 * @owner: the caller's module, which the macro supplies
 *
 * Return: the queue, or an ERR_PTR(), which is -EOPNOTSUPP if the adapter has none.
 */
struct ib_srq *__ib_create_srq(struct ib_pd *pd, struct ib_srq_init_attr *attr, const char *owner)
{
	return make_srq(pd, attr, NULL, owner);
}
EXPORT_SYMBOL_GPL(__ib_create_srq);

struct ib_srq *ib_create_srq_user(struct ib_pd *pd, struct ib_srq_init_attr *attr,
				  struct ib_udata *udata)
{
	return make_srq(pd, attr, udata, NULL);
}
EXPORT_SYMBOL_NS_GPL(ib_create_srq_user, IB_CORE_INTERNAL);

/**
 * ib_destroy_srq() - destroy a shared receive queue
 * @srq: the queue; buffers still posted to it get no completion
 *
 * Return: 0, or -EBUSY while a queue pair uses it.
 */
int ib_destroy_srq(struct ib_srq *srq)
{
	if (ib_in_use(srq->device, "shared receive queue", &srq->usecnt))
		return -EBUSY;
	srq->device->ops.destroy_srq(srq, NULL);
	ib_remove_object(srq->device, &srq->object);
	atomic_dec(&srq->pd->usecnt);
	kfree(srq);
	return 0;
}
EXPORT_SYMBOL_GPL(ib_destroy_srq);
