// SPDX-License-Identifier: GPL-2.0
/* Shared receive queues */

#include <linux/slab.h>

#include "object.h"
#include "srq.h"

/* An SRQ of a process has @udata and no @owner. */
struct ib_srq *ib_create_srq_common(struct ib_pd *pd, struct ib_srq_init_attr *attr,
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
 * __ib_create_srq() - create a shared receive queue
 * @pd: the PD of its buffers
 * @attr: its size; on return, the size granted
 * @owner: the name of the caller's module
 *
 * Return: the queue, or an ERR_PTR(), which is -EOPNOTSUPP if the adapter has none.
 */
struct ib_srq *__ib_create_srq(struct ib_pd *pd, struct ib_srq_init_attr *attr, const char *owner)
{
	return ib_create_srq_common(pd, attr, NULL, owner);
}
EXPORT_SYMBOL_GPL(__ib_create_srq);

/**
 * ib_destroy_srq_user() - destroy a shared receive queue
 * @srq: the queue; buffers still posted to it get no completion
 * @udata: passed to the driver; NULL in the kernel
 *
 * Return: 0, or -EBUSY while a queue pair uses it.
 */
int ib_destroy_srq_user(struct ib_srq *srq, struct ib_udata *udata)
{
	if (ib_warn_if_in_use(srq->device, "shared receive queue", &srq->usecnt))
		return -EBUSY;
	srq->device->ops.destroy_srq(srq, udata);
	ib_remove_object(srq->device, &srq->object);
	atomic_dec(&srq->pd->usecnt);
	kfree(srq);
	return 0;
}
EXPORT_SYMBOL_GPL(ib_destroy_srq_user);
