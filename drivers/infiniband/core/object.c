// SPDX-License-Identifier: GPL-2.0
/*
 * The list of a device's live objects. Each object embeds its entry, so adding one cannot
 * fail. An object is added once it is complete, and removed before it drops its
 * references to other objects.
 */

#include <linux/sched.h>

#include "log.h"
#include "object.h"
#include "shared/cm_id.h"

void ib_init_objects(struct ib_device *device)
{
	spin_lock_init(&device->objects_lock);
	INIT_LIST_HEAD(&device->objects);
}

/* Without an @owner, it belongs to the calling process. */
void ib_set_object_owner(struct ib_object *object, const char *owner)
{
	object->pid = owner ? 0 : task_tgid_nr(current);
	if (owner)
		strscpy(object->owner, owner);
	else
		strscpy(object->owner, current->comm, TASK_COMM_LEN);
}
EXPORT_SYMBOL_NS_GPL(ib_set_object_owner, "IB_CORE_INTERNAL");

static void ib_list_object(struct ib_device *device, struct ib_object *object,
			   enum ib_object_kind kind)
{
	unsigned long flags;

	object->kind = kind;
	spin_lock_irqsave(&device->objects_lock, flags);
	object->id = ++device->last_object_id;
	list_add_tail(&object->node, &device->objects);
	spin_unlock_irqrestore(&device->objects_lock, flags);
}

void ib_add_object(struct ib_device *device, struct ib_object *object, enum ib_object_kind kind,
		   const char *owner)
{
	ib_set_object_owner(object, owner);
	ib_list_object(device, object, kind);
}

void ib_remove_object(struct ib_device *device, struct ib_object *object)
{
	unsigned long flags;

	spin_lock_irqsave(&device->objects_lock, flags);
	list_del(&object->node);
	spin_unlock_irqrestore(&device->objects_lock, flags);
}

void ib_list_cm_id(struct ib_device *device, struct ib_cm_id_object *entry)
{
	ib_list_object(device, &entry->object, IB_OBJECT_CM_ID);
}
EXPORT_SYMBOL_NS_GPL(ib_list_cm_id, "IB_CORE_INTERNAL");

void ib_unlist_cm_id(struct ib_device *device, struct ib_cm_id_object *entry)
{
	ib_remove_object(device, &entry->object);
}
EXPORT_SYMBOL_NS_GPL(ib_unlist_cm_id, "IB_CORE_INTERNAL");

/* Skips bookmarks, or two walkers could step over each other's for ever. */
static struct ib_object *ib_next_object(struct ib_device *device, struct ib_object *place)
{
	lockdep_assert_held(&device->objects_lock);
	list_for_each_entry_continue(place, &device->objects, node)
		if (place->kind != IB_OBJECT_BOOKMARK)
			return place;
	return NULL;
}

/*
 * Calls @visit, with interrupts off, for each object that was there at the start
 * and still is. The lock is dropped after each, while a bookmark keeps the place.
 * That is when @pause, if any, is called, which may sleep.
 */
void ib_walk_objects(struct ib_device *device,
		     void (*visit)(const struct ib_object *object, void *context),
		     void (*pause)(void *context), void *context)
{
	struct ib_object bookmark = { .kind = IB_OBJECT_BOOKMARK };
	struct ib_object *object;
	u64 newest;

	spin_lock_irq(&device->objects_lock);
	newest = device->last_object_id;
	list_add(&bookmark.node, &device->objects);

	while ((object = ib_next_object(device, &bookmark)) && object->id <= newest) {
		visit(object, context);
		list_move(&bookmark.node, &object->node);

		spin_unlock_irq(&device->objects_lock);
		if (pause)
			pause(context);
		cond_resched();
		spin_lock_irq(&device->objects_lock);
	}

	list_del(&bookmark.node);
	spin_unlock_irq(&device->objects_lock);
}

/* Destroying an object that is in use is a bug in the caller. It is logged and refused. */
bool ib_warn_if_in_use(struct ib_device *device, const char *what, const atomic_t *usecnt)
{
	int users = atomic_read(usecnt);

	if (users)
		ib_err(device, "refused to destroy a %s that has %d users\n", what, users);
	return users;
}
