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
	struct srpt_send_queue *sq = &cmd->ch->sq;

	cmd->cqe.done = done;
	cmd->next_in_sq = NULL;
	*sq->last_link = cmd;
	sq->last_link = &cmd->next_in_sq;
	if (!sq->waiting)
		sq->waiting = cmd;
}

/* For a command that no longer waits. WRs complete in order, so as a rule it is the oldest. */
static inline void srpt_dequeue_send(struct srpt_send_queue *sq, struct srpt_cmd *cmd)
{
	struct srpt_cmd **link = &sq->oldest;

	while (unlikely(*link != cmd))
		link = &(*link)->next_in_sq;
	*link = cmd->next_in_sq;
	if (!*link)
		sq->last_link = link;
}

#endif
