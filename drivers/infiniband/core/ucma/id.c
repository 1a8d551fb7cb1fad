// SPDX-License-Identifier: GPL-2.0
/*
 * A process's IDs. An ID belongs to one file, or to the unread event of its request.
 * Whoever takes it from there, under rdma_ucm_lock, destroys it.
 */

#include <linux/cred.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/slab.h>

#include "event.h"
#include "id.h"
#include "quota.h"

/* Handles are unique in the system, since an ID keeps its own when it migrates. */
static DEFINE_XARRAY_ALLOC(rdma_ucm_ids);
static DEFINE_XARRAY_ALLOC(rdma_ucm_groups);

/* @user has been charged, or is an ERR_PTR(). The ID can be found once it is in a file. */
static struct ucma_id *rdma_ucm_alloc_id(struct ucma_user *user)
{
	static u32 next_handle;
	struct ucma_id *id;

	if (IS_ERR(user))
		return ERR_CAST(user);
	id = kzalloc(sizeof(*id), GFP_KERNEL_ACCOUNT);
	if (!id || xa_alloc_cyclic(&rdma_ucm_ids, &id->handle, id, xa_limit_31b, &next_handle,
				   GFP_KERNEL) < 0) {
		kfree(id);
		rdma_ucm_uncharge_id(user);
		return ERR_PTR(-ENOMEM);
	}
	id->user = user;
	kref_init(&id->kref);
	mutex_init(&id->mutex);
	INIT_LIST_HEAD(&id->groups);
	INIT_LIST_HEAD(&id->events);
	return id;
}

static void rdma_ucm_release_id(struct kref *kref)
{
	kfree(container_of(kref, struct ucma_id, kref));
}

static void rdma_ucm_free_id(struct ucma_id *id)
{
	scoped_guard(spinlock, &rdma_ucm_lock)
		xa_erase(&rdma_ucm_ids, id->handle);
	rdma_ucm_uncharge_id(id->user);
	kref_put(&id->kref, rdma_ucm_release_id);
}

static struct ucma_id *rdma_ucm_check_owner(struct ucma_file *file, struct ucma_id *id)
{
	lockdep_assert_held(&rdma_ucm_lock);
	if (!id || !id->file)
		return ERR_PTR(-ENOENT);
	return id->file == file ? id : ERR_PTR(-EINVAL);
}

void rdma_ucm_unlock_id(struct ucma_id *id)
{
	mutex_unlock(&id->mutex);
	kref_put(&id->kref, rdma_ucm_release_id);
}

/* Waits for the ID's other commands. Returns an ERR_PTR() unless the file has such an ID. */
struct ucma_id *rdma_ucm_lock_id(struct ucma_file *file, u32 handle)
{
	struct ucma_id *id;

	scoped_guard(spinlock, &rdma_ucm_lock) {
		id = rdma_ucm_check_owner(file, xa_load(&rdma_ucm_ids, handle));
		if (IS_ERR(id))
			return id;
		kref_get(&id->kref);
	}
	mutex_lock(&id->mutex);
	if (id->cm_id)
		return id;
	rdma_ucm_unlock_id(id);
	return ERR_PTR(-ENOENT);
}

/* The ID is locked, so nobody can leave the group before the join has returned. */
struct ucma_group *rdma_ucm_alloc_group(struct ucma_id *id)
{
	struct ucma_group *group __free(kfree) = kzalloc(sizeof(*group), GFP_KERNEL_ACCOUNT);
	static u32 next_handle;

	if (!group)
		return ERR_PTR(-ENOMEM);
	if (!rdma_ucm_charge_group(id->user))
		return ERR_PTR(-ENOSPC);
	group->id = id;
	if (xa_alloc_cyclic(&rdma_ucm_groups, &group->handle, group, xa_limit_31b, &next_handle,
			    GFP_KERNEL) < 0) {
		rdma_ucm_uncharge_group(id->user);
		return ERR_PTR(-ENOMEM);
	}
	list_add_tail(&group->node, &id->groups);
	return_ptr(group);
}

