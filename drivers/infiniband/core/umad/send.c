// SPDX-License-Identifier: GPL-2.0
/* An agent's sends that are in progress */

#include "send.h"

static bool ib_umad_same_transaction(struct umad_send *send, const struct ib_mad_hdr *hdr, u16 lid)
{
	const struct ib_mad_hdr *sent = ib_umad_header(send->message);

	/* The TIDs of responses were chosen by different nodes, so the LID must match too. */
	return sent->tid == hdr->tid && sent->mgmt_class == hdr->mgmt_class &&
	       (!ib_mad_is_response(sent) || be16_to_cpu(send->message->hdr.lid) == lid);
}

struct umad_send *ib_umad_find_transaction(struct umad_agent *agent, const struct ib_mad_hdr *hdr,
					   u16 lid,
			      bool is_response)
{
	struct umad_send *send;

	lockdep_assert_held(&agent->file->mutex);
	list_for_each_entry(send, &agent->sends, node)
		if (ib_mad_is_response(ib_umad_header(send->message)) == is_response &&
		    ib_umad_same_transaction(send, hdr, lid))
			return send;
	return NULL;
}

/* The send that a response, or an ACK of RMPP, refers to */
struct umad_send *ib_umad_find_send(struct umad_agent *agent, const struct ib_mad_hdr *hdr,
				    u16 slid)
{
	return ib_umad_find_transaction(agent, hdr, slid, !ib_mad_is_response(hdr));
}

/* Ends a send without reporting a timeout. Its TID can be used again at once. */
void ib_umad_cancel_send(struct umad_send *send)
{
	list_del_init(&send->node);
	ib_cancel_mad(send->buf);
}

void ib_umad_free_buf(struct ib_mad_send_buf *buf)
{
	if (!IS_ERR_OR_NULL(buf->ah))
		rdma_destroy_ah(buf->ah, RDMA_DESTROY_AH_SLEEPABLE);
	ib_free_send_mad(buf);
}
