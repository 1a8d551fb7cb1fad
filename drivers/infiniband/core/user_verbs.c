// SPDX-License-Identifier: GPL-2.0
/* The verbs that create objects for a process. ib_uverbs is their only caller. */

#include <linux/mm.h>
#include <linux/slab.h>

#include "mr.h"
#include "object.h"
#include "pd.h"
#include "qp.h"
#include "shared/user_verbs.h"
#include "srq.h"

struct ib_ucontext *ib_user_alloc_context(struct ib_device *device, struct ib_udata *udata)
{
	struct ib_ucontext *context __free(kfree) =
		kzalloc(device->ops.size_ib_ucontext, GFP_KERNEL);
	int err;

	if (!context)
		return ERR_PTR(-ENOMEM);
	context->device = device;
	err = device->ops.alloc_ucontext(context, udata);
	if (err)
		return ERR_PTR(err);
	ib_add_object(device, &context->object, IB_OBJECT_UCONTEXT, NULL);
	return_ptr(context);
}
EXPORT_SYMBOL_NS_GPL(ib_user_alloc_context, "IB_CORE_INTERNAL");

/* All the context's objects and mappings must be gone. */
void ib_user_dealloc_context(struct ib_ucontext *context)
{
	context->device->ops.dealloc_ucontext(context);
	ib_remove_object(context->device, &context->object);
	kfree(context);
}
EXPORT_SYMBOL_NS_GPL(ib_user_dealloc_context, "IB_CORE_INTERNAL");

struct ib_pd *ib_user_alloc_pd(struct ib_device *device, struct ib_udata *udata)
{
	return ib_alloc_pd_common(device, udata, NULL);
}
EXPORT_SYMBOL_NS_GPL(ib_user_alloc_pd, "IB_CORE_INTERNAL");

struct ib_mr *ib_user_reg_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova, int access,
			     struct ib_udata *udata)
{
	struct ib_mr *mr;

	mr = pd->device->ops.reg_user_mr(pd, start, length, iova, access, NULL, udata);
	if (!IS_ERR(mr))
		mr->length = length;
	return ib_add_mr(pd, mr, NULL);
}
EXPORT_SYMBOL_NS_GPL(ib_user_reg_mr, "IB_CORE_INTERNAL");

/*
 * Creates a CQ that the process polls. @model supplies the device, the handlers and their
 * context.
 */
struct ib_cq *ib_user_create_cq(const struct ib_cq *model, const struct ib_cq_init_attr *attr,
				struct uverbs_attr_bundle *attrs)
{
	struct ib_device *device = model->device;
	struct ib_cq *cq __free(kfree) = kzalloc(device->ops.size_ib_cq, GFP_KERNEL);
	int err;

	if (attr->comp_vector >= device->num_comp_vectors)
		return ERR_PTR(-EINVAL);
	if (!cq)
		return ERR_PTR(-ENOMEM);

	*cq = *model;
	err = device->ops.create_cq(cq, attr, attrs);
	if (err)
		return ERR_PTR(err);
	ib_add_object(device, &cq->object, IB_OBJECT_CQ, NULL);
	return_ptr(cq);
}
EXPORT_SYMBOL_NS_GPL(ib_user_create_cq, "IB_CORE_INTERNAL");

struct ib_srq *ib_user_create_srq(struct ib_pd *pd, struct ib_srq_init_attr *attr,
				  struct ib_udata *udata)
{
	return ib_create_srq_common(pd, attr, udata, NULL);
}
EXPORT_SYMBOL_NS_GPL(ib_user_create_srq, "IB_CORE_INTERNAL");

struct ib_qp *ib_user_create_qp(struct ib_pd *pd, struct ib_qp_init_attr *attr,
				struct ib_udata *udata)
{
	return ib_create_qp_common(pd, attr, udata, NULL);
}
EXPORT_SYMBOL_NS_GPL(ib_user_create_qp, "IB_CORE_INTERNAL");

/**
 * rdma_user_mmap_io() - map an adapter's registers into a process, for a driver's mmap()
 * @context: the process's
 * @vma: must be shared, and of @size
 * @pfn: the first page
 * @size: in bytes
 * @prot: how to map it
 * @entry: must be NULL
 *
 * Once the pages are unmapped, by the driver or by the adapter's removal, plain
 * memory takes their place.
 *
 * Return: 0 or an error.
 */
int rdma_user_mmap_io(struct ib_ucontext *context, struct vm_area_struct *vma, unsigned long pfn,
		      unsigned long size, pgprot_t prot, struct rdma_user_mmap_entry *entry)
{
	if (entry || !(vma->vm_flags & VM_SHARED) || vma->vm_end - vma->vm_start != size)
		return -EINVAL;
	vma->vm_page_prot = prot;
	return io_remap_pfn_range(vma, vma->vm_start, pfn, size, prot);
}
EXPORT_SYMBOL_GPL(rdma_user_mmap_io);
