// SPDX-License-Identifier: GPL-2.0
/* The lifetime of a CM ID, and the events that do not come from the peer */

#include <linux/slab.h>

#include "id.h"
#include "send.h"
#include "state.h"
#include "table.h"
#include "trace.h"

/* Afterwards no message finds the connection, and its work items do nothing. */
static void withdraw(struct cm_conn *conn)
{
	lockdep_assert_held(&conn->cm->event_mutex);
	guard(mutex)(&conn->cm->mutex);
	cm_take_leave(conn);
	trace_ib_cm_destroy(conn);
	cm_stop_repeating(conn);
	hlist_del_init(&conn->node);
	hash_del(&conn->id_node);
	conn->state = CM_IDLE;
}

/* Destroys a connection from the workqueue, which is ordered: its work items are not running. */
static void cm_discard(struct cm_conn *conn)
{
	withdraw(conn);
	cancel_work(&conn->data_work);
	cancel_delayed_work(&conn->time_wait_work);
	kfree(conn);
}

/* @conn may be gone on return. */
void cm_tell_consumer(struct cm_conn *conn, const struct ib_cm_event *event)
{
	lockdep_assert_held(&conn->cm->event_mutex);
	lockdep_assert_not_held(&conn->cm->mutex);
	if (conn->id.cm_handler(&conn->id, event))
		cm_discard(conn);
}

static void local_input(struct cm_conn *conn, enum cm_input input, enum ib_cm_event_type type)
{
	guard(mutex)(&conn->cm->event_mutex);
	scoped_guard(mutex, &conn->cm->mutex)
		if (!cm_advance(conn, input))
			return;
	cm_tell_consumer(conn, &(struct ib_cm_event){ .event = type });
}

static void cm_data_work(struct work_struct *work)
{
	local_input(container_of(work, struct cm_conn, data_work), CM_GOT_DATA,
		    IB_CM_USER_ESTABLISHED);
}

static void cm_time_wait_work(struct work_struct *work)
{
	local_input(container_of(work, struct cm_conn, time_wait_work.work), CM_TIME_WAIT_OVER,
		    IB_CM_TIMEWAIT_EXIT);
}

/* Returns the connection if nothing has cancelled the message, and so its peer is silent. */
static struct cm_conn *unanswered(struct cm_send *send, struct ib_cm_event *event)
{
	struct cm_conn *conn;

	guard(mutex)(&send->cm->mutex);
	conn = cm_find(send->cm, send->local_id);
	if (!conn || conn->repeating != send->buf)
		return NULL;
	conn->repeating = NULL;
	event->event = conn->state == CM_REP_SENT ? IB_CM_REP_ERROR : IB_CM_DREQ_ERROR;
	return cm_advance(conn, CM_NO_ANSWER) ? conn : NULL;
}

static void cm_sent_work(struct work_struct *work)
{
	struct cm_send *send = container_of(work, struct cm_send, work);
	struct ib_cm_event event = {};
	struct cm_conn *conn;

	guard(mutex)(&send->cm->event_mutex);
	conn = unanswered(send, &event);
	free_send(send);
	if (conn)
		cm_tell_consumer(conn, &event);
}

/* A consumer's handler may hold our locks for long, and the port's MADs must not wait for it. */
void cm_message_sent(struct ib_mad_agent *agent, struct ib_mad_send_wc *sent)
{
	struct cm_send *send = sent->send_buf->context[0];

	if (!send->local_id) {
		free_send(send);
		return;
	}
	INIT_WORK(&send->work, cm_sent_work);
	queue_work(send->cm->wq, &send->work);
}

struct cm_conn *ib_cm_alloc_conn(struct cm_device *cm, struct ib_device *device,
				 ib_cm_handler handler, void *context)
{
	struct cm_conn *conn = kzalloc(sizeof(*conn), GFP_KERNEL);

	if (!conn)
		return NULL;
	conn->id = (struct ib_cm_id){ .device = device, .cm_handler = handler, .context = context };
	conn->cm = cm;
	conn->state = CM_IDLE;
	INIT_WORK(&conn->data_work, cm_data_work);
	INIT_DELAYED_WORK(&conn->time_wait_work, cm_time_wait_work);
	return conn;
}

/**
 * ib_destroy_cm_id() - end a connection or stop listening
 * @id: in any state
 *
 * The peer is told once, and is not waited for. On return no handler is running.
 */
void ib_destroy_cm_id(struct ib_cm_id *id)
{
	struct cm_conn *conn = to_cm_conn(id);

	scoped_guard(mutex, &conn->cm->event_mutex)
		withdraw(conn);
	cancel_work_sync(&conn->data_work);
	cancel_delayed_work_sync(&conn->time_wait_work);
	kfree(conn);
}
EXPORT_SYMBOL_GPL(ib_destroy_cm_id);

/**
 * ib_cm_listen() - take the requests for a service, on all ports of the ID's adapter
 * @id: a new one
 * @service_id: the service
 *
 * Return: 0, -EBUSY if the service has a listener there, or -EINVAL if @id is not new.
 */
int ib_cm_listen(struct ib_cm_id *id, __be64 service_id)
{
	struct cm_conn *conn = to_cm_conn(id);

	guard(mutex)(&conn->cm->mutex);
	if (cm_find_listener(conn->cm, service_id))
		return -EBUSY;
	if (conn->local_id || !cm_allows(conn, CM_LISTEN))
		return -EINVAL;
	conn->service_id = service_id;
	cm_advance(conn, CM_LISTEN);
	hlist_add_head(&conn->node, &conn->cm->listeners);
	return 0;
}
EXPORT_SYMBOL_GPL(ib_cm_listen);

/**
 * ib_cm_notify() - report that data has arrived, which is as good as the peer's RTU
 * @id: the connection
 * @event: must be IB_EVENT_COMM_EST
 *
 * Context: Any.
 * Return: 0, or -EINVAL for another event.
 */
int ib_cm_notify(struct ib_cm_id *id, enum ib_event_type event)
{
	if (event != IB_EVENT_COMM_EST)
		return -EINVAL;
	queue_work(to_cm_conn(id)->cm->wq, &to_cm_conn(id)->data_work);
	return 0;
}
EXPORT_SYMBOL_GPL(ib_cm_notify);
