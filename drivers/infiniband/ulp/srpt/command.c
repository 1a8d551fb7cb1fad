// SPDX-License-Identifier: GPL-2.0
/*
 * A command's way from its request to its outcome. The channel's completion
 * handlers prepare it: they have it checked, find its buffers and fetch its data.
 * It then waits in a LUN queue for its backstore.
 */

#include "srpt.h"

#include <linux/sched/clock.h>
#include <scsi/scsi_proto.h>

#include "trace.h"

#define SRPT_CMD_ENDS	(BIT(SRPT_CMD_ANSWERING) | BIT(SRPT_CMD_DONE))

const u16 srpt_next_states[] = {
	[SRPT_CMD_FREE]		= BIT(SRPT_CMD_PREPARING),
	[SRPT_CMD_PREPARING]	= BIT(SRPT_CMD_LOCATING) | BIT(SRPT_CMD_FETCHING) |
				  BIT(SRPT_CMD_QUEUED) | BIT(SRPT_CMD_EXECUTING) |
				  BIT(SRPT_CMD_HELD) | SRPT_CMD_ENDS,
	[SRPT_CMD_LOCATING]	= BIT(SRPT_CMD_PREPARING),
	[SRPT_CMD_FETCHING]	= BIT(SRPT_CMD_PREPARING),
	[SRPT_CMD_QUEUED]	= BIT(SRPT_CMD_EXECUTING) | SRPT_CMD_ENDS,
	[SRPT_CMD_EXECUTING]	= SRPT_CMD_ENDS,
	[SRPT_CMD_HELD]		= SRPT_CMD_ENDS,
	[SRPT_CMD_ANSWERING]	= BIT(SRPT_CMD_DONE),
	[SRPT_CMD_DONE]		= BIT(SRPT_CMD_FREE),
};

void srpt_warn_of_state(const struct srpt_cmd *cmd, enum srpt_cmd_state state)
{
	WARN_ONCE(1, "command goes from state %d to %d\n", cmd->state, state);
}

struct srpt_cmd *srpt_find_command(struct srpt_channel *ch, u64 tag)
{
	struct srpt_cmd *cmd;

	lockdep_assert_held(&ch->lock);
	hash_for_each_possible(ch->tags, cmd, tag_node, tag)
		if (cmd->tag == tag)
			return cmd;
	return NULL;
}

/* Why this unit ends the channel, or NULL if it is a request to serve */
static const char *fatal_unit(struct srpt_channel *ch, const struct srpt_iu *iu)
{
	const struct srp_cmd *request = iu->bytes;

	static_assert(sizeof(struct srp_cmd) == sizeof(struct srp_tsk_mgmt));
	static_assert(offsetof(struct srp_cmd, tag) == offsetof(struct srp_tsk_mgmt, tag));
	static_assert(offsetof(struct srp_cmd, lun) == offsetof(struct srp_tsk_mgmt, lun));
	if (iu->visible < sizeof(*request))
		return "the initiator sent a truncated request";
	if (iu->len > ch->max_iu_len)
		return "the initiator sent a longer request than its login allows";
	if (request->opcode != SRP_CMD && request->opcode != SRP_TSK_MGMT)
		return "the initiator sent an unknown kind of request";
	if (!ch->credits)
		return "the initiator sent a request without a credit";

	/* No response could say which of the two requests it is for. */
	if (srpt_find_command(ch, request->tag))
		return "the initiator reused the tag of an unfinished request";
	return NULL;
}

/* A request costs a credit, and every credit is backed by a free command. */
static struct srpt_cmd *admit(struct srpt_channel *ch, struct srpt_recv *recv,
			      const struct srpt_iu *iu)
{
	const struct srp_cmd *request = iu->bytes;
	const char *fatal = fatal_unit(ch, iu);
	struct srpt_cmd *cmd;

	lockdep_assert_held(&ch->lock);
	if (unlikely(fatal))
		srpt_fail_channel_locked(ch, fatal);
	if (unlikely(ch->state == SRPT_CHANNEL_CLOSING)) {
		srpt_repost(ch, recv);
		return NULL;
	}

	if (unlikely(ch->state != SRPT_CHANNEL_LIVE))
		srpt_set_channel_state(ch, SRPT_CHANNEL_LIVE);
	ch->credits--;

	cmd = ch->free;
	ch->free = cmd->next_free;
	ch->newest->follower = cmd;
	ch->newest = cmd;
	memset(&cmd->use, 0, sizeof(cmd->use));
	srpt_set_state(cmd, SRPT_CMD_PREPARING);
	cmd->tag = request->tag;
	cmd->lun = srpt_lun(&request->lun);
	hash_add(ch->tags, &cmd->tag_node, cmd->tag);
	cmd->serial = ch->next_serial++;
	cmd->arrival = local_clock();
	cmd->recv = recv;
	return cmd;
}

