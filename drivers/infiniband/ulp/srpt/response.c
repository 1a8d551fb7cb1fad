// SPDX-License-Identifier: GPL-2.0
/*
 * From a command's status to its SRP_RSP, whose layout is in <scsi/srp.h>. send.c then
 * posts that, behind the RDMA WRITEs of any data-in.
 */

#include <linux/blkdev.h>
#include <scsi/scsi_common.h>

#include "lio.h"
#include "lun_queue.h"
#include "response.h"
#include "send.h"

#define SRP_RESPONSE_DATA_LEN	4
#define SRPT_FIXED_SENSE_LEN	18

/* More responses under one doorbell save little, and keep the initiator idle. */
#define SRPT_MAX_DEFERRED	8

static inline struct srp_rsp *srpt_begin_response(struct srpt_cmd *cmd, u8 status)
{
	struct srp_rsp *rsp = cmd->rsp;

	ib_dma_sync_single_for_cpu(cmd->ch->ibdev, cmd->rsp_dma, SRPT_RESPONSE_SIZE, DMA_TO_DEVICE);
	*rsp = (struct srp_rsp){ .opcode = SRP_RSP, .tag = cmd->tag, .status = status };
	cmd->rsp_len = sizeof(*rsp);
	srpt_set_cmd_state(cmd, SRPT_CMD_RESPONDING);
	srpt_queue_send(cmd, srpt_send_done);
	return rsp;
}

static noinline void srpt_add_sense(struct srpt_cmd *cmd, const u8 *sense, u32 len)
{
	struct srp_rsp *rsp = cmd->rsp;

	len = min3(len, (u32)TRANSPORT_SENSE_BUFFER, cmd->ch->max_ti_iu_len - cmd->rsp_len);
	memcpy(rsp->data, sense, len);
	rsp->flags |= SRP_RSP_FLAG_SNSVALID;
	rsp->sense_data_len = cpu_to_be32(len);
	cmd->rsp_len += len;
}

static inline void srpt_add_residual(struct srpt_cmd *cmd, u32 data_in_len)
{
	struct srp_rsp *rsp = cmd->rsp;
	u32 unused = cmd->data.len - cmd->transferred;

	if (unlikely(data_in_len > cmd->data.len)) {
		rsp->flags |= SRP_RSP_FLAG_DIOVER;
		rsp->data_in_res_cnt = cpu_to_be32(data_in_len - cmd->data.len);
	} else if (unlikely(unused) && cmd->data.dir == DMA_TO_DEVICE) {
		rsp->flags |= SRP_RSP_FLAG_DOUNDER;
		rsp->data_out_res_cnt = cpu_to_be32(unused);
	} else if (unlikely(unused)) {
		rsp->flags |= SRP_RSP_FLAG_DIUNDER;
		rsp->data_in_res_cnt = cpu_to_be32(unused);
	}
}

/* For an open channel. srpt_post_waiting() must follow. */
static __always_inline void srpt_respond(struct srpt_cmd *cmd, u8 status, u32 data_in_len)
{
	srpt_begin_response(cmd, status);
	if (data_in_len && cmd->data.len) {
		cmd->transferred = min(data_in_len, cmd->data.len);
		srpt_start_dma(cmd, cmd->transferred);
	}
	srpt_add_residual(cmd, data_in_len);
}

/* An initiator that has not asked for the abort needs a response, to get its credit back. */
void srpt_end_aborted(struct srpt_cmd *cmd)
{
	u8 sense[SRPT_FIXED_SENSE_LEN] = {};

	lockdep_assert_held(&cmd->ch->lock);
	if (cmd->abort == SRPT_ABORT_SILENTLY || cmd->ch->state == SRPT_CHANNEL_CLOSING) {
		srpt_finish_without_response(cmd);
	} else if (srpt_lio_has_tas(cmd)) {
		srpt_respond(cmd, SAM_STAT_TASK_ABORTED, 0);
	} else {
		/* No additional sense: LIO's unit attention names a reset or a preemption. */
		scsi_build_sense_buffer(0, sense, ABORTED_COMMAND, 0, 0);
		srpt_respond(cmd, SAM_STAT_CHECK_CONDITION, 0);
		srpt_add_sense(cmd, sense, SRPT_FIXED_SENSE_LEN);
	}
}

