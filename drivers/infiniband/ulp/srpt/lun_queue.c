// SPDX-License-Identifier: GPL-2.0
/*
 * Submitting commands in the order that their SAM task attributes ask for. Each queue
 * has a work item for this, so a backend that sleeps holds up that queue alone.
 */

#include <linux/blkdev.h>

#include "lio.h"
#include "lun_queue.h"

#define SRPT_MAX_RUNNING	(SRPT_REQ_LIM - SRPT_RESERVED_CREDITS)
#define SRPT_STALL_DELAY	(3 * HZ / 2)

/* How many commands an initiator that aborts and reconnects may leave in one backstore */
#define SRPT_MAX_ABORTED	256

/* After this many commands, other work on the CPU gets its turn. */
#define SRPT_SUBMIT_BATCH	32

/* A queue that is still inactive when the timer expires may be stalled; see stall.c. */
void srpt_start_stall_timer(struct srpt_channel *ch)
{
	struct srpt_lun_queue *queue;
	unsigned int bucket;

	hash_for_each(ch->lun_queues, bucket, queue, node)
		if (queue->state == SRPT_QUEUE_ACTIVE)
			queue->state = SRPT_QUEUE_INACTIVE;
	mod_timer(&ch->stall_timer, jiffies + SRPT_STALL_DELAY);
}

static void srpt_watch_credits(struct srpt_channel *ch)
{
	if (unlikely(ch->credits.req_lim < SRPT_RESERVED_CREDITS) &&
	    !timer_pending(&ch->stall_timer))
		srpt_start_stall_timer(ch);
}

/* A command that is in the queue already keeps its place. */
void srpt_enter_lun_queue(struct srpt_cmd *cmd)
{
	lockdep_assert_held(&cmd->ch->lock);
	if (!list_empty(&cmd->queue_node))
		return;
	if (unlikely(cmd->task_attribute == TCM_HEAD_TAG))
		list_add(&cmd->queue_node, &cmd->queue->commands);
	else
		list_add_tail(&cmd->queue_node, &cmd->queue->commands);
	srpt_watch_credits(cmd->ch);
}

/* For a command that will not run after all */
void srpt_leave_lun_queue(struct srpt_cmd *cmd)
{
	lockdep_assert_held(&cmd->ch->lock);
	if (list_empty(&cmd->queue_node))
		return;
	list_del_init(&cmd->queue_node);
	if (!list_empty(&cmd->queue->commands))
		srpt_run_lun_queue(cmd->queue);
}

static inline bool srpt_may_start(const struct srpt_lun_queue *queue, const struct srpt_cmd *cmd,
				  bool overtakes)
{
	if (unlikely(cmd->task_attribute == TCM_ORDERED_TAG) && (overtakes || queue->nr_running))
		return false;
	if (unlikely(queue->runs_ordered) && cmd->task_attribute != TCM_HEAD_TAG)
		return false;
	return queue->nr_running < SRPT_MAX_RUNNING &&
	       atomic_read(&queue->nexus->nr_aborted) < SRPT_MAX_ABORTED &&
	       (cmd->destination != queue ||
		!srpt_overlaps_aborted_write(queue->backstore, &cmd->cdb.extent));
}

/* A command that waits for its data is overtaken, unless either is ORDERED. */
static inline struct srpt_cmd *srpt_next_to_start(struct srpt_lun_queue *queue)
{
	bool overtakes = false;
	struct srpt_cmd *cmd;

	list_for_each_entry(cmd, &queue->commands, queue_node) {
		if (cmd->state == SRPT_CMD_QUEUED) {
			queue->is_blocked = !srpt_may_start(queue, cmd, overtakes);
			return queue->is_blocked ? NULL : cmd;
		}
		if (cmd->task_attribute == TCM_ORDERED_TAG)
			break;
		overtakes = true;
	}
	return NULL;
}

static inline void srpt_start_running(struct srpt_lun_queue *queue, struct srpt_cmd *cmd)
{
	srpt_set_cmd_state(cmd, SRPT_CMD_EXECUTING);
	cmd->is_running = true;
	queue->nr_running++;
	queue->state = SRPT_QUEUE_ACTIVE;
	if (unlikely(cmd->task_attribute == TCM_ORDERED_TAG))
		queue->runs_ordered = true;
	if (unlikely(!delayed_work_pending(&queue->backstore->stuck_work)))
		srpt_schedule_stuck_check(queue->backstore);
}

