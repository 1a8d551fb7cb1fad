// SPDX-License-Identifier: GPL-2.0
/* A received REQ: checks for duplicates, stale connections and its path; the QP's attributes */

#include <linux/slab.h>
#include <rdma/ib_cache.h>

#include "id.h"
#include "request.h"
#include "send.h"
#include "state.h"
#include "table.h"
#include "trace.h"

static int ib_cm_reject_req(const struct cm_peer *peer, const struct cm_message *message,
			    enum ib_cm_rej_reason reason, const char *cause)
{
	struct ib_mad_agent *agent = peer->port->agent;

	trace_ib_cm_reject(peer, message, reason, cause);
	cm_notice(agent->device,
		  "port %u: rejected a REQ from LID %u for service ID %016llx: %s\n",
		  agent->port_num, peer->address.ib.dlid, be64_to_cpu(message->req.service_id),
		  cause);
	ib_cm_send_rej_no_conn(peer, message->ids.local, reason);
	return -ECONNREFUSED;
}

/*
 * A REQ that reuses a connection's QPN under a new communication ID shows that connection
 * to be stale. One from another LID counts as another peer's, and closes nothing.
 */
static int ib_cm_check_duplicate_or_stale(const struct cm_peer *peer,
					  const struct cm_message *message)
{
	struct cm_conn *stale;

	if (ib_cm_find_by_remote_id(peer, message->req.ca_guid, message->ids.local))
		return -EALREADY;

	stale = ib_cm_find_by_remote_qpn(peer, message->req.ca_guid, message->req.qpn);
	if (!stale)
		return 0;

	/* Unhashed at once, so that the peer's next REQ succeeds even if the DREQ is lost */
	hlist_del_init(&stale->node);
	ib_cm_reject_req(peer, message, IB_CM_REJ_STALE_CONN,
			 "its QPN is in a stale connection, which is being closed");
	ib_cm_send_dreq_locked(stale, NULL, 0);
	return -ECONNREFUSED;
}

/* A REQ from another subnet has permissive LIDs, so those of its packet are used. */
static int ib_cm_init_path(struct cm_conn *conn, const struct cm_message *message)
{
	const struct cm_request *req = &message->req;
	const struct cm_peer *peer = &conn->peer;
	struct ib_device *device = conn->id.device;
	u32 port = peer->address.port_num;
	struct ib_port_attr port_attr;
	int gid_index;

	if (req->rej_reason)
		return ib_cm_reject_req(peer, message, req->rej_reason, req->cause);
	if (ib_get_cached_port_attr(device, port, &port_attr) || req->mtu > port_attr.max_mtu)
		return ib_cm_reject_req(peer, message, IB_CM_REJ_INVALID_MTU,
					"its path MTU exceeds the port's");
	if (ib_find_cached_pkey(device, port, be16_to_cpu(req->pkey), &conn->pkey_index))
		return ib_cm_reject_req(peer, message, IB_CM_REJ_INVALID_GID,
					"the port is not in its partition");
	if ((be16_to_cpu(req->pkey) & IB_PKEY_PARTITION) != peer->partition)
		return ib_cm_reject_req(peer, message, IB_CM_REJ_INVALID_GID,
					"it was sent outside the partition that it names");
	gid_index = ib_find_cached_gid_index(device, port, &req->own_gid);
	if (gid_index < 0)
		return ib_cm_reject_req(peer, message, IB_CM_REJ_INVALID_GID,
					"it names another port's GID");

	conn->path = peer->address;
	conn->path.sl = req->sl;
	conn->path.static_rate = req->rate;
	if (req->peer_lid != IB_LID_PERMISSIVE)
		conn->path.ib.dlid = be16_to_cpu(req->peer_lid);
	if (req->own_lid != IB_LID_PERMISSIVE)
		conn->path.ib.src_path_bits = be16_to_cpu(req->own_lid) & (BIT(port_attr.lmc) - 1);
	conn->path.grh = req->route;
	conn->path.grh.sgid_index = gid_index;
	return 0;
}

