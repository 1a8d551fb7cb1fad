// SPDX-License-Identifier: GPL-2.0
/* What a response says, and when it may leave */

#include "srpt.h"

#include <scsi/scsi_common.h>
#include <scsi/scsi_proto.h>

#define SRP_RESPONSE_DATA_LEN	4

/* More responses under one doorbell save little, and keep the initiator idle. */
#define SRPT_MAX_GATHERED	8

static inline struct srp_rsp *begin_response(struct srpt_cmd *cmd, u8 status)
{
	struct srp_rsp *rsp = cmd->rsp;

	ib_dma_sync_single_for_cpu(cmd->ch->ibdev, cmd->rsp_dma, SRPT_RESPONSE_SIZE, DMA_TO_DEVICE);
	*rsp = (struct srp_rsp){ .opcode = SRP_RSP, .tag = cmd->tag, .status = status };
	cmd->rsp_len = sizeof(*rsp);
	srpt_set_state(cmd, SRPT_CMD_ANSWERING);
	list_add_tail(&cmd->node, &cmd->ch->waiting);
	return rsp;
}

static void add_sense(struct srpt_cmd *cmd, const u8 *sense, u32 len)
{
	struct srp_rsp *rsp = cmd->rsp;

	len = min3(len, (u32)TRANSPORT_SENSE_BUFFER, cmd->ch->max_rsp_len - cmd->rsp_len);
	memcpy(rsp->data, sense, len);
	rsp->flags |= SRP_RSP_FLAG_SNSVALID;
	rsp->sense_data_len = cpu_to_be32(len);
	cmd->rsp_len += len;
}

static void add_residual(struct srpt_cmd *cmd, u32 produced)
{
	struct srp_rsp *rsp = cmd->rsp;
	u32 unused = cmd->data.len - cmd->moved;

	if (unlikely(produced > cmd->data.len)) {
		rsp->flags |= SRP_RSP_FLAG_DIOVER;
		rsp->data_in_res_cnt = cpu_to_be32(produced - cmd->data.len);
	} else if (unlikely(unused) && cmd->data.dir == DMA_TO_DEVICE) {
		rsp->flags |= SRP_RSP_FLAG_DOUNDER;
		rsp->data_out_res_cnt = cpu_to_be32(unused);
	} else if (unlikely(unused)) {
		rsp->flags |= SRP_RSP_FLAG_DIUNDER;
		rsp->data_in_res_cnt = cpu_to_be32(unused);
	}
}

/* For an open channel. @produced is the data in. srpt_post_waiting() must follow. */
void srpt_respond(struct srpt_cmd *cmd, u8 status, const u8 *sense, u32 sense_len, u32 produced)
{
	begin_response(cmd, status);
	if (unlikely(sense_len))
		add_sense(cmd, sense, sense_len);
	if (produced && cmd->data.len) {
		cmd->moved = min(produced, cmd->data.len);
		srpt_start_transfer(cmd, cmd->moved);
	}
	add_residual(cmd, produced);
}

/* Gives a command its outcome, unless an abort or the channel's end has come first. */
void srpt_conclude(struct srpt_cmd *cmd, u8 status, u32 sense_len, u32 produced)
{
	lockdep_assert_held(&cmd->ch->lock);
	if (unlikely(cmd->abort || cmd->ch->state == SRPT_CHANNEL_CLOSING))
		srpt_end_aborted(cmd);
	else
		srpt_respond(cmd, status, cmd->sense, sense_len, produced);
}

/* A response leaves its posting to a follower that is sure to come, and never waits for I/O. */
static bool can_share_doorbell(struct srpt_channel *ch, const struct srpt_cmd *follower)
{
	return follower->state == SRPT_CMD_EXECUTING && srpt_lio_is_about_to_answer(follower) &&
	       ++ch->nr_gathered < SRPT_MAX_GATHERED;
}

/* LIO has an outcome, with @sense_len bytes in cmd->sense and @produced in the buffer. */
void srpt_command_done(struct srpt_cmd *cmd, u8 status, u32 sense_len, u32 produced)
{
	struct srpt_channel *ch = cmd->ch;
	unsigned long flags;

	spin_lock_irqsave(&ch->lock, flags);
	if (likely(cmd->is_running))
		srpt_stop_running(cmd);
	else
		srpt_leave_lun_queue(cmd);
	if (unlikely(cmd->is_abandoned))
		srpt_abandoned_ended(cmd);
	if (likely(cmd->state == SRPT_CMD_EXECUTING) || cmd->state == SRPT_CMD_PREPARING)
		srpt_conclude(cmd, status, sense_len, produced);
	if (likely(ch->state != SRPT_CHANNEL_CLOSING) && !can_share_doorbell(ch, cmd->follower))
		srpt_post_waiting(ch);
	spin_unlock_irqrestore(&ch->lock, flags);
}

/* Answers a malformed command, whose length means nothing. */
void srpt_refuse_unit(struct srpt_cmd *cmd)
{
	/* INVALID FIELD IN COMMAND INFORMATION UNIT */
	scsi_build_sense_buffer(0, cmd->sense, ILLEGAL_REQUEST, 0x0e, 0x03);
	cmd->data.len = 0;
	srpt_command_done(cmd, SAM_STAT_CHECK_CONDITION, FIXED_SENSE_LEN, 0);
}

void srpt_answer_task_mgmt(struct srpt_cmd *tmf, enum srp_task_mgmt_code code)
{
	struct srpt_channel *ch = tmf->ch;
	struct srp_rsp *rsp;
	unsigned long flags;

	spin_lock_irqsave(&ch->lock, flags);
	if (ch->state == SRPT_CHANNEL_CLOSING) {
		srpt_drop(tmf);
		goto unlock;
	}
	rsp = begin_response(tmf, SAM_STAT_GOOD);
	rsp->flags = SRP_RSP_FLAG_RSPVALID;
	rsp->resp_data_len = cpu_to_be32(SRP_RESPONSE_DATA_LEN);
	memset(rsp->data, 0, SRP_RESPONSE_DATA_LEN);
	rsp->data[SRP_RESPONSE_DATA_LEN - 1] = code;
	tmf->rsp_len += SRP_RESPONSE_DATA_LEN;
	srpt_post_waiting(ch);
unlock:
	spin_unlock_irqrestore(&ch->lock, flags);
}
