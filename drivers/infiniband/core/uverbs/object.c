// SPDX-License-Identifier: GPL-2.0
/* A file's objects. A handle means nothing in any other file. */

#include <linux/security.h>
#include <linux/slab.h>

#include "multicast.h"
#include "object.h"

/* The handle is allocated before the verbs object, so that nothing can fail after that exists. */
struct uverbs_object *ib_uverbs_alloc_object(struct uverbs_file *file, enum uverbs_kind kind,
					     u64 user_handle)
{
	struct uverbs_object *object __free(kfree) = kzalloc(sizeof(*object), GFP_KERNEL_ACCOUNT);
	int err;

	lockdep_assert_held(&file->mutex);
	if (!object)
		return ERR_PTR(-ENOMEM);
	err = ib_charge(&object->charge, file->device, RDMACG_RESOURCE_HCA_OBJECT);
	if (err)
		return ERR_PTR(err);
	if (xa_alloc(&file->objects, &object->handle, object, xa_limit_31b, GFP_KERNEL)) {
		ib_uncharge(&object->charge);
		return ERR_PTR(-ENOMEM);
	}
	object->kind = kind;
	INIT_LIST_HEAD(&object->groups);
	ib_uverbs_attach_source(&object->events, file->async, user_handle);
	return_ptr(object);
}

static void ib_uverbs_detach_sources(struct uverbs_object *object)
{
	ib_uverbs_detach_source(&object->events);
	ib_uverbs_detach_source(&object->completions);
}

static void ib_uverbs_free_object(struct uverbs_file *file, struct uverbs_object *object)
{
	xa_erase(&file->objects, object->handle);
	ib_uncharge(&object->charge);
	if (object->security)
		security_ib_free_security(object->security);
	kfree(object);
}

/* Stores the verbs object. If @hw_object is an ERR_PTR(), frees @object and returns the error. */
int ib_uverbs_commit_object(struct uverbs_file *file, struct uverbs_object *object, void *hw_object)
{
	if (IS_ERR(hw_object)) {
		ib_uverbs_detach_sources(object);
		ib_uverbs_free_object(file, object);
		return PTR_ERR(hw_object);
	}
	object->any = hw_object;
	return 0;
}

struct uverbs_object *ib_uverbs_find(struct uverbs_file *file, enum uverbs_kind kind, u32 handle)
{
	struct uverbs_object *object = xa_load(&file->objects, handle);

	lockdep_assert_held(&file->mutex);
	return object && object->kind == kind ? object : NULL;
}

static bool ib_uverbs_is_in_use(const struct uverbs_object *object)
{
	switch (object->kind) {
	case UVERBS_QP:
		return !list_empty(&object->groups);
	case UVERBS_SRQ:
		return atomic_read(&object->srq->usecnt);
	case UVERBS_CQ:
		return atomic_read(&object->cq->usecnt);
	case UVERBS_PD:
		return atomic_read(&object->pd->usecnt);
	default:
		return false;
	}
}

static void ib_uverbs_destroy_hw_object(struct uverbs_object *object)
{
	switch (object->kind) {
	case UVERBS_QP:
		ib_uverbs_mcast_detach_all(object->qp, &object->groups);
		ib_destroy_qp(object->qp);
		break;
	case UVERBS_SRQ:
		ib_destroy_srq(object->srq);
		break;
	case UVERBS_CQ:
		ib_free_cq(object->cq);
		break;
	case UVERBS_MR:
		ib_dereg_mr(object->mr);
		break;
	default:
		ib_dealloc_pd(object->pd);
	}
	ib_uverbs_detach_sources(object);
}

/* Returns the counts of events read, since libibverbs waits for as many to be acknowledged. */
int ib_uverbs_destroy(struct uverbs_file *file, enum uverbs_kind kind, u32 handle, u32 *events_read,
		      u32 *completions_read)
{
	struct uverbs_object *object = ib_uverbs_find(file, kind, handle);

	if (!object)
		return -EINVAL;
	if (ib_uverbs_is_in_use(object))
		return -EBUSY;

	ib_uverbs_destroy_hw_object(object);
	if (events_read)
		*events_read = object->events.read;
	if (completions_read)
		*completions_read = object->completions.read;
	ib_uverbs_free_object(file, object);
	return 0;
}

void ib_uverbs_destroy_all(struct uverbs_file *file)
{
	struct uverbs_object *object;
	unsigned long handle;

	for (enum uverbs_kind kind = 0; kind < UVERBS_KINDS; kind++) {
		xa_for_each(&file->objects, handle, object) {
			if (object->kind == kind) {
				ib_uverbs_destroy_hw_object(object);
				ib_uverbs_free_object(file, object);
			}
			cond_resched();
		}
	}
}

/* The event handler of a QP, CQ or SRQ */
void ib_uverbs_object_event(struct ib_event *event, void *context)
{
	struct uverbs_object *object = context;

	ib_uverbs_queue_event(&object->events, event->event);
}

void ib_uverbs_comp_handler(struct ib_cq *cq, void *context)
{
	struct uverbs_object *object = context;

	if (object->completions.queue)
		ib_uverbs_queue_event(&object->completions, 0);
}
