// SPDX-License-Identifier: GPL-2.0
/*
 * Aborting one command, for task management or because its channel closes.
 *
 * No backend can be made to give a command back. One that is running is abandoned
 * there. If it has no effect, its initiator is done with it at once. Otherwise it
 * ends when the backend does, and until then keeps newer commands off its blocks.
 */

#include "srpt.h"

#include <scsi/scsi_common.h>
#include <scsi/scsi_proto.h>

/* An initiator that has not asked for the abort needs a response, to get its credit back. */
void srpt_end_aborted(struct srpt_cmd *cmd)
{
	u8 sense[FIXED_SENSE_LEN] = {};

	lockdep_assert_held(&cmd->ch->lock);
	if (cmd->abort == SRPT_ABORT_SILENTLY || cmd->ch->state == SRPT_CHANNEL_CLOSING) {
		srpt_drop(cmd);
	} else if (srpt_lio_reports_aborts(cmd)) {
		srpt_respond(cmd, SAM_STAT_TASK_ABORTED, NULL, 0, 0);
	} else {
		/* No additional sense: LIO's unit attention names a reset or a preemption. */
		scsi_build_sense_buffer(0, sense, ABORTED_COMMAND, 0, 0);
		srpt_respond(cmd, SAM_STAT_CHECK_CONDITION, sense, FIXED_SENSE_LEN, 0);
	}
}

static void abandon(struct srpt_cmd *cmd)
{
	cmd->is_abandoned = true;
	atomic_inc(&cmd->queue->nexus->nr_abandoned);
	if (cmd->cdb.traits & SRPT_CDB_NO_EFFECT) {
		srpt_lio_disregard(cmd);
		srpt_end_aborted(cmd);
	} else if (cmd->cdb.extent.blocks) {
		srpt_add_late_write(cmd);
	}
}

/* The backstore has finished with a command that was abandoned in it. */
void srpt_abandoned_ended(struct srpt_cmd *cmd)
{
	if (!list_empty(&cmd->queue_node))
		srpt_remove_late_write(cmd);
	atomic_dec(&cmd->queue->nexus->nr_abandoned);
	queue_work(srpt_wq, &cmd->queue->backstore->work);
}

/* srpt_post_waiting() must follow. A command whose outcome is settled keeps it. */
void srpt_abort(struct srpt_cmd *cmd, enum srpt_abort how)
{
	lockdep_assert_held(&cmd->ch->lock);
	if (cmd->abort)
		return;

	switch (cmd->state) {
	case SRPT_CMD_PREPARING:
	case SRPT_CMD_LOCATING:
	case SRPT_CMD_FETCHING:
		/* It ends when the completion handler next takes it on. */
		cmd->abort = how;
		srpt_leave_lun_queue(cmd);
		break;
	case SRPT_CMD_QUEUED:
		cmd->abort = how;
		srpt_leave_lun_queue(cmd);
		srpt_discard(cmd);
		srpt_end_aborted(cmd);
		break;
	case SRPT_CMD_EXECUTING:
		if (srpt_lio_is_about_to_answer(cmd))
			break;
		cmd->abort = how;
		if (cmd->is_running)
			abandon(cmd);
		break;
	default:
		break;
	}
}

/* Before the channel's initiator can log in again, so that its late writes are known. */
void srpt_abort_all(struct srpt_channel *ch)
{
	struct srpt_cmd *cmd;

	lockdep_assert_held(&ch->lock);
	list_for_each_entry(cmd, &ch->commands, channel_node) {
		if (cmd->state == SRPT_CMD_HELD)
			queue_work(srpt_wq, &cmd->queue->backstore->work);
		else if (cmd->is_accepted)
			srpt_abort(cmd, SRPT_ABORT_SILENTLY);
	}
}

/* LIO has aborted a command itself, for PREEMPT AND ABORT or for a reset. */
void srpt_command_preempted(struct srpt_cmd *cmd)
{
	scoped_guard(spinlock_irqsave, &cmd->ch->lock)
		cmd->abort = cmd->abort ?: SRPT_ABORT_WITH_STATUS;
	srpt_command_done(cmd, SAM_STAT_TASK_ABORTED, 0, 0);
}
