// SPDX-License-Identifier: GPL-2.0
/* Decoding the messages that a listening side can get */

#include <linux/bitfield.h>
#include <linux/string.h>
#include <linux/unaligned.h>

#include "parse.h"

#define FIRST_MULTICAST_LID	0xc000

static bool can_answer(__be16 lid)
{
	return lid == IB_LID_PERMISSIVE || (lid && be16_to_cpu(lid) < FIRST_MULTICAST_LID);
}

static void judge_req(const struct cm_req *wire, struct cm_request *req)
{
	if (FIELD_GET(CM_REQ_TRANSPORT, wire->transport) != CM_TRANSPORT_RC) {
		req->refusal = IB_CM_REJ_INVALID_TRANSPORT_TYPE;
		req->cause = "it is not for RC";
	} else if (req->mtu < IB_MTU_256 || req->mtu > IB_MTU_4096) {
		req->refusal = IB_CM_REJ_INVALID_MTU;
		req->cause = "no port can carry its MTU";
	} else if (!can_answer(req->peer_lid)) {
		req->refusal = IB_CM_REJ_INVALID_LID;
		req->cause = "its path starts at a LID that no port can have";
	}
}

static void parse_req(const struct cm_req *wire, struct cm_request *req)
{
	*req = (struct cm_request){
		.service_id = wire->service_id,
		.ca_guid = wire->ca_guid,
		.qpn = be32_get_bits(wire->qpn_reads_served, CM_QPN),
		.psn = be32_get_bits(wire->psn_timeout_retry, CM_PSN),
		.reads_served = be32_get_bits(wire->qpn_reads_served, CM_READS),
		.reads_issued = be32_get_bits(wire->reads_issued, CM_READS),
		.retry = be32_get_bits(wire->psn_timeout_retry, CM_REQ_RETRY),
		.rnr_retry = FIELD_GET(CM_REQ_RNR_RETRY, wire->mtu_rnr_retry),
		.ack_timeout = FIELD_GET(CM_TIME_CODE, wire->ack_timeout),
		.cm_retries = FIELD_GET(CM_REQ_CM_RETRIES, wire->cm_retries),
		.answer_ms = cm_time_to_ms(be32_get_bits(wire->psn_timeout_retry, CM_TIME_CODE)),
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
	judge_req(wire, req);
}

static const char *parse_mra(const struct cm_mra *wire, struct cm_message *message)
{
	if (FIELD_GET(CM_SUBJECT, wire->subject) != CM_ABOUT_REP)
		return "it asks for time to answer what a listener never sends";
	message->mra.wait_ms = cm_time_to_ms(FIELD_GET(CM_TIME_CODE, wire->service_timeout));
	return NULL;
}

/* A peer that gave up waiting never learnt our ID, so it names its own adapter. */
static void parse_rej(const struct cm_rej *wire, struct cm_message *message)
{
	u8 info_length = FIELD_GET(CM_REJ_INFO_LENGTH, wire->info_length);

	message->rej.reason = be16_to_cpu(wire->reason);
	if (message->rej.reason != IB_CM_REJ_TIMEOUT || info_length < sizeof(__be64))
		return;
	message->rej.names_adapter = true;
	message->rej.ca_guid = get_unaligned((const __be64 *)wire->info);
}

/* Returns NULL, or why the MAD at @bytes deserves no answer. */
const char *cm_parse(const void *bytes, size_t len, struct cm_message *message)
{
	const struct ib_mad *mad = bytes;
	const struct cm_dreq *dreq;
	const void *body;

	if (len != sizeof(*mad))
		return "it is not 256 bytes long";
	body = mad->data;
	memset(message, 0, sizeof(*message));
	memcpy(&message->ids, body, sizeof(message->ids));
	message->kind = be16_to_cpu(mad->mad_hdr.attr_id);

	switch (message->kind) {
	case CM_REQ:
		parse_req(body, &message->req);
		return NULL;
	case CM_MRA:
		return parse_mra(body, message);
	case CM_REJ:
		parse_rej(body, message);
		return NULL;
	case CM_DREQ:
		dreq = body;
		message->dreq.qpn = be32_get_bits(dreq->remote_qpn, CM_QPN);
		return NULL;
	case CM_RTU:
	case CM_DREP:
		return NULL;
	default:
		return "its kind is not one that a listener takes";
	}
}
