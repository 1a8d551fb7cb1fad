// SPDX-License-Identifier: GPL-2.0
/*
 * A command's way from its request through LIO to its release.
 *
 * A command that LIO accepts has two references. LIO's goes in
 * srpt_check_stop_free(). Ours goes with a response that needs nothing of LIO's,
 * or else in srpt_give_up(), or is dropped for us after srpt_aborted_task().
 */

#include "srpt.h"

#include <linux/sched/clock.h>
#include <linux/slab.h>

#include "trace.h"

#define SRP_TASK_ATTRIBUTE	GENMASK(2, 0)

const u8 srpt_next_states[] = {
	[SRPT_CMD_FREE]		= BIT(SRPT_CMD_EXECUTING),
	[SRPT_CMD_EXECUTING]	= BIT(SRPT_CMD_LOCATING) | BIT(SRPT_CMD_FETCHING) |
				  BIT(SRPT_CMD_HELD) | BIT(SRPT_CMD_ANSWERING) | BIT(SRPT_CMD_DONE),
	[SRPT_CMD_LOCATING]	= BIT(SRPT_CMD_EXECUTING),
	[SRPT_CMD_FETCHING]	= BIT(SRPT_CMD_EXECUTING),
	[SRPT_CMD_HELD]		= BIT(SRPT_CMD_ANSWERING) | BIT(SRPT_CMD_DONE),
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
	/* Under the lock, because the command before it looks at how far LIO has come. */
	memset(&cmd->se, 0, sizeof(cmd->se));
	srpt_set_state(cmd, SRPT_CMD_EXECUTING);
	cmd->tag = request->tag;
	hash_add(ch->tags, &cmd->tag_node, cmd->tag);
	cmd->serial = ch->next_serial++;
	cmd->arrival = local_clock();
	cmd->moved = 0;
	cmd->recv = recv;
	cmd->let_go = false;
	return cmd;
}

/* For a request that gets no response */
void srpt_forget_request(struct srpt_cmd *cmd)
{
	srpt_account(cmd, SRPT_NO_RESPONSE, local_clock());
	srpt_repost(cmd->ch, cmd->recv);
	cmd->recv = NULL;
	hash_del(&cmd->tag_node);
}

static void add_to_free(struct srpt_channel *ch, struct srpt_cmd *cmd)
{
	cmd->next_free = ch->free;
	ch->free = cmd;
}

static __always_inline void recycle(struct srpt_cmd *cmd)
{
	struct srpt_channel *ch = cmd->ch;

	if (unlikely(cmd->recv))
		srpt_forget_request(cmd);
	if (cmd->buffer && cmd->buffer->is_pooled)
		srpt_add_to_pool(ch, cmd->buffer);
	cmd->buffer = NULL;
	ch->spare += cmd->uses_spare;
	cmd->uses_spare = false;
	srpt_set_state(cmd, SRPT_CMD_FREE);
	add_to_free(ch, cmd);
}

/* The command is free once LIO and the send queue have both finished with it. */
void srpt_release_cmd(struct se_cmd *se)
{
	struct srpt_cmd *cmd = to_srpt_cmd(se);
	struct srpt_channel *ch = cmd->ch;
	unsigned long flags;

	if (unlikely(cmd->is_own_abort)) {
		srpt_release_own_abort(cmd);
		return;
	}
	if (cmd->charged)
		srpt_uncharge_data(cmd);

	spin_lock_irqsave(&ch->lock, flags);
	cmd->submitted = false;
	if (!cmd->let_go || cmd->state == SRPT_CMD_DONE) {
		recycle(cmd);
		srpt_post_waiting(ch);
	}
	spin_unlock_irqrestore(&ch->lock, flags);
}

int srpt_check_stop_free(struct se_cmd *se)
{
	return target_put_sess_cmd(se);
}

/* Gives the adapter the data, and points the cursor at the start of the transfer. */
static __always_inline bool map_data(struct srpt_cmd *cmd)
{
	struct se_cmd *se = &cmd->se;

	if (cmd->data.table_len && !srpt_prepare_table(cmd))
		return false;
	if (!cmd->buffer && !ib_dma_map_sg(cmd->ch->ibdev, se->t_data_sg, se->t_data_nents,
					   target_reverse_dma_direction(se))) {
		if (cmd->table)
			srpt_free_table(cmd);
		return false;
	}

	cmd->mapped = true;
	cmd->moved = min(se->data_length, cmd->data.len);
	if (cmd->buffer)
		srpt_sync_buffer(cmd->ch, cmd->buffer, cmd->moved, true);
	cmd->cursor = (struct srpt_cursor){
		.left = cmd->moved,
		.desc = cmd->data.desc,
		.sg = cmd->buffer ? cmd->buffer->runs : se->t_data_sg,
	};
	return true;
}

