// SPDX-License-Identifier: GPL-2.0
/* What a response says, and when it may leave */

#include "srpt.h"

#include <scsi/scsi_common.h>
#include <scsi/scsi_proto.h>

#define SRP_RESPONSE_DATA_LEN	4
#define FIXED_SENSE_LEN		18

/* More responses under one doorbell save little, and keep the initiator idle. */
#define SRPT_MAX_GATHERED	8

static inline struct srp_rsp *begin_response(struct srpt_cmd *cmd, u8 status)
{
	ib_dma_sync_single_for_cpu(cmd->ch->ibdev, cmd->rsp_dma, SRPT_RESPONSE_SIZE, DMA_TO_DEVICE);
	*cmd->rsp = (struct srp_rsp){ .opcode = SRP_RSP, .tag = cmd->tag, .status = status };
	cmd->rsp_len = sizeof(*cmd->rsp);
	return cmd->rsp;
}

static void add_sense(struct srpt_cmd *cmd, u32 len)
{
	len = min3(len, (u32)sizeof(cmd->sense), cmd->ch->max_rsp_len - cmd->rsp_len);
	memcpy(cmd->rsp->data, cmd->sense, len);
	cmd->rsp->flags |= SRP_RSP_FLAG_SNSVALID;
	cmd->rsp->sense_data_len = cpu_to_be32(len);
	cmd->rsp_len += len;
}

static void add_residual(struct srpt_cmd *cmd, bool overflow, u32 count)
{
	struct srp_rsp *rsp = cmd->rsp;

	if (cmd->data.dir == DMA_TO_DEVICE) {
		rsp->flags |= overflow ? SRP_RSP_FLAG_DOOVER : SRP_RSP_FLAG_DOUNDER;
		rsp->data_out_res_cnt = cpu_to_be32(count);
	} else {
		rsp->flags |= overflow ? SRP_RSP_FLAG_DIOVER : SRP_RSP_FLAG_DIUNDER;
		rsp->data_in_res_cnt = cpu_to_be32(count);
	}
}

static void report_outcome(struct srpt_cmd *cmd)
{
	const struct se_cmd *se = &cmd->se;

	begin_response(cmd, se->scsi_status);
	if (se->se_cmd_flags & (SCF_TRANSPORT_TASK_SENSE | SCF_EMULATED_TASK_SENSE))
		add_sense(cmd, se->scsi_sense_length);

	/* A read that ends without data has filled none of its buffer. */
	if (cmd->data.dir == DMA_FROM_DEVICE && cmd->data.len && !cmd->cursor.left)
		add_residual(cmd, false, cmd->data.len);
	else if (se->se_cmd_flags & (SCF_OVERFLOW_BIT | SCF_UNDERFLOW_BIT))
		add_residual(cmd, se->se_cmd_flags & SCF_OVERFLOW_BIT, se->residual_count);
}

void srpt_send_what_is_ready(struct srpt_channel *ch)
{
	struct srpt_cmd *tmf, *next;

	list_for_each_entry_safe(tmf, next, &ch->held, node) {
		if (!srpt_would_overtake(tmf)) {
			list_del(&tmf->node);
			srpt_enqueue(tmf, SRPT_CMD_ANSWERING);
		}
	}
	srpt_post_waiting(ch);
}

/*
 * Whether only the scheduler stands between this command and the send queue. Once
 * its backend is done, LIO no longer aborts it. Only COMPARE AND WRITE goes back there.
 */
static bool is_about_to_answer(const struct srpt_cmd *cmd)
{
	if (cmd->state != SRPT_CMD_EXECUTING)
		return false;
	/* Acquire: the flags were set while LIO parsed the command, perhaps on another CPU. */
	return smp_load_acquire(&cmd->se.transport_state) & CMD_T_COMPLETE &&
	       !(READ_ONCE(cmd->se.se_cmd_flags) & SCF_COMPARE_AND_WRITE);
}

