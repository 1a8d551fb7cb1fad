// SPDX-License-Identifier: GPL-2.0
/* The lifetime of a CM ID, and the events that do not come from the peer */

#include <linux/slab.h>

#include "id.h"
#include "send.h"
#include "state.h"
#include "table.h"
#include "trace.h"

/* Afterwards no message finds the connection, and its work items do nothing. */
static void ib_cm_close_conn(struct cm_conn *conn)
{
	lockdep_assert_held(&conn->cm->event_mutex);
	guard(mutex)(&conn->cm->mutex);
	ib_cm_send_on_destroy(conn);
	trace_ib_cm_destroy(conn);
	ib_cm_cancel_retries(conn);
	hlist_del_init(&conn->node);
	hash_del(&conn->id_node);
	conn->state = IB_CM_IDLE;
}

/* The caller runs on the ordered workqueue, so the connection's other work is not running. */
static void ib_cm_destroy_conn(struct cm_conn *conn)
{
	ib_cm_close_conn(conn);
	cancel_work(&conn->comm_est_work);
	cancel_delayed_work(&conn->timewait_work);
	kfree(conn);
}

/* Frees @conn if the handler returns non-zero. */
void ib_cm_call_handler(struct cm_conn *conn, const struct ib_cm_event *event)
{
	lockdep_assert_held(&conn->cm->event_mutex);
	lockdep_assert_not_held(&conn->cm->mutex);
	if (conn->id.cm_handler(&conn->id, event))
		ib_cm_destroy_conn(conn);
}

static void ib_cm_local_input(struct cm_conn *conn, enum cm_input input, enum ib_cm_event_type type)
{
	guard(mutex)(&conn->cm->event_mutex);
	scoped_guard(mutex, &conn->cm->mutex)
		if (!ib_cm_transition(conn, input))
			return;
	ib_cm_call_handler(conn, &(struct ib_cm_event){ .event = type });
}

static void ib_cm_comm_est_work(struct work_struct *work)
{
	ib_cm_local_input(container_of(work, struct cm_conn, comm_est_work), CM_COMM_EST,
			  IB_CM_USER_ESTABLISHED);
}

static void ib_cm_timewait_work(struct work_struct *work)
{
	ib_cm_local_input(container_of(work, struct cm_conn, timewait_work.work), CM_TIMEWAIT_EXIT,
			  IB_CM_TIMEWAIT_EXIT);
}

/* Returns the connection if the message was still pending, which means that it timed out. */
static struct cm_conn *ib_cm_handle_timeout(struct cm_send *send, struct ib_cm_event *event)
{
	struct cm_conn *conn;

	guard(mutex)(&send->cm->mutex);
	conn = ib_cm_find_by_local_id(send->cm, send->local_id);
	if (!conn || conn->pending_mad != send->buf)
		return NULL;
	conn->pending_mad = NULL;
	event->event = conn->state == IB_CM_REP_SENT ? IB_CM_REP_ERROR : IB_CM_DREQ_ERROR;
	return ib_cm_transition(conn, CM_TIMEOUT) ? conn : NULL;
}

static void ib_cm_send_done_work(struct work_struct *work)
{
	struct cm_send *send = container_of(work, struct cm_send, work);
	struct ib_cm_event event = {};
	struct cm_conn *conn;

	guard(mutex)(&send->cm->event_mutex);
	conn = ib_cm_handle_timeout(send, &event);
	ib_cm_free_send(send);
	if (conn)
		ib_cm_call_handler(conn, &event);
}

/*
 * The CM's mutexes can be held for long, so a send that needs them moves to the CM's
 * workqueue and does not block the port's other MADs.
 */
void ib_cm_send_handler(struct ib_mad_agent *agent, struct ib_mad_send_wc *sent)
{
	struct cm_send *send = sent->send_buf->context[0];

	if (!send->local_id) {
		ib_cm_free_send(send);
		return;
	}
	INIT_WORK(&send->work, ib_cm_send_done_work);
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
	conn->state = IB_CM_IDLE;
	INIT_WORK(&conn->comm_est_work, ib_cm_comm_est_work);
	INIT_DELAYED_WORK(&conn->timewait_work, ib_cm_timewait_work);
	return conn;
}

/**
 * ib_destroy_cm_id() - end a connection or stop listening
 * @id: in any state
 *
 * The REJ, DREQ or DREP that the state calls for is sent once, and no response is
 * awaited. On return no handler is running.
 */
void ib_destroy_cm_id(struct ib_cm_id *id)
{
	struct cm_conn *conn = to_cm_conn(id);

	scoped_guard(mutex, &conn->cm->event_mutex)
		ib_cm_close_conn(conn);
	cancel_work_sync(&conn->comm_est_work);
	cancel_delayed_work_sync(&conn->timewait_work);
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
	if (ib_cm_find_listener(conn->cm, service_id))
		return -EBUSY;
	if (conn->local_id || !ib_cm_can_transition(conn, CM_LISTEN))
		return -EINVAL;
	conn->service_id = service_id;
	ib_cm_transition(conn, CM_LISTEN);
	hlist_add_head(&conn->node, &conn->cm->listeners);
	return 0;
}
EXPORT_SYMBOL_GPL(ib_cm_listen);

/**
 * ib_cm_notify() - report COMM_EST, which establishes a connection whose RTU has not arrived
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
	queue_work(to_cm_conn(id)->cm->wq, &to_cm_conn(id)->comm_est_work);
	return 0;
}
EXPORT_SYMBOL_GPL(ib_cm_notify);
