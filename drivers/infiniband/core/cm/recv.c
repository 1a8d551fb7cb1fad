// SPDX-License-Identifier: GPL-2.0
/*
 * Received messages. One that names no connection of its sender's, or is not valid in the
 * connection's state, is ignored. The function for each kind returns whether it has queued
 * the message as an event.
 */

#include <linux/slab.h>
#include <rdma/ib_cache.h>

#include "active.h"
#include "close.h"
#include "passive.h"
#include "recv.h"
#include "sidr.h"
#include "state.h"
#include "table.h"

static bool ib_cm_recv_mra(struct cm_incoming *in)
{
	enum cm_state due = in->message.mra.type == CM_MESSAGE_REQ ? IB_CM_REQ_SENT :
								     IB_CM_REP_SENT;
	struct cm_conn *conn = ib_cm_find_addressee(in);

	if (!conn || conn->state != due ||
	    !ib_cm_report(conn, CM_RECV_MRA, &in->event, IB_CM_MRA_RECEIVED))
		return false;
	ib_modify_mad(conn->pending_mad,
		      in->message.mra.wait_ms + ib_cm_time_to_ms(conn->qp.ack_timeout));
	return true;
}

static bool ib_cm_dispatch(struct cm_incoming *in)
{
	switch (in->message.attr_id) {
	case CM_REQ:
		return ib_cm_recv_req(in);
	case CM_MRA:
		return ib_cm_recv_mra(in);
	case CM_REJ:
		return ib_cm_recv_rej(in);
	case CM_REP:
		return ib_cm_recv_rep(in);
	case CM_RTU:
		return ib_cm_report(ib_cm_find_addressee(in), CM_RECV_RTU, &in->event,
				    IB_CM_RTU_RECEIVED);
	case CM_DREQ:
		return ib_cm_recv_dreq(in);
	case CM_DREP:
		return ib_cm_report(ib_cm_find_addressee(in), CM_RECV_DREP, &in->event,
				    IB_CM_DREP_RECEIVED);
	case CM_SIDR_REQ:
		return ib_cm_recv_sidr_req(in);
	case CM_SIDR_REP:
		return ib_cm_recv_sidr_rep(in);
	}
	return false;
}

/* Returns NULL, or why the message must be dropped. */
static const char *ib_cm_identify_sender(struct ib_mad_agent *agent,
					 const struct ib_mad_recv_wc *received,
					 struct cm_peer *peer)
{
	struct ib_port_attr port;
	u16 pkey;

	if (ib_get_cached_port_attr(agent->device, agent->port_num, &port) ||
	    ib_get_cached_pkey(agent->device, agent->port_num, received->wc->pkey_index, &pkey))
		return "its P_Key is not in the port's table";
	*peer = (struct cm_peer){
		.port = agent->context,
		.qpn = received->wc->src_qp,
		.pkey_index = received->wc->pkey_index,
		.partition = pkey & IB_PKEY_PARTITION,
		.lmc = port.lmc,
		.tid = received->recv_buf.mad->mad_hdr.tid,
	};
	if (ib_init_ah_attr_from_wc(agent->device, agent->port_num, received->wc,
				    received->recv_buf.grh, &peer->address))
		return "it is addressed to another port's GID";
	return NULL;
}

void ib_cm_recv_handler(struct ib_mad_agent *agent, struct ib_mad_send_buf *unused,
			struct ib_mad_recv_wc *received)
{
	struct cm_incoming *in __free(kfree) = kmalloc(sizeof(*in), GFP_KERNEL);
	struct cm_port *port = agent->context;
	const char *fault = "out of memory";

	if (in)
		fault = ib_cm_identify_sender(agent, received, &in->peer) ?:
			ib_cm_parse(received->recv_buf.mad, received->mad_len, &in->message);
	if (fault)
		ib_cm_log_drop(agent, received->wc->slid, fault);
	ib_free_recv_mad(received);
	if (fault)
		return;

	ib_cm_count(port, CM_RECEIVED, in->message.attr_id, 1);
	in->event.incoming = in;
	in->new_conn = NULL;
	guard(mutex)(&port->cm->mutex);
	if (port->agent && ib_cm_dispatch(in))
		in = NULL;
}
