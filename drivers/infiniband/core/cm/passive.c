// SPDX-License-Identifier: GPL-2.0
/* The passive side of the handshake: checking a received REQ, and sending the REP */

#include <linux/bitfield.h>
#include <linux/slab.h>
#include <rdma/ib_cache.h>

#include "close.h"
#include "id.h"
#include "passive.h"
#include "send.h"
#include "state.h"
#include "table.h"
#include "trace.h"

static int ib_cm_reject_req(const struct cm_incoming *in, enum ib_cm_rej_reason reason,
			    const char *cause)
{
	struct cm_rej rej = { .ids.remote = in->message.ids.local, .reason = cpu_to_be16(reason) };
	struct ib_mad_agent *agent = in->peer.port->agent;

	trace_ib_cm_reject(&in->peer, &in->message, reason, cause);
	cm_notice(agent->device,
		  "port %u: rejected a REQ from LID %u for service ID %016llx: %s\n",
		  agent->port_num, in->peer.address.ib.dlid,
		  be64_to_cpu(in->message.req.service_id), cause);
	ib_cm_send_once(&in->peer, CM_REJ, &rej);
	return -ECONNREFUSED;
}

/*
 * A REQ that reuses a connection's QPN under a new communication ID shows that connection
 * to be stale. One from another LID counts as another peer's, and closes nothing.
 */
static int ib_cm_check_duplicate_or_stale(const struct cm_incoming *in)
{
	const struct cm_request *req = &in->message.req;
	struct cm_conn *conn;

	conn = ib_cm_find_by_remote_id(&in->peer, req->ca_guid, in->message.ids.local);
	if (conn) {
		ib_cm_count_duplicate(in);
		if (conn->state == IB_CM_REQ_RCVD)
			ib_cm_send_mra(conn, CM_MESSAGE_REQ);
		return -EALREADY;
	}

	conn = ib_cm_find_by_remote_qpn(&in->peer, req->ca_guid, req->qpn);
	if (!conn)
		return 0;
	ib_cm_reject_req(in, IB_CM_REJ_STALE_CONN,
			 "its QPN is in a stale connection, which is being closed");
	ib_cm_close_stale(conn);
	return -ECONNREFUSED;
}

/* A REQ from another subnet has permissive LIDs, so those of its packet are used. */
static int ib_cm_take_path(const struct cm_incoming *in, struct cm_qp_terms *qp)
{
	struct ib_device *device = in->peer.port->agent->device;
	const struct cm_request *req = &in->message.req;
	u32 port = in->peer.address.port_num;
	struct ib_port_attr port_attr;
	int gid_index;

	if (req->rej_reason)
		return ib_cm_reject_req(in, req->rej_reason, req->cause);
	if (ib_get_cached_port_attr(device, port, &port_attr) || req->mtu > port_attr.max_mtu)
		return ib_cm_reject_req(in, IB_CM_REJ_INVALID_MTU,
					"its path MTU exceeds the port's");
	if (ib_find_cached_pkey(device, port, be16_to_cpu(req->pkey), &qp->pkey_index))
		return ib_cm_reject_req(in, IB_CM_REJ_INVALID_GID,
					"the port is not in its partition");
	if ((be16_to_cpu(req->pkey) & IB_PKEY_PARTITION) != in->peer.partition)
		return ib_cm_reject_req(in, IB_CM_REJ_INVALID_GID,
					"it was sent outside the partition that it names");
	gid_index = ib_find_cached_gid_index(device, port, &req->own_gid);
	if (gid_index < 0)
		return ib_cm_reject_req(in, IB_CM_REJ_INVALID_GID, "it names another port's GID");

	qp->path = in->peer.address;
	qp->path.sl = req->sl;
	qp->path.static_rate = req->rate;
	if (req->peer_lid != IB_LID_PERMISSIVE)
		qp->path.ib.dlid = be16_to_cpu(req->peer_lid);
	if (req->own_lid != IB_LID_PERMISSIVE)
		qp->path.ib.src_path_bits = be16_to_cpu(req->own_lid) & (BIT(port_attr.lmc) - 1);
	qp->path.grh = req->route;
	qp->path.grh.sgid_index = gid_index;
	return 0;
}

