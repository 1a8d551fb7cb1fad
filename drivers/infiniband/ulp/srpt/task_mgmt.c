// SPDX-License-Identifier: GPL-2.0
/*
 * ABORT TASK, ABORT TASK SET and LOGICAL UNIT RESET. A TMF aborts the commands that it
 * affects, on every channel, and marks them with its serial number. It then waits on its
 * backstore's list until no RDMA or response of those commands can follow its own
 * response. No worker sleeps meanwhile.
 */

#include "abort.h"
#include "lio.h"
#include "response.h"
#include "send.h"
#include "task_mgmt.h"
#include "trace.h"

/* An I_T nexus can have several channels, and those of an earlier login count too. */
static bool srpt_same_it_nexus(const struct srpt_lun_queue *a, const struct srpt_lun_queue *b)
{
	return a->nexus == b->nexus &&
	       !memcmp(a->ch->initiator_id, b->ch->initiator_id, SRPT_PORT_ID_SIZE);
}

static bool srpt_tmf_affects_queue(const struct srpt_cmd *tmf, const struct srpt_lun_queue *queue)
{
	if (tmf->tmf.function == SRP_TSK_LUN_RESET || queue == tmf->queue)
		return true;
	if (!srpt_same_it_nexus(queue, tmf->queue))
		return false;
	return tmf->tmf.function == SRP_TSK_ABORT_TASK_SET ||
	       (!tmf->tmf.has_task && READ_ONCE(queue->ch->state) != SRPT_CHANNEL_CLOSING);
}

static bool srpt_tmf_affects_task(const struct srpt_cmd *tmf, const struct srpt_lun_queue *queue,
				  const struct srpt_cmd *cmd)
{
	if (cmd->state == SRPT_CMD_FREE || !cmd->in_task_set || cmd->queue != queue)
		return false;
	if (tmf->tmf.function == SRP_TSK_LUN_RESET)
		return true;
	return cmd->lun == tmf->lun &&
	       (tmf->tmf.function == SRP_TSK_ABORT_TASK_SET || cmd->tag == tmf->tmf.task_tag);
}

/* The TMF's response returns the credits of its own channel and LUN. Others need their own. */
static void srpt_abort_tasks(const struct srpt_cmd *tmf, struct srpt_lun_queue *queue)
{
	struct srpt_channel *ch = queue->ch;
	struct srpt_cmd *cmd;

	spin_lock_irq(&ch->lock);
	list_for_each_entry(cmd, &ch->commands, channel_node) {
		if (!srpt_tmf_affects_task(tmf, queue, cmd))
			continue;
		cmd->tmf_work = &queue->backstore->abort_work;
		cmd->tmf_serial = cmd->tmf_serial ?: tmf->tmf.serial;
		srpt_abort(cmd, ch == tmf->ch && cmd->lun == tmf->lun ? SRPT_ABORT_SILENTLY :
									 SRPT_ABORT_WITH_STATUS);
	}
	srpt_post_waiting(ch);
	spin_unlock_irq(&ch->lock);
}

/*
 * An initiator reuses tags and buffers as soon as it has the TMF's response. On one channel
 * the send queue keeps the order; on its others, the WRs must have completed.
 */
static bool srpt_task_delays_tmf(const struct srpt_cmd *tmf, const struct srpt_cmd *cmd)
{
	switch (cmd->state) {
	case SRPT_CMD_EXECUTING:
		return true;
	case SRPT_CMD_RESPONDING:
		return cmd->ch != tmf->ch && srpt_same_it_nexus(cmd->queue, tmf->queue);
	case SRPT_CMD_DONE:
		return false;
	default:
		return srpt_same_it_nexus(cmd->queue, tmf->queue);
	}
}

static bool srpt_queue_delays_tmf(const struct srpt_cmd *tmf, struct srpt_lun_queue *queue)
{
	struct srpt_channel *ch = queue->ch;
	struct srpt_cmd *cmd;
	bool delays = false;

	spin_lock_irq(&ch->lock);
	list_for_each_entry(cmd, &ch->commands, channel_node) {
		if (cmd->tmf_serial && cmd->tmf_serial <= tmf->tmf.serial &&
		    srpt_tmf_affects_task(tmf, queue, cmd) && srpt_task_delays_tmf(tmf, cmd)) {
			srpt_request_completion(ch);
			delays = true;
			break;
		}
	}
	spin_unlock_irq(&ch->lock);
	return delays;
}

static bool srpt_tmf_must_wait(const struct srpt_cmd *tmf, struct srpt_backstore *backstore)
{
	struct srpt_lun_queue *queue;

	if (READ_ONCE(tmf->ch->state) == SRPT_CHANNEL_CLOSING)
		return false;
	/* One reset at a time, since each can sleep in LIO, in a worker of the system's. */
	if (tmf->tmf.function == SRP_TSK_LUN_RESET && READ_ONCE(backstore->is_resetting))
		return true;
	list_for_each_entry(queue, &backstore->queues, backstore_node)
		if (srpt_tmf_affects_queue(tmf, queue) && srpt_queue_delays_tmf(tmf, queue))
			return true;
	return false;
}

