// SPDX-License-Identifier: GPL-2.0
/* The lifetime of a CM ID, and calls to its consumer's handler */

#include <linux/slab.h>

#include "close.h"
#include "id.h"
#include "queue.h"
#include "state.h"
#include "table.h"
#include "trace.h"

/*
 * Afterwards nothing finds the connection, and its work item discards the events that are
 * left. Returns false if it was closed already; otherwise the caller puts the consumer's
 * reference.
 */
static bool ib_cm_close_conn(struct cm_conn *conn, bool tell_peer)
{
	lockdep_assert_held(&conn->cm->mutex);
	if (conn->is_closed)
		return false;
	if (tell_peer)
		ib_cm_send_on_destroy(conn);
	trace_ib_cm_destroy(conn);
	ib_cm_cancel_retries(conn);
	ib_cm_unhash(conn);
	conn->is_closed = true;
	conn->has_ended = true;
	if (cancel_delayed_work(&conn->timewait_work))
		refcount_dec(&conn->refcount);
	return true;
}

static void ib_cm_describe_req(const struct cm_incoming *in, struct sa_path_rec *path,
			       struct ib_cm_req_event_param *param)
{
	const struct cm_request *req = &in->message.req;

	*path = (struct sa_path_rec){
		.service_id = req->service_id,
		.dgid = req->route.dgid,
		.sgid = req->own_gid,
		.ib = { .dlid = cpu_to_be16(in->new_conn->qp.path.ib.dlid), .slid = req->own_lid },
		.flow_label = cpu_to_be32(req->route.flow_label),
		.hop_limit = req->route.hop_limit,
		.traffic_class = req->route.traffic_class,
		.reversible = 1,
		.pkey = req->pkey,
		.sl = req->sl,
		.mtu_selector = IB_SA_EQ,
		.mtu = req->mtu,
		.rate_selector = IB_SA_EQ,
		.rate = req->rate,
		.packet_life_time_selector = IB_SA_EQ,
		.packet_life_time = max(req->ack_timeout - 1, 0),
	};
	*param = (struct ib_cm_req_event_param){
		.port = in->peer.address.port_num,
		.primary_path = path,
		.remote_qpn = req->qpn,
		.qp_type = req->qp_type,
		.responder_resources = req->initiator_depth,
		.initiator_depth = req->responder_resources,
		.flow_control = req->flow_control,
		.retry_count = req->retry,
		.rnr_retry_count = req->rnr_retry,
		.srq = req->srq,
	};
}

static int ib_cm_call_handler(struct cm_conn *conn, const struct cm_event *queued)
{
	struct ib_cm_event event = { .event = queued->type };
	struct cm_incoming *in = queued->incoming;
	struct sa_path_rec path;

	switch (event.event) {
	case IB_CM_REQ_RECEIVED:
		ib_cm_describe_req(in, &path, &event.param.req_rcvd);
		break;
	case IB_CM_REP_RECEIVED:
		event.param.rep_rcvd = in->message.rep;
		break;
	case IB_CM_REJ_RECEIVED:
		event.param.rej_rcvd.reason = in->message.rej.reason;
		break;
	case IB_CM_SIDR_REQ_RECEIVED:
		event.param.sidr_req_rcvd.port = in->peer.address.port_num;
		event.param.sidr_req_rcvd.pkey = in->message.sidr_req.pkey;
		break;
	case IB_CM_SIDR_REP_RECEIVED:
		event.param.sidr_rep_rcvd = in->message.sidr_rep;
		break;
	default:
		break;
	}
	event.private_data = in ? in->message.private_data : NULL;
	return conn->id.cm_handler(&conn->id, &event);
}

/* The event is @owner's own, or a request that @owner listens for. Drops the mutex meanwhile. */
static void ib_cm_deliver(struct cm_conn *owner, struct cm_event *event)
{
	struct cm_conn *new_conn = event->incoming ? event->incoming->new_conn : NULL;
	struct cm_conn *conn = new_conn ?: owner;
	int err = -ESHUTDOWN;

	if (!owner->is_closed) {
		mutex_unlock(&owner->cm->mutex);
		err = ib_cm_call_handler(conn, event);
		mutex_lock(&owner->cm->mutex);
	}
	if (err && ib_cm_close_conn(conn, !new_conn || err != -ENOMEM))
		ib_cm_put_conn(conn);
	kfree(event->incoming);
	if (!new_conn)
		return;

	owner->backlog--;
	new_conn->is_new = false;
	if (!list_empty(&new_conn->events))
		ib_cm_schedule_events(new_conn);
	ib_cm_put_conn(new_conn);
}

static void ib_cm_event_work(struct work_struct *work)
{
	struct cm_conn *conn = container_of(work, struct cm_conn, event_work);

	mutex_lock(&conn->cm->mutex);
	if (xchg(&conn->comm_est_pending, 0))
		ib_cm_report(conn, CM_COMM_EST, &conn->comm_est, IB_CM_USER_ESTABLISHED);
	while (!conn->is_new && !list_empty(&conn->events)) {
		struct cm_event *event = list_first_entry(&conn->events, struct cm_event, node);

		list_del(&event->node);
		ib_cm_deliver(conn, event);
		cond_resched();
	}
	mutex_unlock(&conn->cm->mutex);
	ib_cm_put_conn(conn);
}

