/* SPDX-License-Identifier: GPL-2.0 */
/* An agent's sends that are in progress */
#ifndef IB_UMAD_SEND_H
#define IB_UMAD_SEND_H

#include "message.h"

/* The send window of an RMPP transfer, in segments counted from 1 */
struct umad_window {
	u32 count;			/* 0 for a single MAD */
	u32 acked;
	u32 next;
	u32 limit;
	u32 retries_left;
	bool waiting;			/* for an ACK, with the last segment's timeout */
	bool woken;			/* that wait was cancelled by an ACK */
};

struct umad_send {
	struct list_head node;
	struct umad_agent *agent;
	struct umad_message *message;
	struct ib_mad_send_buf *buf;
	struct umad_window window;
};

struct umad_send *ib_umad_find_transaction(struct umad_agent *agent, const struct ib_mad_hdr *hdr,
					   u16 lid,
			      bool is_response);
struct umad_send *ib_umad_find_send(struct umad_agent *agent, const struct ib_mad_hdr *hdr,
				    u16 slid);
void ib_umad_cancel_send(struct umad_send *send);
void ib_umad_free_buf(struct ib_mad_send_buf *buf);

#endif