/* A response leaves its posting to a follower that is sure to come, and never waits for I/O. */
static bool can_share_doorbell(const struct srpt_cmd *cmd)
{
	struct srpt_channel *ch = cmd->ch;

	return is_about_to_answer(cmd->follower) && list_empty(&ch->held) &&
	       ++ch->nr_gathered < SRPT_MAX_GATHERED;
}

static __always_inline void respond(struct srpt_cmd *cmd, bool hold)
{
	struct srpt_channel *ch = cmd->ch;
	unsigned long flags;
	bool closing, let_go = false;

	spin_lock_irqsave(&ch->lock, flags);
	closing = ch->state == SRPT_CHANNEL_CLOSING;
	if (unlikely(closing)) {
		srpt_set_state(cmd, SRPT_CMD_DONE);
	} else if (hold) {
		srpt_set_state(cmd, SRPT_CMD_HELD);
		list_add_tail(&cmd->node, &ch->held);
	} else {
		let_go = cmd->submitted && !cmd->table && (cmd->buffer || !cmd->mapped);
		cmd->let_go = let_go;
		srpt_enqueue(cmd, SRPT_CMD_ANSWERING);
	}
	if (!can_share_doorbell(cmd))
		srpt_send_what_is_ready(ch);
	spin_unlock_irqrestore(&ch->lock, flags);

	if (unlikely(closing))
		srpt_give_up(cmd);
	else if (let_go)
		target_put_sess_cmd(&cmd->se);
}

int srpt_queue_status(struct se_cmd *se)
{
	struct srpt_cmd *cmd = to_srpt_cmd(se);

	report_outcome(cmd);
	respond(cmd, false);
	return 0;
}

/* Answers a malformed command. */
void srpt_refuse_command(struct srpt_cmd *cmd)
{
	/* INVALID FIELD IN COMMAND INFORMATION UNIT */
	scsi_build_sense_buffer(0, cmd->sense, ILLEGAL_REQUEST, 0x0e, 0x03);
	begin_response(cmd, SAM_STAT_CHECK_CONDITION);
	add_sense(cmd, FIXED_SENSE_LEN);
	respond(cmd, false);
}

/* The initiator repeats the command, after TASK SET FULL with fewer beside it. */
void srpt_answer_busy(struct srpt_cmd *cmd)
{
	bool has_others = atomic64_read(&cmd->ch->data_held);

	begin_response(cmd, has_others ? SAM_STAT_TASK_SET_FULL : SAM_STAT_BUSY);
	add_residual(cmd, false, cmd->data.len);
	respond(cmd, false);
}

void srpt_answer_task_mgmt(struct srpt_cmd *cmd, enum srp_task_mgmt_code code)
{
	struct srp_rsp *rsp = begin_response(cmd, SAM_STAT_GOOD);

	rsp->flags = SRP_RSP_FLAG_RSPVALID;
	rsp->resp_data_len = cpu_to_be32(SRP_RESPONSE_DATA_LEN);
	memset(rsp->data, 0, SRP_RESPONSE_DATA_LEN);
	rsp->data[SRP_RESPONSE_DATA_LEN - 1] = code;
	cmd->rsp_len += SRP_RESPONSE_DATA_LEN;
	respond(cmd, cmd->submitted);
}

/* The command gets no response, so its credit goes out with the next one. */
void srpt_aborted_task(struct se_cmd *se)
{
	struct srpt_cmd *cmd = to_srpt_cmd(se);
	struct srpt_channel *ch = cmd->ch;
	unsigned long flags;

	if (cmd->is_own_abort)
		return;

	spin_lock_irqsave(&ch->lock, flags);
	srpt_set_state(cmd, SRPT_CMD_DONE);
	srpt_forget_request(cmd);
	cmd->uses_spare = true;
	ch->spare--;
	ch->credits_owed++;
	srpt_send_what_is_ready(ch);
	spin_unlock_irqrestore(&ch->lock, flags);
}
