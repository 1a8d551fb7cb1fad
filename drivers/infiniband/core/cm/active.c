// SPDX-License-Identifier: GPL-2.0
/* The active side of the handshake: sending the REQ, taking the REP, and sending the RTU */

#include <linux/bitfield.h>

#include "active.h"
#include "close.h"
#include "send.h"
#include "state.h"
#include "table.h"

/* The time code for a round trip plus an adapter's delay. Each step doubles the time. */
static u8 ib_cm_ack_timeout(u8 packet_life_time, u8 ack_delay)
{
	int round_trip = packet_life_time + 1;
	int sum = max_t(int, round_trip, ack_delay) + (abs(round_trip - ack_delay) < 2);

	return min_t(int, sum, FIELD_MAX(CM_TIME_CODE));
}

static void ib_cm_format_req(const struct cm_conn *conn, const struct ib_cm_req_param *param,
			     struct cm_req *req)
{
	const struct sa_path_rec *path = param->primary_path;
	const struct cm_qp_terms *qp = &conn->qp;
	bool is_routed = path->hop_limit > 1;

	*req = (struct cm_req){
		.ids.local = cpu_to_be32(conn->local_id),
		.service_id = param->service_id,
		.ca_guid = conn->id.device->node_guid,
		.qpn_resp_res = be32_encode_bits(qp->local_qpn, CM_QPN) |
				be32_encode_bits(qp->responder_resources, CM_RD_ATOMIC),
		.initiator_depth = be32_encode_bits(qp->initiator_depth, CM_RD_ATOMIC),
		.transport = FIELD_PREP(CM_TIME_CODE, param->remote_cm_response_timeout) |
			     FIELD_PREP(CM_REQ_TRANSPORT, qp->type == IB_QPT_UC) |
			     (param->flow_control ? CM_REQ_FLOW_CONTROL : 0),
		.psn_timeout_retry =
			be32_encode_bits(qp->rq_psn, CM_PSN) |
			be32_encode_bits(param->local_cm_response_timeout, CM_TIME_CODE) |
			be32_encode_bits(qp->retry, CM_REQ_RETRY),
		.pkey = path->pkey,
		.mtu_rnr_retry = FIELD_PREP(CM_REQ_MTU, path->mtu) |
				 FIELD_PREP(CM_REQ_RNR_RETRY, param->rnr_retry_count),
		.max_cm_retries = FIELD_PREP(CM_REQ_MAX_CM_RETRIES, conn->max_cm_retries) |
				  (param->srq ? CM_REQ_SRQ : 0),
		.local_lid = is_routed ? IB_LID_PERMISSIVE : path->ib.slid,
		.remote_lid = is_routed ? IB_LID_PERMISSIVE : path->ib.dlid,
		.local_gid = path->sgid,
		.remote_gid = path->dgid,
		.flow_rate = be32_encode_bits(be32_to_cpu(path->flow_label), CM_REQ_FLOW_LABEL) |
			     be32_encode_bits(path->rate, CM_REQ_RATE),
		.traffic_class = path->traffic_class,
		.hop_limit = path->hop_limit,
		.sl = FIELD_PREP(CM_REQ_SL, path->sl) | (is_routed ? 0 : CM_REQ_SUBNET_LOCAL),
		.ack_timeout = FIELD_PREP(CM_TIME_CODE, qp->ack_timeout),
	};
}

static void ib_cm_propose_terms(struct cm_conn *conn, const struct ib_cm_req_param *param)
{
	const struct sa_path_rec *path = param->primary_path;
	bool is_rc = param->qp_type == IB_QPT_RC;

	conn->id.service_id = param->service_id;
	conn->packet_life_time = path->packet_life_time;
	conn->max_cm_retries = min_t(u8, param->max_cm_retries, FIELD_MAX(CM_REQ_MAX_CM_RETRIES));
	conn->response_timeout_ms = 2 * ib_cm_time_to_ms(path->packet_life_time) +
				    ib_cm_time_to_ms(param->remote_cm_response_timeout);
	conn->qp = (struct cm_qp_terms){
		.type = param->qp_type,
		.path = conn->peer.address,
		.pkey_index = conn->peer.pkey_index,
		.local_qpn = param->qp_num & FIELD_MAX(CM_QPN),
		.rq_psn = param->starting_psn & FIELD_MAX(CM_PSN),
		.mtu = path->mtu,
		.responder_resources = is_rc ? param->responder_resources : 0,
		.initiator_depth = is_rc ? param->initiator_depth : 0,
		.ack_timeout = ib_cm_ack_timeout(path->packet_life_time,
						 conn->id.device->attrs.local_ca_ack_delay),
		.retry = param->retry_count & FIELD_MAX(CM_REQ_RETRY),
	};
}

