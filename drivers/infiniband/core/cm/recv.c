// SPDX-License-Identifier: GPL-2.0
/*
 * Messages from peers. One that names no connection of its sender's, or does not
 * fit its state, is ignored.
 */

#include <rdma/ib_cache.h>

#include "id.h"
#include "recv.h"
#include "request.h"
#include "send.h"
#include "state.h"
#include "table.h"

static struct cm_conn *find_named(const struct cm_peer *peer, const struct cm_ids *ids)
{
	struct cm_conn *conn = cm_find(peer->port->cm, be32_to_cpu(ids->remote));

	return conn && conn->remote_id == ids->local && cm_is_with(conn, peer) ? conn : NULL;
}

/* Each of these returns the connection if its consumer must be told. */
static struct cm_conn *got_plain(const struct cm_peer *peer, const struct cm_message *message,
				 enum cm_input input)
{
	struct cm_conn *conn = find_named(peer, &message->ids);

	return conn && cm_advance(conn, input) ? conn : NULL;
}

static struct cm_conn *got_mra(const struct cm_peer *peer, const struct cm_message *message)
{
	struct cm_conn *conn = got_plain(peer, message, CM_GOT_MRA);

	if (conn && conn->repeating)
		ib_modify_mad(conn->repeating,
			      message->mra.wait_ms + cm_time_to_ms(conn->req.ack_timeout));
	return conn;
}

static struct cm_conn *got_rej(const struct cm_peer *peer, const struct cm_message *message)
{
	struct cm_conn *conn;

	if (!message->rej.names_adapter)
		return got_plain(peer, message, CM_GOT_REJ);
	conn = cm_find_by_remote_id(peer, message->rej.ca_guid, message->ids.local);
	return conn && cm_advance(conn, CM_GOT_REJ) ? conn : NULL;
}

static struct cm_conn *got_dreq(const struct cm_peer *peer, const struct cm_message *message)
{
	struct cm_conn *conn = find_named(peer, &message->ids);

	/* The connection is over already; its DREP was lost, or this end restarted. */
	if (!conn || conn->state == CM_TIME_WAIT || conn->state == CM_IDLE) {
		cm_confirm_dreq(peer, &message->ids);
		return NULL;
	}
	if (message->dreq.qpn != conn->local_qpn || !cm_advance(conn, CM_GOT_DREQ))
		return NULL;
	conn->peer.tid = peer->tid;
	return conn;
}

static struct cm_conn *interpret(const struct cm_peer *peer, const struct cm_message *message,
				 struct ib_cm_event *event)
{
	guard(mutex)(&peer->port->cm->mutex);
	switch (message->kind) {
	case CM_MRA:
		event->event = IB_CM_MRA_RECEIVED;
		return got_mra(peer, message);
	case CM_REJ:
		event->event = IB_CM_REJ_RECEIVED;
		event->param.rej_rcvd.reason = message->rej.reason;
		return got_rej(peer, message);
	case CM_RTU:
		event->event = IB_CM_RTU_RECEIVED;
		return got_plain(peer, message, CM_GOT_RTU);
	case CM_DREQ:
		event->event = IB_CM_DREQ_RECEIVED;
		return got_dreq(peer, message);
	case CM_DREP:
		event->event = IB_CM_DREP_RECEIVED;
		return got_plain(peer, message, CM_GOT_DREP);
	default:
		return NULL;
	}
}

/* Returns NULL, or why the message cannot be answered. */
static const char *identify_sender(struct cm_peer *peer, const struct ib_mad_recv_wc *received)
{
	const struct ib_mad_agent *agent = peer->port->agent;
	struct ib_port_attr port;
	u16 pkey;

	if (ib_get_cached_port_attr(agent->device, agent->port_num, &port) ||
	    ib_get_cached_pkey(agent->device, agent->port_num, peer->pkey_index, &pkey))
		return "its P_Key is not in the port's table";
	peer->partition = pkey & IB_PKEY_PARTITION;
	peer->lmc = port.lmc;

	if (ib_init_ah_attr_from_wc(agent->device, agent->port_num, received->wc,
				    received->recv_buf.grh, &peer->address))
		return "it is addressed to another port's GID";
	return NULL;
}

void cm_handle_message(struct cm_port *port, struct ib_mad_recv_wc *received)
{
	struct cm_peer peer = {
		.port = port,
		.qpn = received->wc->src_qp,
		.pkey_index = received->wc->pkey_index,
		.tid = received->recv_buf.mad->mad_hdr.tid,
	};
	struct ib_cm_event event = {};
	struct ib_mad_agent *agent;
	struct cm_message message;
	struct cm_conn *conn;
	const char *fault;

	guard(mutex)(&port->cm->event_mutex);
	agent = port->agent;
	if (!agent)
		return;

	fault = identify_sender(&peer, received) ?:
		cm_parse(received->recv_buf.mad, received->mad_len, &message);
	if (fault) {
		cm_notice(agent->device, "port %u: dropped a connection message from LID %u: %s\n",
			  agent->port_num, received->wc->slid, fault);
		return;
	}

	if (message.kind == CM_REQ) {
		cm_handle_req(&peer, &message);
		return;
	}
	conn = interpret(&peer, &message, &event);
	if (conn)
		cm_tell_consumer(conn, &event);
}
