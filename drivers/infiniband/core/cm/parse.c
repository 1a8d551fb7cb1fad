// SPDX-License-Identifier: GPL-2.0
/* Decoding the messages that the passive side receives */

#include <linux/bitfield.h>
#include <linux/string.h>
#include <linux/unaligned.h>

#include "parse.h"

#define FIRST_MULTICAST_LID	0xc000

static bool ib_cm_is_valid_slid(__be16 lid)
{
	return lid == IB_LID_PERMISSIVE || (lid && be16_to_cpu(lid) < FIRST_MULTICAST_LID);
}

static void ib_cm_validate_req(const struct cm_req *wire, struct cm_request *req)
{
	if (FIELD_GET(CM_REQ_TRANSPORT, wire->transport) != CM_TRANSPORT_RC) {
		req->rej_reason = IB_CM_REJ_INVALID_TRANSPORT_TYPE;
		req->cause = "its transport service type is not RC";
	} else if (req->mtu < IB_MTU_256 || req->mtu > IB_MTU_4096) {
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

	*req = (struct cm_request){
		.service_id = wire->service_id,
		.ca_guid = wire->ca_guid,
		.qpn = be32_get_bits(wire->qpn_resp_res, CM_QPN),
		.psn = be32_get_bits(wire->psn_timeout_retry, CM_PSN),
		.responder_resources = be32_get_bits(wire->qpn_resp_res, CM_RD_ATOMIC),
		.initiator_depth = be32_get_bits(wire->initiator_depth, CM_RD_ATOMIC),
		.retry = be32_get_bits(wire->psn_timeout_retry, CM_REQ_RETRY),
		.rnr_retry = FIELD_GET(CM_REQ_RNR_RETRY, wire->mtu_rnr_retry),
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
	memcpy(req->private_data, wire->private_data, sizeof(req->private_data));
	ib_cm_validate_req(wire, req);
}

static const char *ib_cm_parse_mra(const struct cm_mra *wire, struct cm_message *message)
{
	if (FIELD_GET(CM_MESSAGE_TYPE, wire->message_type) != CM_MESSAGE_REP)
		return "it is an MRA for a message other than a REP";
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

/* Returns NULL, or why the MAD at @bytes must be dropped. */
const char *ib_cm_parse(const void *bytes, size_t len, struct cm_message *message)
{
	const struct ib_mad *mad = bytes;
	const struct cm_dreq *dreq;
	const void *body;

	if (len != sizeof(*mad))
		return "it is not 256 bytes long";
	body = mad->data;
	memset(message, 0, sizeof(*message));
	memcpy(&message->ids, body, sizeof(message->ids));
	message->attr_id = be16_to_cpu(mad->mad_hdr.attr_id);

	switch (message->attr_id) {
	case CM_REQ:
		ib_cm_parse_req(body, &message->req);
		return NULL;
	case CM_MRA:
		return ib_cm_parse_mra(body, message);
	case CM_REJ:
		ib_cm_parse_rej(body, message);
		return NULL;
	case CM_DREQ:
		dreq = body;
		message->dreq.qpn = be32_get_bits(dreq->remote_qpn, CM_QPN);
		return NULL;
	case CM_RTU:
	case CM_DREP:
		return NULL;
	default:
		return "its attribute is not one that the passive side takes";
	}
}