/* Returns the handle of the group's ID, or -ENOENT. */
static int rdma_ucm_find_group(u32 handle, struct ucma_group **group)
{
	guard(spinlock)(&rdma_ucm_lock);
	*group = xa_load(&rdma_ucm_groups, handle);
	return *group ? (*group)->id->handle : -ENOENT;
}

struct ucma_id *rdma_ucm_lock_id_of_group(struct ucma_file *file, u32 handle,
					  struct ucma_group **group)
{
	int owner = rdma_ucm_find_group(handle, group);
	struct ucma_id *id = owner < 0 ? ERR_PTR(owner) : rdma_ucm_lock_id(file, owner);

	/* Another thread may have left it meanwhile. */
	if (IS_ERR(id) || rdma_ucm_find_group(handle, group) == owner)
		return id;
	rdma_ucm_unlock_id(id);
	return ERR_PTR(-ENOENT);
}

/* Its ID is locked, and it gets no more events. Returns how many were read. */
u32 rdma_ucm_free_group(struct ucma_group *group)
{
	struct ucma_event *event, *next;
	u32 events_read;

	scoped_guard(spinlock, &rdma_ucm_lock) {
		xa_erase(&rdma_ucm_groups, group->handle);
		list_for_each_entry_safe(event, next, &group->id->events, id_node) {
			if (event->group != group)
				continue;
			rdma_ucm_unqueue_event(event);
			kfree(event);
		}
		events_read = group->events_read;
	}
	rdma_ucm_uncharge_group(group->id->user);
	list_del(&group->node);
	kfree(group);
	return events_read;
}

/* With the backlog full the request gets no response, so that the peer repeats it. */
static int rdma_ucm_queue_request(struct ucma_id *listener, struct ucma_event *event,
				  struct rdma_cm_id *cm_id)
{
	guard(spinlock)(&rdma_ucm_lock);
	if (!listener->file)
		return -ECONNABORTED;
	if (listener->unread_requests >= listener->backlog)
		return -ENOMEM;
	event->new_id->cm_id = cm_id;
	cm_id->context = event->new_id;
	rdma_ucm_queue_event(listener, event);
	return 0;
}

static int rdma_ucm_handle_request(struct rdma_cm_id *cm_id, struct rdma_cm_event *cm_event)
{
	struct ucma_event *event = rdma_ucm_alloc_event(cm_id, cm_event, GFP_KERNEL);
	struct ucma_id *listener = cm_id->context, *id;
	int err;

	if (!event)
		return -ENOMEM;
	id = rdma_ucm_alloc_id(rdma_ucm_charge_id_like(listener->user));
	event->new_id = id;
	err = PTR_ERR_OR_ZERO(id) ?: rdma_ucm_queue_request(listener, event, cm_id);
	if (err && !IS_ERR(id))
		rdma_ucm_free_id(id);
	if (err)
		kfree(event);
	return err;
}

/* A process would wait for ever for an event that was lost, and there are few. */
static int rdma_ucm_handler(struct rdma_cm_id *cm_id, struct rdma_cm_event *cm_event)
{
	struct ucma_id *id = cm_id->context;
	struct ucma_event *event;

	if (cm_event->event == RDMA_CM_EVENT_CONNECT_REQUEST)
		return rdma_ucm_handle_request(cm_id, cm_event);
	event = rdma_ucm_alloc_event(cm_id, cm_event, GFP_KERNEL | __GFP_NOFAIL);

	guard(spinlock)(&rdma_ucm_lock);
	if (!id->file || !id->has_uid ||
	    (cm_event->event == RDMA_CM_EVENT_ADDR_CHANGE && id->unread >= UCMA_MAX_UNREAD))
		kfree(event);
	else
		rdma_ucm_queue_event(id, event);
	return 0;
}

static enum ib_qp_type rdma_ucm_qp_type(const struct rdma_ucm_create_id *request)
{
	if (request->ps == RDMA_PS_IB)
		return request->qp_type;
	return request->ps == RDMA_PS_TCP ? IB_QPT_RC : IB_QPT_UD;
}