/* Returns NULL if the REQ is a duplicate, or has been rejected. */
static struct cm_conn *ib_cm_conn_from_req(const struct cm_peer *peer,
					   const struct cm_message *message)
{
	struct ib_device *device = peer->port->agent->device;
	struct cm_conn *listener, *conn;

	guard(mutex)(&peer->port->cm->mutex);
	if (ib_cm_check_duplicate_or_stale(peer, message))
		return NULL;

	listener = ib_cm_find_listener(peer->port->cm, message->req.service_id);
	if (!listener) {
		ib_cm_reject_req(peer, message, IB_CM_REJ_INVALID_SERVICE_ID,
				 "the service ID has no listener");
		return NULL;
	}
	conn = ib_cm_alloc_conn(listener->cm, device, listener->id.cm_handler,
				listener->id.context);
	if (!conn) {
		ib_cm_reject_req(peer, message, IB_CM_REJ_NO_RESOURCES, "out of memory");
		return NULL;
	}

	conn->remote_id = message->ids.local;
	conn->peer = *peer;
	conn->req = message->req;
	conn->responder_resources = message->req.initiator_depth;
	conn->initiator_depth = message->req.responder_resources;
	if (ib_cm_init_path(conn, message)) {
		kfree(conn);
		return NULL;
	}
	ib_cm_insert_conn(conn);
	ib_cm_transition(conn, CM_RECV_REQ);
	return conn;
}

void ib_cm_handle_req(const struct cm_peer *peer, struct cm_message *message)
{
	struct cm_request *req = &message->req;
	struct sa_path_rec path = {
		.dgid = req->route.dgid,
		.sgid = req->own_gid,
		.pkey = req->pkey,
	};
	struct ib_cm_event event = {
		.event = IB_CM_REQ_RECEIVED,
		.param.req_rcvd = {
			.port = peer->address.port_num,
			.primary_path = &path,
			.initiator_depth = req->responder_resources,
		},
		.private_data = req->private_data,
	};
	struct cm_conn *conn = ib_cm_conn_from_req(peer, message);

	if (conn)
		ib_cm_call_handler(conn, &event);
}

/**
 * ib_cm_init_qp_attr() - fill in the attributes for a state transition of a connection's QP
 * @id: a connection that has not ended
 * @attr: its qp_state is INIT, RTR or RTS. Until the REP has been sent, the receive
 *	PSN is 0, and responder resources and initiator depth are all that the REQ allows.
 * @mask: gets the attributes that were filled in
 *
 * Return: 0, or -EINVAL.
 */
int ib_cm_init_qp_attr(struct ib_cm_id *id, struct ib_qp_attr *attr, int *mask)
{
	static const int masks[] = {
		[IB_QPS_INIT] = IB_QP_ACCESS_FLAGS | IB_QP_PKEY_INDEX | IB_QP_PORT,
		[IB_QPS_RTR] = IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN |
			       IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER,
		[IB_QPS_RTS] = IB_QP_SQ_PSN | IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY |
			       IB_QP_MAX_QP_RD_ATOMIC,
	};
	const struct cm_conn *conn = to_cm_conn(id);
	const struct cm_request *req = &conn->req;
	enum ib_qp_state state = attr->qp_state;

	guard(mutex)(&conn->cm->mutex);
	if (conn->state < IB_CM_REQ_RCVD || conn->state > IB_CM_ESTABLISHED ||
	    state >= ARRAY_SIZE(masks) || !masks[state])
		return -EINVAL;

	*mask = IB_QP_STATE | masks[state];
	*attr = (struct ib_qp_attr){
		.qp_state = state,
		.qp_access_flags = IB_ACCESS_REMOTE_WRITE |
				   (conn->responder_resources ? IB_ACCESS_REMOTE_READ : 0),
		.pkey_index = conn->pkey_index,
		.port_num = conn->path.port_num,
		.ah_attr = conn->path,
		.path_mtu = req->mtu,
		.dest_qp_num = req->qpn,
		.rq_psn = conn->local_psn,
		.sq_psn = req->psn,
		.max_dest_rd_atomic = conn->responder_resources,
		.max_rd_atomic = conn->initiator_depth,
		.timeout = req->ack_timeout,
		.retry_cnt = req->retry,
		.rnr_retry = req->rnr_retry,
	};
	return 0;
}
EXPORT_SYMBOL_GPL(ib_cm_init_qp_attr);
