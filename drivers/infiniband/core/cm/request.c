// SPDX-License-Identifier: GPL-2.0
/* A connection request: whether it is new and can be served, and what it means for the QP */

#include <linux/slab.h>
#include <rdma/ib_cache.h>

#include "id.h"
#include "request.h"
#include "send.h"
#include "state.h"
#include "table.h"
#include "trace.h"

static int refuse(const struct cm_peer *peer, const struct cm_message *message,
		  enum ib_cm_rej_reason reason, const char *cause)
{
	struct ib_mad_agent *agent = peer->port->agent;

	trace_ib_cm_refuse(peer, message, reason, cause);
	cm_notice(agent->device,
		  "port %u: refused a connection from LID %u to service %016llx: %s\n",
		  agent->port_num, peer->address.ib.dlid, be64_to_cpu(message->req.service_id),
		  cause);
	cm_refuse(peer, message->ids.local, reason);
	return -ECONNREFUSED;
}

/*
 * A peer that reuses its QP number under a new ID has lost the old connection. One
 * that comes back with another LID is a stranger: it connects, and closes nothing.
 */
static int check_history(const struct cm_peer *peer, const struct cm_message *message)
{
	struct cm_conn *stale;

	if (cm_find_by_remote_id(peer, message->req.ca_guid, message->ids.local))
		return -EALREADY;

	stale = cm_find_by_remote_qpn(peer, message->req.ca_guid, message->req.qpn);
	if (!stale)
		return 0;

	/* Forgotten at once, so that the next attempt succeeds whatever becomes of the DREQ */
	hlist_del_init(&stale->node);
	refuse(peer, message, IB_CM_REJ_STALE_CONN,
	       "its QP still had one, which is now being closed");
	cm_disconnect(stale, NULL, 0);
	return -ECONNREFUSED;
}

/* A request from another subnet has permissive LIDs; those of its packet then count. */
static int read_path(struct cm_conn *conn, const struct cm_message *message)
{
	const struct cm_request *req = &message->req;
	const struct cm_peer *peer = &conn->peer;
	struct ib_device *device = conn->id.device;
	u32 port = peer->address.port_num;
	struct ib_port_attr port_attr;
	int gid_index;

	if (req->refusal)
		return refuse(peer, message, req->refusal, req->cause);
	if (ib_get_cached_port_attr(device, port, &port_attr) || req->mtu > port_attr.max_mtu)
		return refuse(peer, message, IB_CM_REJ_INVALID_MTU,
			      "the port cannot carry its MTU");
	if (ib_find_cached_pkey(device, port, be16_to_cpu(req->pkey), &conn->pkey_index))
		return refuse(peer, message, IB_CM_REJ_INVALID_GID,
			      "the port is not in its partition");
	if ((be16_to_cpu(req->pkey) & IB_PKEY_PARTITION) != peer->partition)
		return refuse(peer, message, IB_CM_REJ_INVALID_GID,
			      "it was sent outside the partition that it names");
	gid_index = ib_find_cached_gid_index(device, port, &req->own_gid);
	if (gid_index < 0)
		return refuse(peer, message, IB_CM_REJ_INVALID_GID, "it names another port's GID");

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

/* Returns NULL if the request was a duplicate, or has been refused. */
static struct cm_conn *open_connection(const struct cm_peer *peer, const struct cm_message *message)
{
	struct ib_device *device = peer->port->agent->device;
	struct cm_conn *listener, *conn;

	guard(mutex)(&peer->port->cm->mutex);
	if (check_history(peer, message))
		return NULL;

	listener = cm_find_listener(peer->port->cm, message->req.service_id);
	if (!listener) {
		refuse(peer, message, IB_CM_REJ_INVALID_SERVICE_ID, "nobody listens for it");
		return NULL;
	}
	conn = ib_cm_alloc_conn(listener->cm, device, listener->id.cm_handler,
				listener->id.context);
	if (!conn) {
		refuse(peer, message, IB_CM_REJ_NO_RESOURCES, "out of memory");
		return NULL;
	}

	conn->remote_id = message->ids.local;
	conn->peer = *peer;
	conn->req = message->req;
	conn->reads_served = message->req.reads_issued;
	conn->reads_issued = message->req.reads_served;
	if (read_path(conn, message)) {
		kfree(conn);
		return NULL;
	}
	cm_admit(conn);
	cm_advance(conn, CM_GOT_REQ);
	return conn;
}

void cm_handle_req(const struct cm_peer *peer, struct cm_message *message)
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
			.initiator_depth = req->reads_served,
		},
		.private_data = req->private_data,
	};
	struct cm_conn *conn = open_connection(peer, message);

	if (conn)
		cm_tell_consumer(conn, &event);
}

/**
 * ib_cm_init_qp_attr() - fill in what a connection knows for a move of its QP
 * @id: a connection that has not ended
 * @attr: its qp_state is INIT, RTR or RTS. Until a reply has been sent, the
 *	receive PSN is 0 and the numbers of reads are all that the peer offers.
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
	if (conn->state < CM_REQ_RECEIVED || conn->state > CM_ESTABLISHED ||
	    state >= ARRAY_SIZE(masks) || !masks[state])
		return -EINVAL;

	*mask = IB_QP_STATE | masks[state];
	*attr = (struct ib_qp_attr){
		.qp_state = state,
		.qp_access_flags = IB_ACCESS_REMOTE_WRITE |
				   (conn->reads_served ? IB_ACCESS_REMOTE_READ : 0),
		.pkey_index = conn->pkey_index,
		.port_num = conn->path.port_num,
		.ah_attr = conn->path,
		.path_mtu = req->mtu,
		.dest_qp_num = req->qpn,
		.rq_psn = conn->local_psn,
		.sq_psn = req->psn,
		.max_dest_rd_atomic = conn->reads_served,
		.max_rd_atomic = conn->reads_issued,
		.timeout = req->ack_timeout,
		.retry_cnt = req->retry,
		.rnr_retry = req->rnr_retry,
	};
	return 0;
}
EXPORT_SYMBOL_GPL(ib_cm_init_qp_attr);
