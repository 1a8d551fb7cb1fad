// SPDX-License-Identifier: GPL-2.0
/* An agent's sends that are in progress */

#include "send.h"

static bool same_exchange(struct umad_send *send, const struct ib_mad_hdr *hdr, u16 lid)
{
	const struct ib_mad_hdr *sent = umad_header(send->message);

	/* The IDs in responses were chosen by different nodes. */
	return sent->tid == hdr->tid && sent->mgmt_class == hdr->mgmt_class &&
	       (!mad_is_response(sent) || be16_to_cpu(send->message->hdr.lid) == lid);
}

struct umad_send *find(struct umad_agent *agent, const struct ib_mad_hdr *hdr, u16 lid,
			      bool is_response)
{
	struct umad_send *send;

	lockdep_assert_held(&agent->file->mutex);
	list_for_each_entry(send, &agent->sends, node)
		if (mad_is_response(umad_header(send->message)) == is_response &&
		    same_exchange(send, hdr, lid))
			return send;
	return NULL;
}

/* The send that a response, or an ACK of RMPP, refers to */
struct umad_send *umad_find_send(struct umad_agent *agent, const struct ib_mad_hdr *answer,
				 u16 slid)
{
	return find(agent, answer, slid, !mad_is_response(answer));
}

/* Ends a send without a report. Its transaction ID is free at once. */
void umad_settle(struct umad_send *send)
{
	list_del_init(&send->node);
	ib_cancel_mad(send->buf);
}

void umad_free_buf(struct ib_mad_send_buf *buf)
{
	if (!IS_ERR_OR_NULL(buf->ah))
		rdma_destroy_ah(buf->ah, RDMA_DESTROY_AH_SLEEPABLE);
	ib_free_send_mad(buf);
}