void srpt_log_refusal(const struct srpt_cmd *cmd, const char *cause)
{
	srpt_log(pr_warn_ratelimited, cmd->ch, "refused a command from ib.%16phN: %s\n",
		 cmd->ch->initiator_id, cause);
}

/* The initiator repeats the command, which has not run: after TASK SET FULL, with fewer others. */
void srpt_turn_away_locked(struct srpt_cmd *cmd, const char *cause)
{
	struct srpt_channel *ch = cmd->ch;
	bool has_others;

	srpt_log(pr_notice_ratelimited, ch, "ib.%16phN must repeat a command for LUN %llu: %s\n",
		 ch->initiator_id, cmd->lun, cause);
	srpt_leave_lun_queue(cmd);
	has_others = cmd->queue && (cmd->queue->nr_running || !list_empty(&cmd->queue->commands));
	srpt_discard(cmd);
	srpt_conclude(cmd, has_others ? SAM_STAT_TASK_SET_FULL : SAM_STAT_BUSY, 0, 0);
}

void srpt_turn_away(struct srpt_cmd *cmd, const char *cause)
{
	struct srpt_channel *ch = cmd->ch;

	scoped_guard(spinlock_irqsave, &ch->lock) {
		srpt_turn_away_locked(cmd, cause);
		srpt_post_waiting(ch);
	}
}

/*
 * For a copy, whose extent is on another backstore. That one's late writes do not
 * wake this queue, so the initiator does the waiting. Returns false if it must.
 */
bool srpt_redirect(struct srpt_cmd *cmd, struct srpt_lun_queue *destination)
{
	cmd->destination = destination;
	if (!srpt_meets_late_write(destination->backstore, &cmd->cdb.extent))
		return true;
	srpt_turn_away(cmd, "its destination still holds an aborted write");
	return false;
}

/* Takes a command that is being prepared to its next state, unless it has been aborted. */
static __always_inline void advance(struct srpt_cmd *cmd, enum srpt_cmd_state state)
{
	bool submits = state == SRPT_CMD_EXECUTING;
	struct srpt_channel *ch = cmd->ch;
	unsigned long flags;

	spin_lock_irqsave(&ch->lock, flags);
	if (unlikely(cmd->abort || ch->state == SRPT_CHANNEL_CLOSING)) {
		srpt_leave_lun_queue(cmd);
		srpt_discard(cmd);
		srpt_end_aborted(cmd);
		srpt_post_waiting(ch);
		spin_unlock_irqrestore(&ch->lock, flags);
		return;
	}

	if (state != SRPT_CMD_EXECUTING && list_empty(&cmd->queue_node))
		srpt_enter_lun_queue(cmd);
	cmd->is_accepted = true;
	srpt_set_state(cmd, state);
	if (state == SRPT_CMD_QUEUED) {
		submits = srpt_start_in_handler(cmd);
		if (!submits)
			srpt_run_lun_queue(cmd->queue);
	} else if (state != SRPT_CMD_EXECUTING) {
		list_add_tail(&cmd->node, &ch->waiting);
		srpt_post_waiting(ch);
	}
	spin_unlock_irqrestore(&ch->lock, flags);

	if (submits)
		srpt_lio_submit(cmd);
}

/* Nothing more is needed from the initiator. */
static __always_inline void dispatch(struct srpt_cmd *cmd)
{
	if (cmd->moved && !srpt_lio_check_data(cmd))
		return;
	/* So an initiator can log in and find its other LUNs while one is stuck. */
	if (srpt_lio_answers_at_once(cmd) && !cmd->table && cmd->task_attribute != TCM_ORDERED_TAG)
		advance(cmd, SRPT_CMD_EXECUTING);
	else
		advance(cmd, SRPT_CMD_QUEUED);
}

static __always_inline void fetch_or_dispatch(struct srpt_cmd *cmd)
{
	u32 len = cmd->se.data_direction == DMA_TO_DEVICE ? cmd->se.data_length : 0;

	cmd->moved = len;
	if (len && cmd->data.desc) {
		srpt_start_transfer(cmd, len);
		advance(cmd, SRPT_CMD_FETCHING);
	} else {
		dispatch(cmd);
	}
}

