// SPDX-License-Identifier: GPL-2.0
/* A file's objects. A handle means nothing in any other file. */

#include <linux/slab.h>

#include "multicast.h"
#include "object.h"

/* Whatever can fail comes first, so that a finished object never has to be undone. */
struct uverbs_object *uverbs_begin_object(struct uverbs_file *file, enum uverbs_kind kind,
					  u64 user_handle)
{
	struct uverbs_object *object __free(kfree) = kzalloc(sizeof(*object), GFP_KERNEL_ACCOUNT);

	lockdep_assert_held(&file->mutex);
	if (!object || xa_alloc(&file->objects, &object->handle, object, xa_limit_31b, GFP_KERNEL))
		return NULL;
	object->kind = kind;
	INIT_LIST_HEAD(&object->groups);
	uverbs_listen(&object->events, file->async, user_handle);
	return_ptr(object);
}

static void forget_events(struct uverbs_object *object)
{
	uverbs_forget(&object->events);
	uverbs_forget(&object->completions);
}

static void free_object(struct uverbs_file *file, struct uverbs_object *object)
{
	xa_erase(&file->objects, object->handle);
	kfree(object);
}

/* If @made is an error, frees the object and returns that. */
int uverbs_complete_object(struct uverbs_file *file, struct uverbs_object *object, void *made)
{
	if (IS_ERR(made)) {
		forget_events(object);
		free_object(file, object);
		return PTR_ERR(made);
	}
	object->any = made;
	return 0;
}

struct uverbs_object *uverbs_find(struct uverbs_file *file, enum uverbs_kind kind, u32 handle)
{
	struct uverbs_object *object = xa_load(&file->objects, handle);

	lockdep_assert_held(&file->mutex);
	return object && object->kind == kind ? object : NULL;
}

static bool is_in_use(const struct uverbs_object *object)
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

static void undo(struct uverbs_object *object)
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
		ib_dereg_mr_user(object->mr);
		break;
	default:
		ib_dealloc_pd(object->pd);
	}
	forget_events(object);
}

/* The library waits until the program has acknowledged as many events as it has read. */
int uverbs_destroy(struct uverbs_file *file, enum uverbs_kind kind, u32 handle, u32 *events_read,
		   u32 *completions_read)
{
	struct uverbs_object *object = uverbs_find(file, kind, handle);

	if (!object)
		return -EINVAL;
	if (is_in_use(object))
		return -EBUSY;

	undo(object);
	if (events_read)
		*events_read = object->events.read;
	if (completions_read)
		*completions_read = object->completions.read;
	free_object(file, object);
	return 0;
}

void uverbs_destroy_all(struct uverbs_file *file)
{
	struct uverbs_object *object;
	unsigned long handle;

	for (enum uverbs_kind kind = 0; kind < UVERBS_KINDS; kind++) {
		xa_for_each(&file->objects, handle, object) {
			if (object->kind == kind) {
				undo(object);
				free_object(file, object);
			}
			cond_resched();
		}
	}
}

/* The event handler of a QP, CQ or SRQ */
void uverbs_object_event(struct ib_event *event, void *context)
{
	struct uverbs_object *object = context;

	report(&object->events, event->event);
}

void uverbs_completion(struct ib_cq *cq, void *context)
{
	struct uverbs_object *object = context;

	if (object->completions.queue)
		report(&object->completions, 0);
}
