// SPDX-License-Identifier: GPL-2.0
/*
 * Received messages. One that names no connection of its sender's, or is not valid in the
 * connection's state, is ignored.
 */

#include <rdma/ib_cache.h>

#include "id.h"
#include "recv.h"
#include "request.h"
#include "send.h"
#include "state.h"
#include "table.h"

static struct cm_conn *ib_cm_find_by_comm_ids(const struct cm_peer *peer,
					      const struct cm_comm_ids *ids)
{
	struct cm_conn *conn = ib_cm_find_by_local_id(peer->port->cm, be32_to_cpu(ids->remote));

	if (!conn || conn->remote_id != ids->local || !ib_cm_peer_matches(conn, peer))
		return NULL;
	return conn;
}

/* This and the handlers below return the connection if its consumer must get an event. */
static struct cm_conn *ib_cm_apply_input(const struct cm_peer *peer,
					 const struct cm_message *message, enum cm_input input)
{
	struct cm_conn *conn = ib_cm_find_by_comm_ids(peer, &message->ids);

	return conn && ib_cm_transition(conn, input) ? conn : NULL;
}

static struct cm_conn *ib_cm_handle_mra(const struct cm_peer *peer,
					const struct cm_message *message)
{
	struct cm_conn *conn = ib_cm_apply_input(peer, message, CM_RECV_MRA);

	if (conn && conn->pending_mad)
		ib_modify_mad(conn->pending_mad,
			      message->mra.wait_ms + ib_cm_time_to_ms(conn->req.ack_timeout));
	return conn;
}

static struct cm_conn *ib_cm_handle_rej(const struct cm_peer *peer,
					const struct cm_message *message)
{
	struct cm_conn *conn;

	if (!message->rej.has_ca_guid)
		return ib_cm_apply_input(peer, message, CM_RECV_REJ);
	conn = ib_cm_find_by_remote_id(peer, message->rej.ca_guid, message->ids.local);
	return conn && ib_cm_transition(conn, CM_RECV_REJ) ? conn : NULL;
}

static struct cm_conn *ib_cm_handle_dreq(const struct cm_peer *peer,
					 const struct cm_message *message)
{
	struct cm_conn *conn = ib_cm_find_by_comm_ids(peer, &message->ids);

	/* The connection has ended already: the DREP was lost, or this node has restarted. */
	if (!conn || conn->state == IB_CM_TIMEWAIT || conn->state == IB_CM_IDLE) {
		ib_cm_send_drep_no_conn(peer, &message->ids);
		return NULL;
	}
	if (message->dreq.qpn != conn->local_qpn || !ib_cm_transition(conn, CM_RECV_DREQ))
		return NULL;
	conn->peer.tid = peer->tid;
	return conn;
}

static struct cm_conn *ib_cm_dispatch(const struct cm_peer *peer, const struct cm_message *message,
				      struct ib_cm_event *event)
{
	guard(mutex)(&peer->port->cm->mutex);
	switch (message->attr_id) {
	case CM_MRA:
		event->event = IB_CM_MRA_RECEIVED;
		return ib_cm_handle_mra(peer, message);
	case CM_REJ:
		event->event = IB_CM_REJ_RECEIVED;
		event->param.rej_rcvd.reason = message->rej.reason;
		return ib_cm_handle_rej(peer, message);
	case CM_RTU:
		event->event = IB_CM_RTU_RECEIVED;
		return ib_cm_apply_input(peer, message, CM_RECV_RTU);
	case CM_DREQ:
		event->event = IB_CM_DREQ_RECEIVED;
		return ib_cm_handle_dreq(peer, message);
	case CM_DREP:
		event->event = IB_CM_DREP_RECEIVED;
		return ib_cm_apply_input(peer, message, CM_RECV_DREP);
	default:
		return NULL;
	}
}

/* Fills in @peer. Returns NULL, or why the message must be dropped. */
static const char *ib_cm_identify_sender(struct cm_peer *peer,
					 const struct ib_mad_recv_wc *received)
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

void ib_cm_handle_message(struct cm_port *port, struct ib_mad_recv_wc *received)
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

	fault = ib_cm_identify_sender(&peer, received) ?:
		ib_cm_parse(received->recv_buf.mad, received->mad_len, &message);
	if (fault) {
		cm_notice(agent->device, "port %u: dropped a CM message from LID %u: %s\n",
			  agent->port_num, received->wc->slid, fault);
		return;
	}

	if (message.attr_id == CM_REQ) {
		ib_cm_handle_req(&peer, &message);
		return;
	}
	conn = ib_cm_dispatch(&peer, &message, &event);
	if (conn)
		ib_cm_call_handler(conn, &event);
}