/* @was says whether that was the table or the data. If it has failed, the channel is closing. */
void srpt_fetch_ended(struct srpt_cmd *cmd, enum srpt_cmd_state was)
{
	const char *fault;

	srpt_end_transfer(cmd);
	if (unlikely(READ_ONCE(cmd->ch->state) == SRPT_CHANNEL_CLOSING)) {
		advance(cmd, SRPT_CMD_QUEUED);
	} else if (was == SRPT_CMD_FETCHING) {
		dispatch(cmd);
	} else {
		fault = srpt_adopt_table(cmd);
		if (fault)
			srpt_lio_refuse_table(cmd, fault);
		else
			fetch_or_dispatch(cmd);
	}
}

/* Blocks are written straight from the request. Parameters are copied, to lie in one piece. */
static bool stays_in_request(const struct srpt_cmd *cmd)
{
	return !cmd->data.desc && cmd->se.data_direction == DMA_TO_DEVICE &&
	       cmd->cdb.traits & SRPT_CDB_BLOCKS;
}

/* Gets all the memory that a command will need. Returns NULL, or why it cannot. */
static const char *find_room(struct srpt_cmd *cmd)
{
	const char *shortage;

	cmd->queue = srpt_get_lun_queue(cmd->ch, cmd->se.se_dev);
	cmd->destination = cmd->queue;
	if (unlikely(!cmd->queue))
		return "memory is short";
	if (srpt_hoards_credits(cmd->queue) && !srpt_lio_answers_at_once(cmd))
		return SRPT_STALLED_CAUSE;

	cmd->cursor.desc = cmd->data.desc;
	if (!cmd->buffer_len)
		return NULL;
	if (stays_in_request(cmd)) {
		srpt_lio_set_buffer(cmd, cmd->recv->pages,
				    srpt_list_immediate_data(cmd->recv, cmd->buffer_len));
		return NULL;
	}

	/* Immediate data, and a page for each command, are part of a channel's own cost. */
	if (cmd->buffer_len + cmd->data.table_len > PAGE_SIZE) {
		shortage = srpt_charge_data(cmd, cmd->buffer_len + cmd->data.table_len);
		if (shortage)
			return shortage;
	}
	if (!srpt_take_buffer(cmd) || (cmd->data.table_len && !srpt_prepare_table(cmd)))
		return "memory is short";
	if (unlikely(!cmd->data.desc && cmd->se.data_direction == DMA_TO_DEVICE))
		srpt_copy_immediate_data(cmd->recv, cmd->buffer->pages, cmd->buffer_len);
	return NULL;
}

static void prepare_command(struct srpt_cmd *cmd, const struct srpt_iu *iu)
{
	struct srp_cmd *request = iu->bytes;
	const char *fault = srpt_parse_command(iu, &cmd->data);

	trace_srpt_command_start(cmd, cmd->lun, request->cdb);
	if (unlikely(fault)) {
		srpt_log_refusal(cmd, fault);
		srpt_refuse_unit(cmd);
		return;
	}
	if (!srpt_lio_prepare(cmd, request))
		return;

	fault = find_room(cmd);
	if (unlikely(fault))
		srpt_turn_away(cmd, fault);
	else if (cmd->table)
		advance(cmd, SRPT_CMD_LOCATING);
	else
		fetch_or_dispatch(cmd);
}

void srpt_handle_request(struct srpt_channel *ch, struct srpt_recv *recv, const struct srpt_iu *iu)
{
	const struct srp_cmd *request = iu->bytes;
	struct srpt_cmd *cmd;
	unsigned long flags;
	bool first;

	if (unlikely(iu->visible >= sizeof(struct srp_i_logout) && request->opcode == SRP_I_LOGOUT))
		srpt_close_channel(ch, "the initiator logged out");

	spin_lock_irqsave(&ch->lock, flags);
	first = ch->state == SRPT_CHANNEL_CONNECTING;
	cmd = admit(ch, recv, iu);
	spin_unlock_irqrestore(&ch->lock, flags);
	if (unlikely(first))
		ch->transport->heard_from_peer(ch->conn);
	if (unlikely(!cmd))
		return;

	cmd->se.tag = cmd->serial;
	if (request->opcode == SRP_CMD)
		prepare_command(cmd, iu);
	else
		srpt_start_task_mgmt(cmd, iu->bytes);
}
