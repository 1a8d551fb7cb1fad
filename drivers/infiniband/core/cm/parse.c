// SPDX-License-Identifier: GPL-2.0
/* Decoding received messages */

#include <linux/bitfield.h>
#include <linux/string.h>
#include <linux/unaligned.h>

#include "parse.h"

static bool ib_cm_is_valid_slid(__be16 lid)
{
	return lid == IB_LID_PERMISSIVE || ib_lid_is_unicast(be16_to_cpu(lid));
}

static void ib_cm_validate_req(const struct cm_req *wire, struct cm_request *req)
{
	if (FIELD_GET(CM_REQ_TRANSPORT, wire->transport) > CM_TRANSPORT_UC) {
		req->rej_reason = IB_CM_REJ_INVALID_TRANSPORT_TYPE;
		req->cause = "its transport service type is neither RC nor UC";
	} else if (!ib_mtu_is_valid(req->mtu)) {
		req->rej_reason = IB_CM_REJ_INVALID_MTU;
		req->cause = "its path MTU is invalid";
	} else if (!ib_cm_is_valid_slid(req->peer_lid)) {
		req->rej_reason = IB_CM_REJ_INVALID_LID;
		req->cause = "its local port LID is not a unicast LID";
	}
}

static void ib_cm_parse_req(const struct cm_req *wire, struct cm_request *req)
{
	u8 response_timeout = be32_get_bits(wire->psn_timeout_retry, CM_TIME_CODE);
	bool is_uc = FIELD_GET(CM_REQ_TRANSPORT, wire->transport) == CM_TRANSPORT_UC;

	*req = (struct cm_request){
		.service_id = wire->service_id,
		.ca_guid = wire->ca_guid,
		.qp_type = is_uc ? IB_QPT_UC : IB_QPT_RC,
		.qpn = be32_get_bits(wire->qpn_resp_res, CM_QPN),
		.psn = be32_get_bits(wire->psn_timeout_retry, CM_PSN),
		.responder_resources = be32_get_bits(wire->qpn_resp_res, CM_RD_ATOMIC),
		.initiator_depth = be32_get_bits(wire->initiator_depth, CM_RD_ATOMIC),
		.retry = be32_get_bits(wire->psn_timeout_retry, CM_REQ_RETRY),
		.rnr_retry = FIELD_GET(CM_REQ_RNR_RETRY, wire->mtu_rnr_retry),
		.flow_control = wire->transport & CM_REQ_FLOW_CONTROL,
		.srq = wire->max_cm_retries & CM_REQ_SRQ,
		.ack_timeout = FIELD_GET(CM_TIME_CODE, wire->ack_timeout),
		.max_cm_retries = FIELD_GET(CM_REQ_MAX_CM_RETRIES, wire->max_cm_retries),
		.response_timeout_ms = ib_cm_time_to_ms(response_timeout),
		.pkey = wire->pkey,
		.peer_lid = wire->local_lid,
		.own_lid = wire->remote_lid,
		.own_gid = wire->remote_gid,
		.route = {
			.dgid = wire->local_gid,
			.flow_label = be32_get_bits(wire->flow_rate, CM_REQ_FLOW_LABEL),
			.traffic_class = wire->traffic_class,
			.hop_limit = wire->hop_limit,
		},
		.mtu = FIELD_GET(CM_REQ_MTU, wire->mtu_rnr_retry),
		.rate = be32_get_bits(wire->flow_rate, CM_REQ_RATE),
		.sl = FIELD_GET(CM_REQ_SL, wire->sl),
	};
	ib_cm_validate_req(wire, req);
}

/* The read depths are swapped, so that they describe the receiver's QP. */
static void ib_cm_parse_rep(const struct cm_rep *wire, struct ib_cm_rep_event_param *rep)
{
	*rep = (struct ib_cm_rep_event_param){
		.remote_ca_guid = wire->ca_guid,
		.remote_qpn = be32_get_bits(wire->qpn, CM_QPN),
		.starting_psn = be32_get_bits(wire->psn, CM_PSN),
		.responder_resources = wire->initiator_depth,
		.initiator_depth = wire->responder_resources,
		.target_ack_delay = FIELD_GET(CM_TIME_CODE, wire->ack_delay),
		.flow_control = FIELD_GET(CM_REP_FLOW_CONTROL, wire->ack_delay),
		.rnr_retry_count = FIELD_GET(CM_REP_RNR_RETRY, wire->rnr_retry),
		.srq = FIELD_GET(CM_REP_SRQ, wire->rnr_retry),
	};
}