/* A write is in the queue already if it has had to wait for its data. */
static bool srpt_has_queue_to_itself(const struct srpt_cmd *cmd)
{
	const struct list_head *commands = &cmd->queue->commands;

	return list_empty(commands) ||
	       (list_is_singular(commands) && commands->next == &cmd->queue_node);
}

/*
 * A ramdisk's plain reads and writes cannot sleep, so they need no work item.
 * Returns whether the caller is to submit @cmd.
 */
bool srpt_start_or_enqueue(struct srpt_cmd *cmd)
{
	struct srpt_lun_queue *queue = cmd->queue;

	lockdep_assert_held(&queue->ch->lock);
	if (queue->is_ramdisk && cmd->is_plain_io && srpt_has_queue_to_itself(cmd) &&
	    srpt_may_start(queue, cmd, false)) {
		if (!list_empty(&queue->commands))
			list_del_init(&cmd->queue_node);
		srpt_watch_credits(queue->ch);
		srpt_start_running(queue, cmd);
		return true;
	}
	srpt_set_cmd_state(cmd, SRPT_CMD_QUEUED);
	srpt_enter_lun_queue(cmd);
	srpt_run_lun_queue(queue);
	return false;
}

/* Returns the command that the caller is to submit, or NULL. */
static __always_inline struct srpt_cmd *srpt_start_next(struct srpt_lun_queue *queue,
							bool *is_last)
{
	struct srpt_cmd *cmd;

	spin_lock_irq(&queue->ch->lock);
	cmd = srpt_next_to_start(queue);
	if (cmd) {
		list_del_init(&cmd->queue_node);
		srpt_start_running(queue, cmd);
	}
	*is_last = list_empty(&queue->commands);
	spin_unlock_irq(&queue->ch->lock);
	return cmd;
}

/*
 * A driver may complete requests as it is given them. Their responses share doorbells
 * too, through a callback that they add when the plug has already run its others.
 */
static void srpt_finish_plug(struct srpt_channel *ch, struct blk_plug *plug)
{
	struct blk_plug_cb *cb, *next;

	WRITE_ONCE(ch->submitter, current);
	blk_finish_plug(plug);
	WRITE_ONCE(ch->submitter, NULL);
	list_for_each_entry_safe(cb, next, &plug->cb_list, list)
		cb->callback(cb, false);
}

/* A disk's driver gets the commands that are ready in one call. Sleeping ends the plug too. */
static noinline void srpt_submit_batch(struct srpt_lun_queue *queue, struct srpt_cmd *cmd)
{
	struct blk_plug plug;
	bool is_last = false;

	blk_start_plug(&plug);
	for (unsigned int count = 1; cmd; count++) {
		srpt_lio_submit(cmd, !is_last);
		if (is_last)
			break;
		if (count == SRPT_SUBMIT_BATCH) {
			srpt_run_lun_queue(queue);
			break;
		}
		cmd = srpt_start_next(queue, &is_last);
	}
	srpt_finish_plug(queue->ch, &plug);
}

/* A lone command needs no plug. */
static void srpt_submit_work(struct work_struct *work)
{
	struct srpt_lun_queue *queue = container_of(work, struct srpt_lun_queue, work);
	struct srpt_cmd *cmd;
	bool is_last;

	cmd = srpt_start_next(queue, &is_last);
	if (cmd && is_last)
		srpt_lio_submit(cmd, false);
	else if (cmd)
		srpt_submit_batch(queue, cmd);
}

void srpt_resume_lun_queue(struct srpt_lun_queue *queue)
{
	spin_lock_irq(&queue->ch->lock);
	if (queue->is_blocked)
		srpt_run_lun_queue(queue);
	spin_unlock_irq(&queue->ch->lock);
}

void srpt_init_lun_queue(struct srpt_lun_queue *queue, struct srpt_channel *ch,
			 struct se_device *dev)
{
	queue->ch = ch;
	queue->index = dev->dev_index;
	queue->is_ramdisk = srpt_lio_is_ramdisk(dev);
	queue->takes_segments = srpt_lio_takes_segments(dev);
	INIT_LIST_HEAD(&queue->commands);
	INIT_WORK(&queue->work, srpt_submit_work);
}
