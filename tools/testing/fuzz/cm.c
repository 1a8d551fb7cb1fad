// SPDX-License-Identifier: GPL-2.0
/* Connection messages. The input is a byte of options, and a MAD. */

#include "core/cm/parse.h"
#include "fuzz.h"

#define ANY_LENGTH	BIT(0)
#define LONGEST_WAIT_MS	65536

/* What is not refused goes into a QP's context, whose fields are no wider than these. */
static void check_request(const u8 *body, const struct cm_request *req)
{
	u16 lid = be16_to_cpu(req->peer_lid);
	bool servable = !(body[43] & 4) && req->mtu >= 1 && req->mtu <= 5 && lid &&
			(lid < 0xc000 || lid == 0xffff);

	note_verdict(req->cause);
	assert(!req->rej_reason == servable && !req->cause == servable);
	assert(req->qpn == number_at(body + 32, 3) && req->psn == number_at(body + 44, 3));
	assert(req->mtu == body[50] >> 4 && lid == number_at(body + 52, 2));
	assert(req->retry < 8 && req->rnr_retry < 8 && req->max_cm_retries < 16);
	assert(req->ack_timeout < 32 && req->sl < 16 && req->rate < 64);
	assert(req->route.flow_label < BIT(20) && !req->route.sgid_index);
	assert(req->response_timeout_ms && req->response_timeout_ms <= LONGEST_WAIT_MS);
	assert(req->rej_reason || req->qp_type == (body[43] & 2 ? IB_QPT_UC : IB_QPT_RC));
}

static void check_rejection(const u8 *body, const struct cm_message *message)
{
	assert(message->rej.reason == number_at(body + 10, 2));
	assert(message->rej.has_ca_guid == (message->rej.reason == 4 && body[9] >> 1 >= 8));
	if (message->rej.has_ca_guid)
		assert(!memcmp(&message->rej.ca_guid, body + 12, 8));
}

static void check_reply(const u8 *body, const struct ib_cm_rep_event_param *rep)
{
	assert(rep->remote_qpn == number_at(body + 12, 3));
	assert(rep->starting_psn == number_at(body + 20, 3));
	assert(rep->initiator_depth == body[24] && rep->responder_resources == body[25]);
	assert(rep->target_ack_delay == body[26] >> 3 && rep->rnr_retry_count == body[27] >> 5);
	assert(!memcmp(&rep->remote_ca_guid, body + 28, 8));
}

static void check_accepted(const u8 *mad, const struct cm_message *message)
{
	static const u8 private_offsets[] = { 140, 10, 84, 36, 8, 12, 8, 16, 96 };
	unsigned int offset = private_offsets[message->attr_id - 0x10];
	const u8 *body = mad + 24;

	assert(message->attr_id == number_at(mad + 16, 2) && !memcmp(&message->ids, body, 8));
	assert(!memcmp(message->private_data, body + offset, 232 - offset));
	switch (message->attr_id) {
	case CM_REQ:
		check_request(body, &message->req);
		break;
	case CM_MRA:
		/* A wait of 0 would cancel the reply. */
		assert(message->mra.wait_ms && message->mra.wait_ms <= LONGEST_WAIT_MS);
		assert(body[8] >> 6 == message->mra.type && message->mra.type < 2);
		break;
	case CM_REJ:
		check_rejection(body, message);
		break;
	case CM_DREQ:
		assert(message->dreq.qpn == number_at(body + 8, 3));
		break;
	case CM_REP:
		check_reply(body, &message->rep);
		break;
	case CM_SIDR_REQ:
		assert(message->sidr_req.pkey == number_at(body + 4, 2));
		assert(!memcmp(&message->sidr_req.service_id, body + 8, 8));
		break;
	case CM_SIDR_REP:
		assert(message->sidr_rep.status == body[4]);
		assert(message->sidr_rep.qpn == number_at(body + 8, 3));
		assert(message->sidr_rep.qkey == number_at(body + 20, 4));
		break;
	default:
		assert(message->attr_id == CM_RTU || message->attr_id == CM_DREP);
	}
}

int LLVMFuzzerTestOneInput(const u8 *input, size_t size)
{
	struct cm_message message;
	const char *fault;
	size_t len;
	u8 *mad;

	if (!size--)
		return 0;
	len = input[0] & ANY_LENGTH ? size : IB_MGMT_MAD_SIZE;
	mad = copy_of(input + 1, size, len);

	/* Whatever the parser forgets to set must show. */
	memset(&message, 0xff, sizeof(message));
	fault = ib_cm_parse(mad, len, &message);
	note_verdict(fault);
	assert(!memcmp(mad, input + 1, min(size, len)));
	if (!fault) {
		assert(len == 256);
		check_accepted(mad, &message);
	}
	free(mad);
	return 0;
}