static __always_inline void srpt_end_command(struct srpt_cmd *cmd, u8 status, u32 sense_len,
					     u32 data_in_len)
{
	lockdep_assert_held(&cmd->ch->lock);
	if (unlikely(cmd->abort || cmd->ch->state == SRPT_CHANNEL_CLOSING)) {
		srpt_end_aborted(cmd);
		return;
	}
	srpt_respond(cmd, status, data_in_len);
	if (unlikely(sense_len))
		srpt_add_sense(cmd, cmd->sense, sense_len);
}

/* The backstore has finished with a command that was aborted while it ran. */
static void srpt_aborted_command_returned(struct srpt_cmd *cmd)
{
	if (!list_empty(&cmd->queue_node))
		srpt_remove_aborted_write(cmd->destination->backstore, cmd);
	atomic_dec(&cmd->queue->nexus->nr_aborted);
	queue_work(srpt_wq, &cmd->queue->backstore->abort_work);
}

static void srpt_unplug(struct blk_plug_cb *cb, bool from_schedule)
{
	struct srpt_channel *ch = cb->data;

	scoped_guard(spinlock_irqsave, &ch->lock)
		srpt_post_waiting(ch);
	kfree(cb);
}

/*
 * Whether a later doorbell will post this response too. It never waits for I/O: either the
 * backend has already completed @next, or the response is made within its submitter's plug,
 * which ends before that task sleeps.
 */
static bool srpt_defer_doorbell(struct srpt_channel *ch, const struct srpt_cmd *next)
{
	if (++ch->sq.nr_deferred >= SRPT_MAX_DEFERRED)
		return false;
	if (READ_ONCE(ch->submitter) == current && in_task())
		return blk_check_plugged(srpt_unplug, ch, sizeof(struct blk_plug_cb));
	return next->state == SRPT_CMD_EXECUTING && srpt_lio_status_is_imminent(next);
}

/* Ends a command, with @sense_len bytes in cmd->sense and @data_in_len in its buffer. */
void srpt_command_done(struct srpt_cmd *cmd, u8 status, u32 sense_len, u32 data_in_len)
{
	struct srpt_channel *ch = cmd->ch;
	unsigned long flags;

	spin_lock_irqsave(&ch->lock, flags);
	if (likely(cmd->is_running))
		srpt_stop_running(cmd);
	else
		srpt_leave_lun_queue(cmd);
	if (unlikely(cmd->aborted_running))
		srpt_aborted_command_returned(cmd);
	if (likely(cmd->state == SRPT_CMD_EXECUTING) || cmd->state == SRPT_CMD_PREPARING)
		srpt_end_command(cmd, status, sense_len, data_in_len);
	if (likely(ch->state != SRPT_CHANNEL_CLOSING) &&
	    !srpt_defer_doorbell(ch, cmd->next_received))
		srpt_post_waiting(ch);
	spin_unlock_irqrestore(&ch->lock, flags);
}

int srpt_queue_data_in(struct se_cmd *se)
{
	struct srpt_cmd *cmd = to_srpt_cmd(se);
	u32 data_in_len = srpt_lio_finish_data_in(cmd);

	srpt_command_done(cmd, se->scsi_status, srpt_lio_sense_len(se), data_in_len);
	return 0;
}

/* LIO has aborted a command itself, for PREEMPT AND ABORT or for a reset. */
void srpt_aborted_task(struct se_cmd *se)
{
	struct srpt_cmd *cmd = to_srpt_cmd(se);

	srpt_lio_finish_aborted(cmd);
	scoped_guard(spinlock_irqsave, &cmd->ch->lock)
		cmd->abort = cmd->abort ?: SRPT_ABORT_WITH_STATUS;
	srpt_command_done(cmd, SAM_STAT_TASK_ABORTED, 0, 0);
}

