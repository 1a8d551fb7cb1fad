// SPDX-License-Identifier: GPL-2.0
/* The events that wait for a process */

#include <linux/fs.h>
#include <linux/slab.h>

#include "event.h"

static void rdma_ucm_export_conn(struct rdma_ucm_conn_param *to, const struct rdma_conn_param *from)
{
	if (from->private_data_len)
		memcpy(to->private_data, from->private_data, from->private_data_len);
	to->private_data_len = from->private_data_len;
	to->responder_resources = from->responder_resources;
	to->initiator_depth = from->initiator_depth;
	to->flow_control = from->flow_control;
	to->retry_count = from->retry_count;
	to->rnr_retry_count = from->rnr_retry_count;
	to->srq = from->srq;
	to->qp_num = from->qp_num;
}

static void rdma_ucm_export_ud(struct rdma_ucm_ud_param *to, const struct rdma_ud_param *from)
{
	if (from->private_data_len)
		memcpy(to->private_data, from->private_data, from->private_data_len);
	to->private_data_len = from->private_data_len;
	rdma_ucm_export_ah_attr(&to->ah_attr, &from->ah_attr);
	to->qp_num = from->qp_num;
	to->qkey = from->qkey;
}

struct ucma_event *rdma_ucm_alloc_event(const struct rdma_cm_id *cm_id,
					const struct rdma_cm_event *cm_event, gfp_t gfp)
{
	struct ucma_event *event = kzalloc(sizeof(*event), gfp);

	if (!event)
		return NULL;
	event->response.event = cm_event->event;
	event->response.status = cm_event->status;
	if (cm_id->qp_type == IB_QPT_UD)
		rdma_ucm_export_ud(&event->response.param.ud, &cm_event->param.ud);
	else
		rdma_ucm_export_conn(&event->response.param.conn, &cm_event->param.conn);
	if (cm_event->event == RDMA_CM_EVENT_MULTICAST_JOIN ||
	    cm_event->event == RDMA_CM_EVENT_MULTICAST_ERROR)
		event->group = (struct ucma_group *)cm_event->param.ud.private_data;
	return event;
}

static unsigned int *rdma_ucm_unread_count(const struct ucma_event *event)
{
	return event->new_id ? &event->id->unread_requests : &event->id->unread;
}

void rdma_ucm_queue_event(struct ucma_id *id, struct ucma_event *event)
{
	lockdep_assert_held(&rdma_ucm_lock);
	event->id = id;
	event->response.uid = event->group ? event->group->uid : id->uid;
	event->response.id = event->group ? event->group->handle : (event->new_id ?: id)->handle;
	list_add_tail(&event->id_node, &id->events);
	list_add_tail(&event->file_node, &id->file->events);
	++*rdma_ucm_unread_count(event);
	wake_up_interruptible(&id->file->wait);
}

void rdma_ucm_unqueue_event(struct ucma_event *event)
{
	lockdep_assert_held(&rdma_ucm_lock);
	list_del(&event->id_node);
	list_del(&event->file_node);
	--*rdma_ucm_unread_count(event);
}

/* The library waits for each event that was read to be acknowledged before it frees an ID. */
static struct ucma_event *rdma_ucm_take_event(struct ucma_file *file)
{
	struct ucma_event *event;

	guard(spinlock)(&rdma_ucm_lock);
	event = list_first_entry_or_null(&file->events, struct ucma_event, file_node);
	if (!event)
		return NULL;
	rdma_ucm_unqueue_event(event);
	if (event->group)
		event->group->events_read++;
	else
		event->id->events_read++;
	if (event->new_id) {
		event->new_id->file = file;
		list_add_tail(&event->new_id->node, &file->ids);
	}
	return event;
}

int rdma_ucm_get_event(struct ucma_call *call)
{
	struct ucma_file *file = call->file;
	struct ucma_event *event;

	while (!(event = rdma_ucm_take_event(file))) {
		if (call->filp->f_flags & O_NONBLOCK)
			return -EAGAIN;
		if (wait_event_interruptible(file->wait, !list_empty(&file->events)))
			return -ERESTARTSYS;
	}
	call->response.event = event->response;
	kfree(event);
	return 0;
}
