// SPDX-License-Identifier: GPL-2.0
/* A file's user context, and its mapping of the doorbell page */

#include <linux/mm.h>
#include <linux/sched/mm.h>

#include "context.h"
#include "event.h"
#include "object.h"

int uverbs_get_context(struct uverbs_call *call)
{
	struct ib_uverbs_get_context_resp *response = UVERBS_RESPONSE(call);
	struct uverbs_file *file = call->file;
	struct ib_ucontext *context;
	struct uverbs_queue *async;

	if (file->context)
		return -EINVAL;
	context = ib_alloc_ucontext(call->device, uverbs_udata(call));
	if (IS_ERR(context))
		return PTR_ERR(context);
	async = uverbs_open_async(call);
	if (IS_ERR(async)) {
		ib_dealloc_ucontext(context);
		return PTR_ERR(async);
	}

	file->async = async;
	scoped_guard(mutex, &file->map_mutex)
		file->context = context;
	response->async_fd = call->event_fd;
	response->num_comp_vectors = call->device->num_comp_vectors;
	return 0;
}

/* Only a page that was taken away faults. A program rings on in vain, and lives. */
static vm_fault_t uverbs_fault(struct vm_fault *fault)
{
	struct vm_area_struct *vma = fault->vma;
	struct page *stand_in = vma->vm_private_data;

	return vmf_insert_pfn_prot(vma, fault->address, page_to_pfn(stand_in),
				   vm_get_page_prot(vma->vm_flags));
}

static const struct vm_operations_struct uverbs_vm_ops = {
	.fault = uverbs_fault,
};

int uverbs_mmap(struct file *filp, struct vm_area_struct *vma)
{
	struct uverbs_file *file = filp->private_data;
	int err;

	guard(mutex)(&file->map_mutex);
	if (!file->context)
		return -EINVAL;
	if (file->mapper && file->mapper != vma->vm_mm)
		return -EACCES;
	file->stand_in = file->stand_in ?: alloc_page(GFP_KERNEL_ACCOUNT | __GFP_ZERO);
	if (!file->stand_in)
		return -ENOMEM;

	err = file->context->device->ops.mmap(file->context, vma);
	if (err)
		return err;
	vm_flags_set(vma, VM_DONTCOPY);
	vma->vm_ops = &uverbs_vm_ops;
	vma->vm_private_data = file->stand_in;
	if (!file->mapper) {
		file->mapper = vma->vm_mm;
		mmgrab(file->mapper);
	}
	return 0;
}

/* All files that share the mapping are of this adapter. */
static void revoke_mappings(struct uverbs_file *file)
{
	/* A new mapping can be found only once its mmap() has ended. */
	mmap_read_lock(file->mapper);
	mmap_read_unlock(file->mapper);
	unmap_mapping_range(file->mapping, 0, 0, true);
}

/* Destroys the context and all its objects. Later commands on the file fail. */
void let_go(struct uverbs_file *file, bool adapter_is_lost)
{
	struct ib_ucontext *context = NULL;

	guard(mutex)(&file->mutex);
	file->device = NULL;
	scoped_guard(mutex, &file->map_mutex)
		swap(context, file->context);
	if (!context)
		return;

	if (adapter_is_lost && file->mapper)
		revoke_mappings(file);
	if (adapter_is_lost)
		context->device->ops.disassociate_ucontext(context);
	uverbs_destroy_all(file);
	ib_dealloc_ucontext(context);
	uverbs_close_async(file->async, adapter_is_lost);
}
