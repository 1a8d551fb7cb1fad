// SPDX-License-Identifier: GPL-2.0
/* Connections: their states, their tables and their end */

#include <linux/random.h>
#include <linux/slab.h>

#include "cm.h"
#include "trace.h"

/* An input that has no entry is refused, or ignored if it came from the peer. */
static const u8 cm_next_state[CM_STATES][CM_INPUTS] = {
	[CM_IDLE] = {
		[CM_LISTEN]		= CM_LISTENING,
		[CM_GOT_REQ]		= CM_REQ_RECEIVED,
	},
	[CM_REQ_RECEIVED] = {
		[CM_SEND_REP]		= CM_REP_SENT,
		[CM_SEND_REJ]		= CM_IDLE,
		[CM_GOT_REJ]		= CM_IDLE,
	},
	[CM_REP_SENT] = {
		[CM_GOT_RTU]		= CM_ESTABLISHED,
		[CM_GOT_DATA]		= CM_ESTABLISHED,
		[CM_GOT_MRA]		= CM_REP_SENT,
		[CM_GOT_DREQ]		= CM_DREQ_RECEIVED,
		[CM_GOT_REJ]		= CM_IDLE,
		[CM_SEND_REJ]		= CM_IDLE,
		[CM_NO_ANSWER]		= CM_IDLE,
	},
	[CM_ESTABLISHED] = {
		[CM_SEND_DREQ]		= CM_DREQ_SENT,
		[CM_GOT_DREQ]		= CM_DREQ_RECEIVED,
		[CM_GOT_REJ]		= CM_TIME_WAIT,
	},
	[CM_DREQ_SENT] = {
		[CM_GOT_DREP]		= CM_TIME_WAIT,
		[CM_GOT_DREQ]		= CM_DREQ_RECEIVED,
		[CM_GOT_REJ]		= CM_TIME_WAIT,
		[CM_NO_ANSWER]		= CM_TIME_WAIT,
	},
	[CM_DREQ_RECEIVED] = {
		[CM_SEND_DREP]		= CM_TIME_WAIT,
	},
	[CM_TIME_WAIT] = {
		[CM_TIME_WAIT_OVER]	= CM_IDLE,
	},
};

/*
 * Any node can put any GUID, QP number or ID into a message. What the fabric
 * vouches for is the packet's source and its partition.
 */
bool cm_is_with(const struct cm_conn *conn, const struct cm_peer *peer)
{
	const struct rdma_ah_attr *known = &conn->peer.address, *sender = &peer->address;

	if (conn->peer.port != peer->port || conn->peer.partition != peer->partition ||
	    (known->ib.dlid ^ sender->ib.dlid) >> peer->lmc)
		return false;
	/* All nodes behind a router have its LID. */
	return !(known->ah_flags & sender->ah_flags & IB_AH_GRH) ||
	       !memcmp(&known->grh.dgid, &sender->grh.dgid, sizeof(sender->grh.dgid));
}

bool cm_allows(const struct cm_conn *conn, enum cm_input input)
{
	lockdep_assert_held(&conn->cm->mutex);
	return cm_next_state[conn->state][input];
}

/* The one place where a state changes. Returns whether @input was allowed. */
bool cm_advance(struct cm_conn *conn, enum cm_input input)
{
	enum cm_state next = cm_next_state[conn->state][input];

	lockdep_assert_held(&conn->cm->mutex);
	if (!next || next == conn->state)
		return next;

	trace_ib_cm_state(conn, input, next);
	conn->state = next;
	cm_stop_repeating(conn);
	/* From here on the peer may use its ID and its QP number again. */
	if (next == CM_IDLE || next == CM_TIME_WAIT)
		hash_del(&conn->node);
	if (next == CM_TIME_WAIT)
		queue_delayed_work(conn->cm->wq, &conn->time_wait_work,
				   msecs_to_jiffies(cm_time_to_ms(conn->req.ack_timeout)));
	return true;
}

struct cm_conn *cm_find(struct cm_device *cm, u32 local_id)
{
	struct cm_conn *conn;

	lockdep_assert_held(&cm->mutex);
	hash_for_each_possible(cm->by_local_id, conn, id_node, local_id)
		if (conn->local_id == local_id)
			return conn;
	return NULL;
}

struct cm_conn *cm_find_listener(struct cm_device *cm, __be64 service_id)
{
	struct cm_conn *conn;

	lockdep_assert_held(&cm->mutex);
	hlist_for_each_entry(conn, &cm->listeners, node)
		if (conn->service_id == service_id)
			return conn;
	return NULL;
}

struct cm_conn *cm_find_by_remote_id(const struct cm_peer *peer, __be64 ca_guid, __be32 remote_id)
{
	struct cm_conn *conn;

	lockdep_assert_held(&peer->port->cm->mutex);
	hash_for_each_possible(peer->port->cm->by_peer, conn, node, be64_to_cpu(ca_guid))
		if (conn->req.ca_guid == ca_guid && conn->remote_id == remote_id &&
		    cm_is_with(conn, peer))
			return conn;
	return NULL;
}

struct cm_conn *cm_find_by_remote_qpn(const struct cm_peer *peer, __be64 ca_guid, u32 qpn)
{
	struct cm_conn *conn;

	lockdep_assert_held(&peer->port->cm->mutex);
	hash_for_each_possible(peer->port->cm->by_peer, conn, node, be64_to_cpu(ca_guid))
		if (conn->req.ca_guid == ca_guid && conn->req.qpn == qpn && cm_is_with(conn, peer))
			return conn;
	return NULL;
}

/* Enters a new request into the tables. IDs are random, so one from before a reboot misses. */
void cm_admit(struct cm_conn *conn)
{
	lockdep_assert_held(&conn->cm->mutex);
	do
		conn->local_id = get_random_u32_above(0);
	while (cm_find(conn->cm, conn->local_id));

	hash_add(conn->cm->by_local_id, &conn->id_node, conn->local_id);
	hash_add(conn->cm->by_peer, &conn->node, be64_to_cpu(conn->req.ca_guid));
	cm_advance(conn, CM_GOT_REQ);
}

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

/**
 * ib_create_cm_id() - make an ID for listening
 * @device: the adapter; the caller is its client, and destroys the ID before it detaches
 * @handler: gets the requests, and the events of their connections
 * @context: the caller's own
 *
 * Return: the ID, or an ERR_PTR(), which is -ENODEV if the connection manager
 * is not attached to @device. A client whose add() then fails is tried again after it.
 */
struct ib_cm_id *ib_create_cm_id(struct ib_device *device, ib_cm_handler handler, void *context)
{
	struct cm_device *cm = ib_get_client_data(device, &cm_client);
	struct cm_conn *conn;

	if (!cm)
		return ERR_PTR(-ENODEV);
	conn = kzalloc(sizeof(*conn), GFP_KERNEL);
	if (!conn)
		return ERR_PTR(-ENOMEM);

	conn->id = (struct ib_cm_id){ .device = device, .cm_handler = handler, .context = context };
	conn->cm = cm;
	conn->state = CM_IDLE;
	INIT_WORK(&conn->data_work, cm_data_work);
	INIT_DELAYED_WORK(&conn->time_wait_work, cm_time_wait_work);
	return &conn->id;
}
EXPORT_SYMBOL_GPL(ib_create_cm_id);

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