static __always_inline void unmap_data(struct srpt_cmd *cmd)
{
	struct se_cmd *se = &cmd->se;

	if (cmd->mapped && cmd->buffer)
		srpt_sync_buffer(cmd->ch, cmd->buffer, cmd->moved, false);
	else if (cmd->mapped)
		ib_dma_unmap_sg(cmd->ch->ibdev, se->t_data_sg, se->t_data_nents,
				target_reverse_dma_direction(se));
	cmd->mapped = false;
	cmd->cursor.left = 0;
	if (cmd->table)
		srpt_free_table(cmd);
}

/* Ends a command that we have let go of, as it leaves the send queue. */
void srpt_retire(struct srpt_cmd *cmd)
{
	lockdep_assert_held(&cmd->ch->lock);
	unmap_data(cmd);
	if (!cmd->submitted)
		recycle(cmd);
}

/* Drops our reference to a command in state DONE, whether or not its response got through. */
void srpt_give_up(struct srpt_cmd *cmd)
{
	unmap_data(cmd);
	if (cmd->submitted)
		transport_generic_free_cmd(&cmd->se, 0);
	else
		srpt_release_cmd(&cmd->se);
}

/* Hands a write back to LIO, with its data or without. */
void srpt_fetch_ended(struct srpt_cmd *cmd, bool ok)
{
	unmap_data(cmd);
	if (ok)
		target_execute_cmd(&cmd->se);
	else
		transport_generic_request_failure(&cmd->se, TCM_LOGICAL_UNIT_COMMUNICATION_FAILURE);
}

/* @state says whether to fetch the table or the data. */
static bool start_fetch(struct srpt_cmd *cmd, enum srpt_cmd_state state)
{
	struct srpt_channel *ch = cmd->ch;
	unsigned long flags;
	bool open;

	spin_lock_irqsave(&ch->lock, flags);
	open = ch->state != SRPT_CHANNEL_CLOSING;
	if (open) {
		srpt_enqueue(cmd, state);
		srpt_post_waiting(ch);
	}
	spin_unlock_irqrestore(&ch->lock, flags);
	return open;
}

int srpt_write_pending(struct se_cmd *se)
{
	struct srpt_cmd *cmd = to_srpt_cmd(se);

	if (!cmd->data.desc) {
		cmd->moved = min(se->data_length, cmd->data.len);
		target_execute_cmd(se);
	} else if (!map_data(cmd) ||
		   !start_fetch(cmd, cmd->table ? SRPT_CMD_LOCATING : SRPT_CMD_FETCHING)) {
		srpt_fetch_ended(cmd, false);
	}
	return 0;
}

int srpt_queue_data_in(struct se_cmd *se)
{
	struct srpt_cmd *cmd = to_srpt_cmd(se);

	/* Mappings can run out for a while; the initiator repeats a busy command. */
	if (cmd->data.dir == DMA_FROM_DEVICE && se->data_length && !map_data(cmd))
		se->scsi_status = SAM_STAT_BUSY;
	if (cmd->table && start_fetch(cmd, SRPT_CMD_LOCATING))
		return 0;
	return srpt_queue_status(se);
}

static void log_refusal(const struct srpt_cmd *cmd, const char *fault)
{
	srpt_log(pr_warn_ratelimited, cmd->ch, "refused a command from ib.%16phN: %s\n",
		 cmd->ch->initiator_id, fault);
}

static void refuse_table(struct srpt_cmd *cmd, const char *fault)
{
	log_refusal(cmd, fault);
	unmap_data(cmd);
	cmd->moved = 0;
	if (cmd->data.dir == DMA_TO_DEVICE)
		transport_generic_request_failure(&cmd->se, TCM_INVALID_FIELD_IN_COMMAND_IU);
	else
		srpt_refuse_command(cmd);
}

/* Unless @ok, the channel is closing, and nothing more is posted. */
void srpt_table_fetch_ended(struct srpt_cmd *cmd, bool ok)
{
	const char *fault = ok ? srpt_adopt_table(cmd) : NULL;

	if (fault)
		refuse_table(cmd, fault);
	else if (cmd->data.dir == DMA_FROM_DEVICE)
		srpt_queue_status(&cmd->se);
	else if (!start_fetch(cmd, SRPT_CMD_FETCHING))
		srpt_fetch_ended(cmd, false);
}

/* LIO has turned the command away, as it does once the session has stopped. */
static void discard(struct srpt_cmd *cmd)
{
	unsigned long flags;

	spin_lock_irqsave(&cmd->ch->lock, flags);
	srpt_set_state(cmd, SRPT_CMD_DONE);
	spin_unlock_irqrestore(&cmd->ch->lock, flags);
	srpt_release_cmd(&cmd->se);
}

static int task_attribute(const struct srp_cmd *request)
{
	switch (request->task_attr & SRP_TASK_ATTRIBUTE) {
	case 0:
		return TCM_SIMPLE_TAG;
	case 1:
		return TCM_HEAD_TAG;
	case 4:
		return TCM_ACA_TAG;
	default:
		return TCM_ORDERED_TAG;
	}
}