static void ib_cm_timewait_work(struct work_struct *work)
{
	struct cm_conn *conn = container_of(work, struct cm_conn, timewait_work.work);

	scoped_guard(mutex, &conn->cm->mutex)
		ib_cm_report(conn, CM_TIMEWAIT_EXIT, &conn->timewait_exit, IB_CM_TIMEWAIT_EXIT);
	ib_cm_put_conn(conn);
}

struct cm_conn *ib_cm_alloc_conn(struct cm_device *cm, const struct ib_cm_id *id)
{
	struct cm_conn *conn = kzalloc(sizeof(*conn), GFP_KERNEL);

	if (!conn)
		return NULL;
	conn->id = *id;
	conn->cm = cm;
	conn->state = IB_CM_IDLE;
	refcount_set(&conn->refcount, 1);
	INIT_LIST_HEAD(&conn->events);
	INIT_WORK(&conn->event_work, ib_cm_event_work);
	INIT_DELAYED_WORK(&conn->timewait_work, ib_cm_timewait_work);
	return conn;
}

bool ib_cm_backlog_is_full(const struct cm_conn *listener, const struct cm_peer *peer)
{
	if (listener->backlog < CM_MAX_BACKLOG)
		return false;
	ib_cm_log_drop(peer->port->agent, peer->address.ib.dlid, "too many are queued");
	return true;
}

/* Starts a connection from a received request, and queues that for the listener's handler. */
void ib_cm_queue_request(struct cm_conn *listener, struct cm_conn *conn, struct cm_incoming *in)
{
	bool is_sidr = conn->qp.type == IB_QPT_UD;

	conn->remote_id = in->message.ids.local;
	conn->peer = in->peer;
	conn->is_new = true;
	ib_cm_assign_local_id(conn);
	ib_cm_hash_remote(conn);
	ib_cm_transition(conn, is_sidr ? CM_RECV_SIDR_REQ : CM_RECV_REQ);

	refcount_inc(&conn->refcount);
	in->new_conn = conn;
	listener->backlog++;
	ib_cm_queue_event(listener, &in->event,
			  is_sidr ? IB_CM_SIDR_REQ_RECEIVED : IB_CM_REQ_RECEIVED);
}

/**
 * ib_destroy_cm_id() - end a connection or stop listening
 * @id: in any state. A shared listener goes with its last user.
 *
 * The REJ, DREQ, DREP or SIDR_REP that the state calls for is sent once, and no response
 * is awaited. On return no handler is running for the ID.
 */
void ib_destroy_cm_id(struct ib_cm_id *id)
{
	struct cm_conn *conn = to_cm_conn(id);
	DECLARE_COMPLETION_ONSTACK(freed);

	scoped_guard(mutex, &conn->cm->mutex) {
		if (conn->sharers && --conn->sharers)
			return;
		conn->freed = &freed;
		if (ib_cm_close_conn(conn, true))
			ib_cm_put_conn(conn);
	}
	wait_for_completion(&freed);
}
EXPORT_SYMBOL_GPL(ib_destroy_cm_id);

int ib_cm_start_listening(struct cm_conn *conn, __be64 service_id)
{
	if (ib_cm_find_listener(conn->cm, service_id))
		return -EBUSY;
	if (!ib_cm_can_transition(conn, CM_LISTEN))
		return -EINVAL;
	conn->id.service_id = service_id;
	ib_cm_transition(conn, CM_LISTEN);
	ib_cm_hash_listener(conn);
	return 0;
}

/**
 * ib_cm_listen() - take the requests for a service, on all ports of the ID's adapter
 * @id: a new one
 * @service_id: the service
 *
 * Return: 0, -EBUSY if the service has a listener there, or -EINVAL if @id is not new.
 */
int ib_cm_listen(struct ib_cm_id *id, __be64 service_id)
{
	guard(mutex)(&to_cm_conn(id)->cm->mutex);
	return ib_cm_start_listening(to_cm_conn(id), service_id);
}
EXPORT_SYMBOL_GPL(ib_cm_listen);

/**
 * ib_cm_notify() - report COMM_EST, which establishes a connection whose RTU has not arrived
 * @id: the connection
 * @event: must be IB_EVENT_COMM_EST
 *
 * Context: Any.
 * Return: 0, -EISCONN if it is established already, or -EINVAL for another event.
 */
int ib_cm_notify(struct ib_cm_id *id, enum ib_event_type event)
{
	struct cm_conn *conn = to_cm_conn(id);

	if (event != IB_EVENT_COMM_EST)
		return -EINVAL;
	if (READ_ONCE(conn->state) == IB_CM_ESTABLISHED)
		return -EISCONN;
	WRITE_ONCE(conn->comm_est_pending, 1);
	ib_cm_schedule_events(conn);
	return 0;
}
EXPORT_SYMBOL_GPL(ib_cm_notify);

/**
 * ib_prepare_cm_mra() - ask for more time, should the peer repeat its REQ or REP
 * @id: a connection that has yet to respond to one of those
 *
 * Return: 0, or -EINVAL.
 */
int ib_prepare_cm_mra(struct ib_cm_id *id)
{
	struct cm_conn *conn = to_cm_conn(id);

	guard(mutex)(&conn->cm->mutex);
	if (conn->state != IB_CM_REQ_RCVD && conn->state != IB_CM_REP_RCVD)
		return -EINVAL;
	conn->sends_mra = true;
	return 0;
}
EXPORT_SYMBOL_GPL(ib_prepare_cm_mra);
