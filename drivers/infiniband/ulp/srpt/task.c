// SPDX-License-Identifier: GPL-2.0
/*
 * Task management. A function aborts the commands that it covers, on every channel,
 * and marks them with its serial number. It is then held on its backstore's list
 * until nothing of those commands can follow its answer. No worker sleeps for it.
 */

#include "srpt.h"

#include "trace.h"

/* The channels of one I_T nexus, those of an earlier login included */
static bool are_siblings(const struct srpt_lun_queue *a, const struct srpt_lun_queue *b)
{
	return a->nexus == b->nexus &&
	       !memcmp(a->ch->initiator_id, b->ch->initiator_id, SRPT_ID_SIZE);
}

static bool reaches(const struct srpt_cmd *tmf, const struct srpt_lun_queue *queue)
{
	if (tmf->tmf.function == SRP_TSK_LUN_RESET || queue == tmf->queue)
		return true;
	if (!are_siblings(queue, tmf->queue))
		return false;
	return tmf->tmf.function == SRP_TSK_ABORT_TASK_SET ||
	       (!tmf->tmf.has_task && READ_ONCE(queue->ch->state) != SRPT_CHANNEL_CLOSING);
}

static bool covers(const struct srpt_cmd *tmf, const struct srpt_lun_queue *queue,
		   const struct srpt_cmd *cmd)
{
	if (cmd->state == SRPT_CMD_FREE || !cmd->is_accepted || cmd->queue != queue)
		return false;
	if (tmf->tmf.function == SRP_TSK_LUN_RESET)
		return true;
	return cmd->lun == tmf->lun &&
	       (tmf->tmf.function == SRP_TSK_ABORT_TASK_SET || cmd->tag == tmf->tmf.task);
}

/* The answer returns the credits of its own channel's commands. Others need a response each. */
static void abort_covered(const struct srpt_cmd *tmf, struct srpt_lun_queue *queue)
{
	struct srpt_channel *ch = queue->ch;
	struct srpt_cmd *cmd;

	spin_lock_irq(&ch->lock);
	list_for_each_entry(cmd, &ch->commands, channel_node) {
		if (!covers(tmf, queue, cmd))
			continue;
		cmd->tmf_serial = cmd->tmf_serial ?: tmf->tmf.serial;
		srpt_abort(cmd, ch == tmf->ch && cmd->lun == tmf->lun ? SRPT_ABORT_SILENTLY :
									 SRPT_ABORT_WITH_STATUS);
	}
	srpt_post_waiting(ch);
	spin_unlock_irq(&ch->lock);
}

/*
 * An initiator reuses tags and buffers as soon as it has the answer. On one channel
 * the send queue keeps the order; a sibling's messages must have been acknowledged.
 */
static bool could_follow(const struct srpt_cmd *tmf, const struct srpt_cmd *cmd)
{
	switch (cmd->state) {
	case SRPT_CMD_EXECUTING:
		return true;
	case SRPT_CMD_ANSWERING:
		return cmd->ch != tmf->ch && are_siblings(cmd->queue, tmf->queue);
	case SRPT_CMD_DONE:
		return false;
	default:
		return are_siblings(cmd->queue, tmf->queue);
	}
}

static bool waits_for(const struct srpt_cmd *tmf, struct srpt_lun_queue *queue)
{
	struct srpt_channel *ch = queue->ch;
	struct srpt_cmd *cmd;
	bool waits = false;

	spin_lock_irq(&ch->lock);
	list_for_each_entry(cmd, &ch->commands, channel_node) {
		if (cmd->tmf_serial && cmd->tmf_serial <= tmf->tmf.serial &&
		    covers(tmf, queue, cmd) && could_follow(tmf, cmd)) {
			srpt_ask_for_completion(ch);
			waits = true;
			break;
		}
	}
	spin_unlock_irq(&ch->lock);
	return waits;
}

static bool must_wait(const struct srpt_cmd *tmf, struct srpt_backstore *backstore)
{
	struct srpt_lun_queue *queue;

	if (READ_ONCE(tmf->ch->state) == SRPT_CHANNEL_CLOSING)
		return false;
	/* A reset sleeps in LIO, in one of the system's workers. */
	if (tmf->tmf.function == SRP_TSK_LUN_RESET && READ_ONCE(backstore->is_resetting))
		return true;
	list_for_each_entry(queue, &backstore->queues, backstore_node)
		if (reaches(tmf, queue) && waits_for(tmf, queue))
			return true;
	return false;
}

