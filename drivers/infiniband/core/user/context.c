// SPDX-License-Identifier: GPL-2.0
/* A process's use of an adapter, as far as its driver is concerned */

#include <linux/mm.h>
#include <linux/slab.h>

#include "../core.h"
#include "verbs.h"

struct ib_ucontext *ib_alloc_ucontext(struct ib_device *device, struct ib_udata *udata)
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
EXPORT_SYMBOL_NS_GPL(ib_alloc_ucontext, IB_CORE_INTERNAL);

/* It has no object and no mapping left. */
void ib_dealloc_ucontext(struct ib_ucontext *context)
{
	context->device->ops.dealloc_ucontext(context);
	ib_remove_object(context->device, &context->object);
	kfree(context);
}
EXPORT_SYMBOL_NS_GPL(ib_dealloc_ucontext, IB_CORE_INTERNAL);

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