/**
 * ib_send_cm_req() - ask a peer for a connection
 * @id: a new one
 * @param: the path, the local QP, and what to tell the peer
 *
 * IB_CM_REP_RECEIVED, IB_CM_REJ_RECEIVED or IB_CM_REQ_ERROR follows.
 *
 * Return: 0, or an error, which is -ENOENT if no port has the path's SGID and P_Key.
 */
int ib_send_cm_req(struct ib_cm_id *id, struct ib_cm_req_param *param)
{
	struct cm_conn *conn = to_cm_conn(id);
	struct cm_req req;
	int err;

	guard(mutex)(&conn->cm->mutex);
	if (!ib_cm_can_transition(conn, CM_SEND_REQ) ||
	    !ib_mtu_is_valid(param->primary_path->mtu) ||
	    (param->qp_type != IB_QPT_RC && param->qp_type != IB_QPT_UC))
		return -EINVAL;
	err = ib_cm_address_peer(conn, param->primary_path);
	if (err)
		return err;

	ib_cm_propose_terms(conn, param);
	ib_cm_format_req(conn, param, &req);
	return ib_cm_copy_private(&req, param->private_data, param->private_data_len) ?:
	       ib_cm_send_with_retries(conn, CM_SEND_REQ, CM_REQ, &req);
}
EXPORT_SYMBOL_GPL(ib_send_cm_req);

/* The REQ stays pending, and its next try is a new request to the peer. */
static bool ib_cm_reject_stale_rep(const struct cm_incoming *in)
{
	const struct cm_message *message = &in->message;
	struct cm_rej rej = {
		.ids = { message->ids.remote, message->ids.local },
		.message_type = FIELD_PREP(CM_MESSAGE_TYPE, CM_MESSAGE_REP),
		.reason = cpu_to_be16(IB_CM_REJ_STALE_CONN),
	};
	struct cm_conn *stale = ib_cm_find_by_remote_qpn(&in->peer, message->rep.remote_ca_guid,
							 message->rep.remote_qpn);

	if (stale) {
		ib_cm_send_once(&in->peer, CM_REJ, &rej);
		ib_cm_close_stale(stale);
	}
	return stale;
}

bool ib_cm_recv_rep(struct cm_incoming *in)
{
	const struct ib_cm_rep_event_param *rep = &in->message.rep;
	struct cm_conn *conn = ib_cm_find_addressee(in);

	if (!conn)
		return false;
	if (conn->state == IB_CM_REP_RCVD) {
		ib_cm_count_duplicate(in);
		ib_cm_send_mra(conn, CM_MESSAGE_REP);
	} else if (conn->state == IB_CM_ESTABLISHED && conn->last_ack == CM_RTU) {
		ib_cm_repeat_ack(conn, in, CM_RTU);
	}
	if (!ib_cm_can_transition(conn, CM_RECV_REP) || ib_cm_reject_stale_rep(in))
		return false;

	conn->remote_id = in->message.ids.local;
	conn->remote_ca_guid = rep->remote_ca_guid;
	conn->qp.remote_qpn = rep->remote_qpn;
	conn->qp.sq_psn = rep->starting_psn;
	conn->qp.rnr_retry = rep->rnr_retry_count;
	conn->qp.ack_timeout = ib_cm_ack_timeout(conn->packet_life_time, rep->target_ack_delay);
	if (conn->qp.type == IB_QPT_RC) {
		conn->qp.responder_resources = rep->responder_resources;
		conn->qp.initiator_depth = rep->initiator_depth;
	}
	ib_cm_hash_remote(conn);
	return ib_cm_report(conn, CM_RECV_REP, &in->event, IB_CM_REP_RECEIVED);
}

/**
 * ib_send_cm_rtu() - confirm the peer's REP, which establishes the connection
 * @id: a connection whose QP is ready to send
 * @private_data: for the peer's consumer, or NULL
 * @private_data_len: its size
 *
 * Return: 0, or an error, which is -EINVAL unless a REP has been received.
 */
int ib_send_cm_rtu(struct ib_cm_id *id, const void *private_data, u8 private_data_len)
{
	guard(mutex)(&to_cm_conn(id)->cm->mutex);
	return ib_cm_send_ack(to_cm_conn(id), CM_SEND_RTU, CM_RTU, private_data, private_data_len);
}
EXPORT_SYMBOL_GPL(ib_send_cm_rtu);