void srpt_reset_done(struct srpt_cmd *tmf, bool ok)
{
	struct srpt_backstore *backstore = tmf->queue->backstore;

	WRITE_ONCE(backstore->is_resetting, false);
	queue_work(srpt_wq, &backstore->work);
	srpt_answer_task_mgmt(tmf, ok ? SRP_TSK_DONE : SRP_TSK_FAILED);
}

/* LIO does the rest of a reset: unit attentions, reservations and other fabrics' commands. */
static void complete_task_mgmt(struct srpt_cmd *tmf, struct srpt_backstore *backstore)
{
	if (tmf->tmf.function != SRP_TSK_LUN_RESET ||
	    READ_ONCE(tmf->ch->state) == SRPT_CHANNEL_CLOSING) {
		srpt_answer_task_mgmt(tmf, SRP_TSK_DONE);
		return;
	}
	WRITE_ONCE(backstore->is_resetting, true);
	if (!srpt_lio_reset(tmf))
		srpt_reset_done(tmf, false);
}

void srpt_advance_task_mgmt(struct srpt_backstore *backstore)
{
	struct srpt_cmd *tmf, *next;

	lockdep_assert_held(&backstore->mutex);
	list_for_each_entry_safe(tmf, next, &backstore->task_mgmt, node) {
		if (!must_wait(tmf, backstore)) {
			list_del(&tmf->node);
			complete_task_mgmt(tmf, backstore);
		}
	}
}

/* A LUN that has just been unmapped can still have commands. */
static struct srpt_lun_queue *find_queue(struct srpt_cmd *tmf)
{
	struct srpt_channel *ch = tmf->ch;
	struct srpt_cmd *cmd;
	unsigned int bucket;

	scoped_guard(spinlock_irq, &ch->lock) {
		cmd = srpt_find_command(ch, tmf->tmf.task);
		tmf->tmf.has_task = cmd && cmd != tmf;
		if (cmd && cmd->is_accepted && cmd->lun == tmf->lun)
			return cmd->queue;
		hash_for_each(ch->tags, bucket, cmd, tag_node)
			if (cmd->is_accepted && cmd->lun == tmf->lun)
				return cmd->queue;
	}
	return srpt_lio_find_queue(ch, tmf->lun);
}

void srpt_start_task_mgmt(struct srpt_cmd *tmf, const struct srp_tsk_mgmt *request)
{
	struct srpt_backstore *backstore;
	struct srpt_lun_queue *queue;

	tmf->tmf.function = request->tsk_mgmt_func;
	tmf->tmf.task = request->task_tag;
	trace_srpt_task_mgmt(tmf, tmf->lun, tmf->tmf.function, tmf->tmf.task);
	if (tmf->tmf.function != SRP_TSK_ABORT_TASK &&
	    tmf->tmf.function != SRP_TSK_ABORT_TASK_SET &&
	    tmf->tmf.function != SRP_TSK_LUN_RESET) {
		srpt_answer_task_mgmt(tmf, SRP_TSK_NOT_SUPPORTED);
		return;
	}
	queue = find_queue(tmf);
	if (IS_ERR(queue)) {
		srpt_log(pr_warn_ratelimited, tmf->ch,
			 "task management from ib.%16phN failed for LUN %llu: %s\n",
			 tmf->ch->initiator_id, tmf->lun,
			 PTR_ERR(queue) == -ENOMEM ? "memory is short" : "it is not mapped");
		srpt_answer_task_mgmt(tmf, SRP_TSK_FAILED);
		return;
	}

	tmf->queue = queue;
	backstore = queue->backstore;
	guard(mutex)(&backstore->mutex);
	tmf->tmf.serial = ++backstore->tmf_serial;
	list_for_each_entry(queue, &backstore->queues, backstore_node)
		if (reaches(tmf, queue))
			abort_covered(tmf, queue);
	scoped_guard(spinlock_irq, &tmf->ch->lock)
		srpt_set_state(tmf, SRPT_CMD_HELD);
	list_add_tail(&tmf->node, &backstore->task_mgmt);
	queue_work(srpt_wq, &backstore->work);
}