bool ib_cm_recv_req(struct cm_incoming *in)
{
	const struct cm_request *req = &in->message.req;
	struct cm_qp_terms qp = {
		.type = req->qp_type,
		.remote_qpn = req->qpn,
		.sq_psn = req->psn,
		.mtu = req->mtu,
		.responder_resources = req->initiator_depth,
		.initiator_depth = req->responder_resources,
		.ack_timeout = req->ack_timeout,
		.retry = req->retry,
		.rnr_retry = req->rnr_retry,
	};
	struct cm_conn *listener, *conn;

	if (ib_cm_check_duplicate_or_stale(in))
		return false;
	listener = ib_cm_find_listener(in->peer.port->cm, req->service_id);
	if (!listener) {
		ib_cm_reject_req(in, IB_CM_REJ_INVALID_SERVICE_ID,
				 "the service ID has no listener");
		return false;
	}
	if (ib_cm_take_path(in, &qp) || ib_cm_backlog_is_full(listener, &in->peer))
		return false;
	conn = ib_cm_alloc_conn(listener->cm, &listener->id);
	if (!conn) {
		ib_cm_reject_req(in, IB_CM_REJ_NO_RESOURCES, "out of memory");
		return false;
	}

	conn->qp = qp;
	conn->remote_ca_guid = req->ca_guid;
	conn->response_timeout_ms = req->response_timeout_ms;
	conn->max_cm_retries = req->max_cm_retries;
	ib_cm_queue_request(listener, conn, in);
	return true;
}

/**
 * ib_send_cm_rep() - accept a REQ with a REP
 * @id: its connection
 * @param: the local QP, which is ready to receive, and what to tell the peer
 *
 * IB_CM_RTU_RECEIVED, IB_CM_USER_ESTABLISHED, IB_CM_REJ_RECEIVED, IB_CM_DREQ_RECEIVED
 * or IB_CM_REP_ERROR follows.
 *
 * Return: 0, or an error, which is -EINVAL if the REQ has had its REP or a REJ.
 */
int ib_send_cm_rep(struct ib_cm_id *id, struct ib_cm_rep_param *param)
{
	struct cm_conn *conn = to_cm_conn(id);
	struct cm_rep rep = {
		.ids = ib_cm_comm_ids(conn),
		.qpn = be32_encode_bits(param->qp_num, CM_QPN),
		.psn = be32_encode_bits(param->starting_psn, CM_PSN),
		.responder_resources = param->responder_resources,
		.initiator_depth = param->initiator_depth,
		.ack_delay = FIELD_PREP(CM_TIME_CODE, id->device->attrs.local_ca_ack_delay) |
			     CM_REP_FAILOVER_UNSUPPORTED |
			     (param->flow_control ? CM_REP_FLOW_CONTROL : 0),
		.rnr_retry = FIELD_PREP(CM_REP_RNR_RETRY, param->rnr_retry_count) |
			     (param->srq ? CM_REP_SRQ : 0),
		.ca_guid = id->device->node_guid,
	};
	int err;

	guard(mutex)(&conn->cm->mutex);
	if (!ib_cm_can_transition(conn, CM_SEND_REP))
		return -EINVAL;
	err = ib_cm_copy_private(&rep, param->private_data, param->private_data_len) ?:
	      ib_cm_send_with_retries(conn, CM_SEND_REP, CM_REP, &rep);
	if (err)
		return err;

	conn->qp.local_qpn = param->qp_num & FIELD_MAX(CM_QPN);
	conn->qp.rq_psn = param->starting_psn & FIELD_MAX(CM_PSN);
	conn->qp.responder_resources = rep.responder_resources;
	conn->qp.initiator_depth = rep.initiator_depth;
	return 0;
}
EXPORT_SYMBOL_GPL(ib_send_cm_rep);
