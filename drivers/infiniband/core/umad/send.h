/* SPDX-License-Identifier: GPL-2.0 */
/* An agent's sends that are in progress */
#ifndef IB_UMAD_SEND_H
#define IB_UMAD_SEND_H

#include "message.h"

/* How far a multi-packet message has got, in segments counted from 1 */
struct umad_window {
	u32 count;			/* 0 for a single datagram */
	u32 acked;
	u32 next;
	u32 limit;
	u32 retries_left;
	bool waiting;			/* for an ACK, on the clock of the last datagram */
	bool woken;			/* by cancelling that */
};

struct umad_send {
	struct list_head node;
	struct umad_agent *agent;
	struct umad_message *message;
	struct ib_mad_send_buf *buf;
	struct umad_window window;
};

struct umad_send *find(struct umad_agent *agent, const struct ib_mad_hdr *hdr, u16 lid,
			      bool is_response);
struct umad_send *umad_find_send(struct umad_agent *agent, const struct ib_mad_hdr *answer,
				 u16 slid);
void umad_settle(struct umad_send *send);
void umad_free_buf(struct ib_mad_send_buf *buf);

#endif
