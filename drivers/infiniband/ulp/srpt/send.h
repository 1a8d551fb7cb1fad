/* SPDX-License-Identifier: GPL-2.0 */
/* Posting commands' RDMA transfers and responses */
#ifndef SRPT_SEND_H
#define SRPT_SEND_H

#include "command.h"

void srpt_init_send_queue(struct srpt_channel *ch);
void srpt_post_waiting(struct srpt_channel *ch);
void srpt_request_completion(struct srpt_channel *ch);
void srpt_complete_sends(struct srpt_channel *ch, const struct ib_wc *wc, u32 end);
void srpt_send_done(struct ib_cq *cq, struct ib_wc *wc);
int srpt_replenish_commands(struct srpt_channel *ch, gfp_t gfp);

/* The command's state says what to post. srpt_post_waiting() must follow. */
static inline void srpt_queue_send(struct srpt_cmd *cmd,
				   void (*done)(struct ib_cq *cq, struct ib_wc *wc))
{
	cmd->cqe.done = done;
	list_add_tail(&cmd->node, &cmd->ch->sq.waiting);
}

#endif