static void srpt_lun_reset_done(struct srpt_cmd *tmf, bool ok)
{
	struct srpt_backstore *backstore = tmf->queue->backstore;

	WRITE_ONCE(backstore->is_resetting, false);
	queue_work(srpt_wq, &backstore->abort_work);
	srpt_respond_tmf(tmf, ok ? SRP_RSP_CODE_NO_FAILURE : SRP_RSP_CODE_TMF_FAILED);
}

void srpt_queue_tm_rsp(struct se_cmd *se)
{
	struct srpt_cmd *tmf = to_srpt_cmd(se);

	srpt_lun_reset_done(tmf, srpt_lio_reset_succeeded(tmf));
}

/* LIO does the rest of a reset: unit attentions, reservations and other fabrics' commands. */
static void srpt_complete_tmf(struct srpt_cmd *tmf, struct srpt_backstore *backstore)
{
	if (tmf->tmf.function != SRP_TSK_LUN_RESET ||
	    READ_ONCE(tmf->ch->state) == SRPT_CHANNEL_CLOSING) {
		srpt_respond_tmf(tmf, SRP_RSP_CODE_NO_FAILURE);
		return;
	}
	WRITE_ONCE(backstore->is_resetting, true);
	if (!srpt_lio_submit_reset(tmf))
		srpt_lun_reset_done(tmf, false);
}

/* Completes the TMFs, and resumes the LUN queues, that no aborted command holds up any longer. */
void srpt_abort_work(struct work_struct *work)
{
	struct srpt_backstore *backstore = container_of(work, struct srpt_backstore, abort_work);
	struct srpt_lun_queue *queue;
	struct srpt_cmd *tmf, *next;

	guard(mutex)(&backstore->mutex);
	list_for_each_entry_safe(tmf, next, &backstore->pending_tmfs, node) {
		if (!srpt_tmf_must_wait(tmf, backstore)) {
			list_del(&tmf->node);
			srpt_complete_tmf(tmf, backstore);
		}
	}
	list_for_each_entry(queue, &backstore->queues, backstore_node)
		srpt_resume_lun_queue(queue);
}

/* Returns whether the function is supported. */
bool srpt_parse_tmf(struct srpt_cmd *tmf, const struct srp_tsk_mgmt *request)
{
	u8 function = request->tsk_mgmt_func;

	tmf->tmf.function = function;
	tmf->tmf.task_tag = request->task_tag;
	trace_srpt_task_mgmt(tmf->ch->id, tmf->serial, tmf->tag, tmf->lun, function,
			     tmf->tmf.task_tag);
	return function == SRP_TSK_ABORT_TASK || function == SRP_TSK_ABORT_TASK_SET ||
	       function == SRP_TSK_LUN_RESET;
}

/*
 * The queue of the channel's commands for the TMF's LUN, or NULL if there are none. It
 * counts before LIO's mapping, since a LUN that was just unmapped can still have commands.
 */
struct srpt_lun_queue *srpt_find_queue_of_tasks(struct srpt_cmd *tmf)
{
	struct srpt_channel *ch = tmf->ch;
	struct srpt_cmd *cmd;
	unsigned int bucket;

	scoped_guard(spinlock_irq, &ch->lock) {
		cmd = srpt_find_command(ch, tmf->tmf.task_tag);
		tmf->tmf.has_task = cmd && cmd != tmf;
		if (cmd && cmd->in_task_set && cmd->lun == tmf->lun)
			return cmd->queue;
		hash_for_each(ch->tags, bucket, cmd, tag_node)
			if (cmd->in_task_set && cmd->lun == tmf->lun)
				return cmd->queue;
	}
	return NULL;
}

/* @queue is that of the TMF's own channel for its LUN. */
void srpt_start_tmf(struct srpt_cmd *tmf, struct srpt_lun_queue *queue)
{
	struct srpt_backstore *backstore = queue->backstore;

	tmf->queue = queue;
	guard(mutex)(&backstore->mutex);
	tmf->tmf.serial = ++backstore->tmf_serial;
	list_for_each_entry(queue, &backstore->queues, backstore_node)
		if (srpt_tmf_affects_queue(tmf, queue))
			srpt_abort_tasks(tmf, queue);
	scoped_guard(spinlock_irq, &tmf->ch->lock)
		srpt_set_cmd_state(tmf, SRPT_CMD_TMF_PENDING);
	list_add_tail(&tmf->node, &backstore->pending_tmfs);
	queue_work(srpt_wq, &backstore->abort_work);
}