int srpt_queue_status(struct se_cmd *se)
{
	struct srpt_cmd *cmd = to_srpt_cmd(se);
	enum srpt_lio_outcome outcome = srpt_lio_outcome(cmd);

	if (likely(outcome == SRPT_LIO_STATUS)) {
		srpt_command_done(cmd, se->scsi_status, srpt_lio_sense_len(se), 0);
	} else if (outcome == SRPT_LIO_ABORTED) {
		srpt_aborted_task(se);
	} else {
		pr_notice_ratelimited("ib.%16phN must retry a command for LUN %llu: %s\n",
				      cmd->ch->initiator_id, cmd->lun, "memory is short");
		srpt_command_done(cmd, SAM_STAT_BUSY, 0, 0);
	}
	return 0;
}

/* LIO has put its last reference. As a rule, the response is still in the send queue. */
void srpt_release_cmd(struct se_cmd *se)
{
	struct srpt_cmd *cmd = to_srpt_cmd(se);
	struct srpt_channel *ch = cmd->ch;
	unsigned long flags;

	spin_lock_irqsave(&ch->lock, flags);
	/* The pools have a limit of their own, and an unsignaled response can stay for long. */
	if (cmd->charged && srpt_uses_only_pool(cmd))
		srpt_uncharge_command(cmd);
	cmd->in_lio = false;
	if (unlikely(cmd->state == SRPT_CMD_DONE)) {
		srpt_recycle_done_command(cmd);
		srpt_post_waiting(ch);
	}
	spin_unlock_irqrestore(&ch->lock, flags);
}

/*
 * Ends a command that has not run, so that the initiator retries it. TASK SET FULL also
 * lowers its queue depth, and is for a queue with other commands. srpt_post_waiting()
 * must follow.
 */
void srpt_respond_busy_locked(struct srpt_cmd *cmd, const char *cause)
{
	struct srpt_channel *ch = cmd->ch;
	bool has_others;

	srpt_log(pr_notice_ratelimited, ch, "ib.%16phN must retry a command for LUN %llu: %s\n",
		 ch->initiator_id, cmd->lun, cause);
	srpt_leave_lun_queue(cmd);
	has_others = cmd->queue && (cmd->queue->nr_running || !list_empty(&cmd->queue->commands));
	srpt_defer_put(cmd);
	srpt_end_command(cmd, has_others ? SAM_STAT_TASK_SET_FULL : SAM_STAT_BUSY, 0, 0);
}

void srpt_respond_busy(struct srpt_cmd *cmd, const char *cause)
{
	struct srpt_channel *ch = cmd->ch;

	scoped_guard(spinlock_irqsave, &ch->lock) {
		srpt_respond_busy_locked(cmd, cause);
		srpt_post_waiting(ch);
	}
}

/* For a malformed SRP_CMD. Its length cannot be trusted, so no residual is reported. */
void srpt_respond_invalid_iu(struct srpt_cmd *cmd)
{
	/* INVALID FIELD IN COMMAND INFORMATION UNIT */
	scsi_build_sense_buffer(0, cmd->sense, ILLEGAL_REQUEST, 0x0e, 0x03);
	cmd->data.len = 0;
	srpt_command_done(cmd, SAM_STAT_CHECK_CONDITION, SRPT_FIXED_SENSE_LEN, 0);
}

void srpt_respond_tmf(struct srpt_cmd *tmf, enum srp_rsp_code code)
{
	struct srpt_channel *ch = tmf->ch;
	struct srp_rsp *rsp;
	unsigned long flags;

	spin_lock_irqsave(&ch->lock, flags);
	if (ch->state == SRPT_CHANNEL_CLOSING) {
		srpt_finish_without_response(tmf);
		goto unlock;
	}
	rsp = srpt_begin_response(tmf, SAM_STAT_GOOD);
	rsp->flags = SRP_RSP_FLAG_RSPVALID;
	rsp->resp_data_len = cpu_to_be32(SRP_RESPONSE_DATA_LEN);
	memset(rsp->data, 0, SRP_RESPONSE_DATA_LEN);
	rsp->data[SRP_RESPONSE_DATA_LEN - 1] = code;
	tmf->rsp_len += SRP_RESPONSE_DATA_LEN;
	srpt_post_waiting(ch);
unlock:
	spin_unlock_irqrestore(&ch->lock, flags);
}
