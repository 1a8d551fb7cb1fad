// SPDX-License-Identifier: GPL-2.0
/* A file's user context, and its mapping of the doorbell page */

#include <linux/mm.h>
#include <linux/sched/mm.h>

#include "context.h"
#include "event.h"
#include "object.h"
#include "partition.h"

int ib_uverbs_get_context(struct uverbs_call *call)
{
	struct ib_uverbs_get_context_resp *response = UVERBS_RESPONSE(call);
	struct uverbs_file *file = call->file;
	struct ib_ucontext *context;
	struct uverbs_queue *async;
	int err;

	if (file->context)
		return -EINVAL;
	err = ib_charge(&file->charge, call->device, RDMACG_RESOURCE_HCA_HANDLE);
	if (err)
		return err;
	context = ib_user_alloc_context(call->device, ib_uverbs_udata(call));
	async = IS_ERR(context) ? ERR_CAST(context) : ib_uverbs_open_async(call);
	if (IS_ERR(async)) {
		if (!IS_ERR(context))
			ib_user_dealloc_context(context);
		ib_uncharge(&file->charge);
		return PTR_ERR(async);
	}

	file->async = async;
	scoped_guard(mutex, &file->map_mutex)
		file->context = context;
	response->async_fd = call->event_fd;
	response->num_comp_vectors = call->device->num_comp_vectors;
	return 0;
}

/* Only a revoked doorbell page faults. A dummy page replaces it, so the process gets no SIGBUS. */
static vm_fault_t ib_uverbs_fault(struct vm_fault *fault)
{
	struct vm_area_struct *vma = fault->vma;
	struct page *dummy_page = vma->vm_private_data;

	return vmf_insert_pfn_prot(vma, fault->address, page_to_pfn(dummy_page),
				   vm_get_page_prot(vma->vm_flags));
}

static const struct vm_operations_struct uverbs_vm_ops = {
	.fault = ib_uverbs_fault,
};

int ib_uverbs_mmap(struct file *filp, struct vm_area_struct *vma)
{
	struct uverbs_file *file = filp->private_data;
	int err;

	guard(mutex)(&file->map_mutex);
	if (!file->context)
		return -EINVAL;
	if (file->mapper && file->mapper != vma->vm_mm)
		return -EACCES;
	file->dummy_page = file->dummy_page ?: alloc_page(GFP_KERNEL_ACCOUNT | __GFP_ZERO);
	if (!file->dummy_page)
		return -ENOMEM;

	err = file->context->device->ops.mmap(file->context, vma);
	if (err)
		return err;
	vm_flags_set(vma, VM_DONTCOPY);
	vma->vm_ops = &uverbs_vm_ops;
	vma->vm_private_data = file->dummy_page;
	if (!file->mapper) {
		file->mapper = vma->vm_mm;
		mmgrab(file->mapper);
	}
	return 0;
}

/* The address_space is this node's, so only mappings of this adapter are revoked. */
static void ib_uverbs_revoke_mappings(struct uverbs_file *file)
{
	/* Waits for an mmap() in progress, whose VMA cannot be found until it has ended. */
	mmap_read_lock(file->mapper);
	mmap_read_unlock(file->mapper);
	unmap_mapping_range(file->mapping, 0, 0, true);
}

/* Destroys the context and all its objects. Later commands on the file fail. */
void ib_uverbs_destroy_context(struct uverbs_file *file, bool disassociate)
{
	struct ib_ucontext *context = NULL;

	guard(mutex)(&file->mutex);
	file->device = NULL;
	scoped_guard(mutex, &file->map_mutex)
		swap(context, file->context);
	if (!context)
		return;

	if (disassociate && file->mapper)
		ib_uverbs_revoke_mappings(file);
	if (disassociate && context->device->ops.disassociate_ucontext)
		context->device->ops.disassociate_ucontext(context);
	ib_uverbs_stop_watching(file);
	ib_uverbs_destroy_all(file);
	ib_user_dealloc_context(context);
	ib_uncharge(&file->charge);
	ib_uverbs_close_async(file->async, disassociate);
}
