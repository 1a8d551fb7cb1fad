// SPDX-License-Identifier: GPL-2.0
/*
 * Aborting one command, for task management or because its channel closes.
 *
 * No backend can cancel a command, so one that is running goes on running. If it has
 * no effect, it ends for the initiator at once. Otherwise it ends when the backend
 * completes it, and until then newer commands for the same blocks wait.
 */

#include "abort.h"
#include "lio.h"
#include "lun_queue.h"
#include "response.h"

static void srpt_abort_running(struct srpt_cmd *cmd)
{
	cmd->aborted_running = true;
	atomic_inc(&cmd->queue->nexus->nr_aborted);
	if (cmd->cdb.flags & SRPT_CDB_NO_EFFECT) {
		srpt_lio_hide_from_reset(cmd);
		srpt_end_aborted(cmd);
	} else if (cmd->cdb.extent.blocks) {
		srpt_add_aborted_write(cmd->destination->backstore, cmd);
	}
}

/* srpt_post_waiting() must follow. A command that already has a status keeps it. */
void srpt_abort(struct srpt_cmd *cmd, enum srpt_abort how)
{
	lockdep_assert_held(&cmd->ch->lock);
	if (cmd->abort)
		return;

	switch (cmd->state) {
	case SRPT_CMD_PREPARING:
	case SRPT_CMD_NEED_TABLE:
	case SRPT_CMD_NEED_DATA:
		/* It ends in its next srpt_advance(). */
		cmd->abort = how;
		srpt_leave_lun_queue(cmd);
		break;
	case SRPT_CMD_QUEUED:
		cmd->abort = how;
		srpt_leave_lun_queue(cmd);
		srpt_defer_put(cmd);
		srpt_end_aborted(cmd);
		break;
	case SRPT_CMD_EXECUTING:
		if (srpt_lio_status_is_imminent(cmd))
			break;
		cmd->abort = how;
		if (cmd->is_running)
			srpt_abort_running(cmd);
		break;
	default:
		break;
	}
}

/* Runs as the channel starts to close, so that a new login finds its aborted writes listed. */
void srpt_abort_all(struct srpt_channel *ch)
{
	struct srpt_cmd *cmd;

	lockdep_assert_held(&ch->lock);
	list_for_each_entry(cmd, &ch->commands, channel_node) {
		if (cmd->state == SRPT_CMD_TMF_PENDING)
			queue_work(srpt_wq, &cmd->queue->backstore->abort_work);
		else if (cmd->in_task_set)
			srpt_abort(cmd, SRPT_ABORT_SILENTLY);
	}
}