int rdma_ucm_create_id(struct ucma_call *call)
{
	const struct rdma_ucm_create_id *request = &call->request.create_id;
	struct ucma_id *id = rdma_ucm_alloc_id(rdma_ucm_charge_id(current_uid()));
	struct rdma_cm_id *cm_id;

	if (IS_ERR(id))
		return PTR_ERR(id);
	cm_id = rdma_create_user_id(rdma_ucm_handler, id, request->ps, rdma_ucm_qp_type(request));
	if (IS_ERR(cm_id)) {
		rdma_ucm_free_id(id);
		return PTR_ERR(cm_id);
	}
	id->cm_id = cm_id;
	id->uid = request->uid;
	id->has_uid = true;
	call->response.number = id->handle;

	guard(spinlock)(&rdma_ucm_lock);
	id->file = call->file;
	list_add_tail(&id->node, &call->file->ids);
	return 0;
}

/* Takes an ID out of its file, and adds it and the IDs of its unread requests to @doomed. */
static void rdma_ucm_disown(struct ucma_id *id, struct list_head *doomed)
{
	struct ucma_event *event, *next;

	id->file = NULL;
	list_move_tail(&id->node, doomed);
	list_for_each_entry_safe(event, next, &id->events, id_node) {
		rdma_ucm_unqueue_event(event);
		if (event->new_id)
			list_add_tail(&event->new_id->node, doomed);
		kfree(event);
	}
}

static void rdma_ucm_destroy_disowned(struct list_head *doomed)
{
	struct ucma_group *group, *next_group;
	struct ucma_id *id, *next;

	list_for_each_entry_safe(id, next, doomed, node) {
		scoped_guard(mutex, &id->mutex) {
			rdma_destroy_id(id->cm_id);
			id->cm_id = NULL;
			list_for_each_entry_safe(group, next_group, &id->groups, node)
				rdma_ucm_free_group(group);
		}
		rdma_ucm_free_id(id);
	}
}

int rdma_ucm_destroy_id(struct ucma_call *call)
{
	LIST_HEAD(doomed);

	scoped_guard(spinlock, &rdma_ucm_lock) {
		struct ucma_id *id = xa_load(&rdma_ucm_ids, call->request.destroy_id.id);

		id = rdma_ucm_check_owner(call->file, id);
		if (IS_ERR(id))
			return PTR_ERR(id);
		call->response.number = id->events_read;
		rdma_ucm_disown(id, &doomed);
	}
	rdma_ucm_destroy_disowned(&doomed);
	return 0;
}

/* For a file that is being closed. Nothing migrates out of it, since that holds it open. */
void rdma_ucm_destroy_ids(struct ucma_file *file)
{
	while (!list_empty(&file->ids)) {
		struct ucma_id *id = list_first_entry(&file->ids, struct ucma_id, node);
		LIST_HEAD(doomed);

		scoped_guard(spinlock, &rdma_ucm_lock)
			rdma_ucm_disown(id, &doomed);
		rdma_ucm_destroy_disowned(&doomed);
		cond_resched();
	}
}

/* The command is written to the new file, and names the old one. */
int rdma_ucm_migrate_id(struct ucma_call *call)
{
	struct file *old __free(fput) = fget(call->request.migrate_id.fd);
	struct ucma_event *event;
	struct ucma_id *id;

	if (!old)
		return -ENOENT;
	if (old->f_op != call->filp->f_op)
		return -EINVAL;

	guard(spinlock)(&rdma_ucm_lock);
	id = rdma_ucm_check_owner(old->private_data,
				  xa_load(&rdma_ucm_ids, call->request.migrate_id.id));
	if (IS_ERR(id))
		return PTR_ERR(id);
	id->file = call->file;
	list_move_tail(&id->node, &call->file->ids);
	list_for_each_entry(event, &id->events, id_node)
		list_move_tail(&event->file_node, &call->file->events);
	wake_up_interruptible(&call->file->wait);
	call->response.number = id->events_read;
	return 0;
}
