// SPDX-License-Identifier: GPL-2.0
/* Service ID resolution (SIDR), which finds the QP of a UD service */

#include <linux/bitfield.h>
#include <rdma/ib_cache.h>

#include "id.h"
#include "send.h"
#include "sidr.h"
#include "state.h"
#include "table.h"

/**
 * ib_send_cm_sidr_req() - ask a peer for the QPN and Q_Key of a service
 * @id: a new one
 * @param: the path and the service
 *
 * IB_CM_SIDR_REP_RECEIVED or IB_CM_SIDR_REQ_ERROR follows.
 *
 * Return: 0, or an error as from ib_send_cm_req().
 */
int ib_send_cm_sidr_req(struct ib_cm_id *id, struct ib_cm_sidr_req_param *param)
{
	struct cm_sidr_req req = { .pkey = param->path->pkey, .service_id = param->service_id };
	struct cm_conn *conn = to_cm_conn(id);
	int err;

	guard(mutex)(&conn->cm->mutex);
	if (!ib_cm_can_transition(conn, CM_SEND_SIDR_REQ))
		return -EINVAL;
	err = ib_cm_copy_private(&req, param->private_data, param->private_data_len) ?:
	      ib_cm_address_peer(conn, param->path);
	if (err)
		return err;

	id->service_id = param->service_id;
	conn->qp.type = IB_QPT_UD;
	conn->response_timeout_ms = clamp(param->timeout_ms, 1, INT_MAX);
	conn->max_cm_retries = param->max_cm_retries;
	req.request_id = cpu_to_be32(conn->local_id);
	return ib_cm_send_with_retries(conn, CM_SEND_SIDR_REQ, CM_SIDR_REQ, &req);
}
EXPORT_SYMBOL_GPL(ib_send_cm_sidr_req);

static bool ib_cm_refuse_sidr_req(const struct cm_incoming *in, enum ib_cm_sidr_status status)
{
	struct cm_sidr_rep rep = {
		.request_id = in->message.ids.local,
		.status = status,
		.service_id = in->message.sidr_req.service_id,
	};

	ib_cm_send_once(&in->peer, CM_SIDR_REP, &rep);
	return false;
}

/* A repeated request is dropped while the first is unanswered, and counts as new after that. */
bool ib_cm_recv_sidr_req(struct cm_incoming *in)
{
	const struct cm_message *message = &in->message;
	struct cm_conn *listener, *conn;

	if (ib_cm_find_by_remote_id(&in->peer, 0, message->ids.local)) {
		ib_cm_count_duplicate(in);
		return false;
	}
	listener = ib_cm_find_listener(in->peer.port->cm, message->sidr_req.service_id);
	if (!listener)
		return ib_cm_refuse_sidr_req(in, IB_SIDR_UNSUPPORTED);
	if ((message->sidr_req.pkey & IB_PKEY_PARTITION) != in->peer.partition)
		return ib_cm_refuse_sidr_req(in, IB_SIDR_REJECT);
	if (ib_cm_backlog_is_full(listener, &in->peer))
		return false;
	conn = ib_cm_alloc_conn(listener->cm, &listener->id);
	if (!conn)
		return false;

	conn->qp.type = IB_QPT_UD;
	ib_cm_queue_request(listener, conn, in);
	return true;
}

/**
 * ib_send_cm_sidr_rep() - respond to a SIDR_REQ
 * @id: the request's; afterwards it is good only for destroying
 * @param: the service's QP, or why there is none
 *
 * Return: 0, or an error, which is -EINVAL if the request has had its response.
 */
int ib_send_cm_sidr_rep(struct ib_cm_id *id, struct ib_cm_sidr_rep_param *param)
{
	struct cm_conn *conn = to_cm_conn(id);
	struct cm_sidr_rep rep = {
		.request_id = conn->remote_id,
		.status = param->status,
		.qpn = be32_encode_bits(param->qp_num, CM_QPN),
		.service_id = id->service_id,
		.qkey = cpu_to_be32(param->qkey),
	};

	guard(mutex)(&conn->cm->mutex);
	return ib_cm_copy_private(&rep, param->private_data, param->private_data_len) ?:
	       ib_cm_send_final(conn, CM_SEND_SIDR_REP, CM_SIDR_REP, &rep);
}
EXPORT_SYMBOL_GPL(ib_send_cm_sidr_rep);

/* The request ID that it repeats is our own. */
bool ib_cm_recv_sidr_rep(struct cm_incoming *in)
{
	struct cm_conn *conn = ib_cm_find_by_local_id(in->peer.port->cm,
						      be32_to_cpu(in->message.ids.local));

	return conn && ib_cm_peer_matches(conn, &in->peer) &&
	       ib_cm_report(conn, CM_RECV_SIDR_REP, &in->event, IB_CM_SIDR_REP_RECEIVED);
}