/* Immediate data, and a page for each command, are part of a channel's own cost. */
static bool find_room(struct srpt_cmd *cmd)
{
	if (!cmd->data.desc || !cmd->data.len)
		return true;
	srpt_take_buffer(cmd);
	return srpt_footprint(cmd) <= PAGE_SIZE || srpt_charge_data(cmd);
}

static void submit_command(struct srpt_cmd *cmd, const struct srpt_iu *iu)
{
	struct srp_cmd *request = iu->bytes;
	u64 lun = srpt_lun(&request->lun);
	struct srpt_channel *ch = cmd->ch;
	unsigned int immediate_parts = 0;
	const char *fault;

	fault = srpt_parse_command(iu, &cmd->data) ?: srpt_check_direction(request, &cmd->data);
	trace_srpt_command_start(cmd, lun, request->cdb);
	if (unlikely(fault)) {
		log_refusal(cmd, fault);
		srpt_refuse_command(cmd);
		return;
	}

	if (unlikely(!find_room(cmd))) {
		srpt_log(pr_notice_ratelimited, ch,
			 "ib.%16phN must repeat a command of %u bytes: max_data_mb is reached\n",
			 ch->initiator_id, cmd->data.len);
		srpt_answer_busy(cmd);
		return;
	}

	if (target_init_cmd(&cmd->se, ch->session, cmd->sense, lun, cmd->data.len,
			    task_attribute(request), cmd->data.dir, TARGET_SCF_ACK_KREF)) {
		discard(cmd);
		return;
	}
	cmd->submitted = true;

	if (cmd->data.len && !cmd->data.desc)
		immediate_parts = srpt_list_immediate_data(cmd->recv, cmd->data.len, cmd->own_sg);

	/* On failure LIO has sent the response already. */
	if (target_submit_prep(&cmd->se, iu->bytes + offsetof(struct srp_cmd, cdb), cmd->own_sg,
			       immediate_parts, NULL, 0, NULL, 0, GFP_KERNEL))
		return;
	if (cmd->buffer && cmd->se.data_length)
		srpt_lend_buffer(cmd);
	target_submit(&cmd->se);
}

void srpt_handle_request(struct srpt_channel *ch, struct srpt_recv *recv, const struct srpt_iu *iu)
{
	const struct srp_cmd *request = iu->bytes;
	struct srpt_cmd *cmd;
	unsigned long flags;
	bool first;

	if (unlikely(iu->visible && request->opcode == SRP_I_LOGOUT))
		srpt_close_channel(ch, "the initiator logged out");

	spin_lock_irqsave(&ch->lock, flags);
	first = ch->state == SRPT_CHANNEL_CONNECTING;
	cmd = admit(ch, recv, iu);
	spin_unlock_irqrestore(&ch->lock, flags);
	if (unlikely(first))
		ch->transport->heard_from_peer(ch->conn);
	if (unlikely(!cmd))
		return;

	/* LIO fills in only part of the sense data, and all of it is sent. */
	memset(cmd->sense, 0, sizeof(cmd->sense));
	cmd->se.tag = cmd->serial;
	if (request->opcode == SRP_CMD)
		submit_command(cmd, iu);
	else
		srpt_submit_task_mgmt(cmd, iu->bytes);
}

/* On failure, srpt_free_commands() undoes what was done. */
int srpt_alloc_commands(struct srpt_channel *ch)
{
	ch->commands = kvcalloc(SRPT_COMMANDS, sizeof(*ch->commands), GFP_KERNEL);
	if (!ch->commands)
		return -ENOMEM;
	ch->spare = SRPT_SPARE_COMMANDS;

	for (int i = 0; i < SRPT_COMMANDS; i++) {
		struct srp_rsp *rsp __free(kfree) = kzalloc(SRPT_RESPONSE_SIZE, GFP_KERNEL);
		struct srpt_cmd *cmd = &ch->commands[i];

		if (!rsp)
			return -ENOMEM;
		cmd->rsp_dma = ib_dma_map_single(ch->ibdev, rsp, SRPT_RESPONSE_SIZE, DMA_TO_DEVICE);
		if (ib_dma_mapping_error(ch->ibdev, cmd->rsp_dma))
			return -ENOMEM;
		cmd->rsp = no_free_ptr(rsp);
		cmd->ch = ch;
		cmd->cqe.done = srpt_command_completed;
		cmd->follower = cmd;
		add_to_free(ch, cmd);
	}
	ch->newest = ch->free;
	return 0;
}

void srpt_free_commands(struct srpt_channel *ch)
{
	for (struct srpt_cmd *cmd = ch->free; cmd; cmd = cmd->next_free) {
		ib_dma_unmap_single(ch->ibdev, cmd->rsp_dma, SRPT_RESPONSE_SIZE, DMA_TO_DEVICE);
		kfree(cmd->rsp);
	}
	kvfree(ch->commands);
}