static const char *ib_cm_parse_mra(const struct cm_mra *wire, struct cm_message *message)
{
	message->mra.type = FIELD_GET(CM_MESSAGE_TYPE, wire->message_type);
	if (message->mra.type > CM_MESSAGE_REP)
		return "it is an MRA for a message other than a REQ or a REP";
	message->mra.wait_ms = ib_cm_time_to_ms(FIELD_GET(CM_TIME_CODE, wire->service_timeout));
	return NULL;
}

/*
 * A peer whose REQ timed out never learnt our communication ID. It puts its CA GUID in
 * the additional reject information (ARI) instead.
 */
static void ib_cm_parse_rej(const struct cm_rej *wire, struct cm_message *message)
{
	u8 ari_length = FIELD_GET(CM_REJ_ARI_LENGTH, wire->ari_length);

	message->rej.reason = be16_to_cpu(wire->reason);
	if (message->rej.reason != IB_CM_REJ_TIMEOUT || ari_length < sizeof(__be64))
		return;
	message->rej.has_ca_guid = true;
	message->rej.ca_guid = get_unaligned((const __be64 *)wire->ari);
}

static void ib_cm_parse_dreq(const struct cm_dreq *wire, struct cm_message *message)
{
	message->dreq.qpn = be32_get_bits(wire->remote_qpn, CM_QPN);
}

static void ib_cm_parse_sidr_req(const struct cm_sidr_req *wire, struct cm_message *message)
{
	message->sidr_req.service_id = wire->service_id;
	message->sidr_req.pkey = be16_to_cpu(wire->pkey);
}

static void ib_cm_parse_sidr_rep(const struct cm_sidr_rep *wire, struct cm_message *message)
{
	message->sidr_rep.status = wire->status;
	message->sidr_rep.qpn = be32_get_bits(wire->qpn, CM_QPN);
	message->sidr_rep.qkey = be32_to_cpu(wire->qkey);
}

/* Private data ends every message. */
static const u8 cm_private_data_sizes[CM_SIDR_REP + 1] = {
	[CM_REQ] = IB_CM_REQ_PRIVATE_DATA_SIZE,
	[CM_MRA] = IB_CM_MRA_PRIVATE_DATA_SIZE,
	[CM_REJ] = IB_CM_REJ_PRIVATE_DATA_SIZE,
	[CM_REP] = IB_CM_REP_PRIVATE_DATA_SIZE,
	[CM_RTU] = IB_CM_RTU_PRIVATE_DATA_SIZE,
	[CM_DREQ] = IB_CM_DREQ_PRIVATE_DATA_SIZE,
	[CM_DREP] = IB_CM_DREP_PRIVATE_DATA_SIZE,
	[CM_SIDR_REQ] = IB_CM_SIDR_REQ_PRIVATE_DATA_SIZE,
	[CM_SIDR_REP] = IB_CM_SIDR_REP_PRIVATE_DATA_SIZE,
};

/* Returns NULL, or why the MAD at @bytes must be dropped. */
const char *ib_cm_parse(const void *bytes, size_t len, struct cm_message *message)
{
	const struct ib_mad *mad = bytes;
	size_t private_len;
	const void *body;

	if (len != sizeof(*mad))
		return "it is not 256 bytes long";
	memset(message, 0, sizeof(*message));
	message->attr_id = be16_to_cpu(mad->mad_hdr.attr_id);
	if (message->attr_id < CM_REQ || message->attr_id > CM_SIDR_REP)
		return "its attribute is not supported";

	body = mad->data;
	private_len = cm_private_data_sizes[message->attr_id];
	memcpy(&message->ids, body, sizeof(message->ids));
	memcpy(message->private_data, body + sizeof(mad->data) - private_len, private_len);

	switch (message->attr_id) {
	case CM_REQ:
		ib_cm_parse_req(body, &message->req);
		break;
	case CM_MRA:
		return ib_cm_parse_mra(body, message);
	case CM_REJ:
		ib_cm_parse_rej(body, message);
		break;
	case CM_REP:
		ib_cm_parse_rep(body, &message->rep);
		break;
	case CM_DREQ:
		ib_cm_parse_dreq(body, message);
		break;
	case CM_SIDR_REQ:
		ib_cm_parse_sidr_req(body, message);
		break;
	case CM_SIDR_REP:
		ib_cm_parse_sidr_rep(body, message);
		break;
	default:
		break;
	}
	return NULL;
}
