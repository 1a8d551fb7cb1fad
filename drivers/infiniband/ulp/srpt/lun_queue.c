// SPDX-License-Identifier: GPL-2.0
/*
 * A channel's commands for one backstore, from their arrival until they are in it.
 * A work item submits them, so a backend that sleeps holds up this queue alone.
 */

#include "srpt.h"

#include <linux/sched/mm.h>
#include <linux/slab.h>

/* A stalled backstore must leave the channel this many credits for its other LUNs. */
#define SRPT_RESERVED_CREDITS	16
#define SRPT_MAX_RUNNING	(SRPT_CREDITS - SRPT_RESERVED_CREDITS)
#define SRPT_STALL_DELAY	(3 * HZ / 2)

/* What an initiator that aborts and reconnects may leave in one backstore */
#define SRPT_MAX_ABANDONED	256

/* Then other work on the CPU gets its turn. */
#define SRPT_SUBMIT_BATCH	32

static inline bool may_start(const struct srpt_lun_queue *queue, const struct srpt_cmd *cmd,
			     bool overtakes)
{
	if (unlikely(cmd->task_attribute == TCM_ORDERED_TAG) && (overtakes || queue->nr_running))
		return false;
	if (unlikely(queue->runs_ordered) && cmd->task_attribute != TCM_HEAD_TAG)
		return false;
	return queue->nr_running < SRPT_MAX_RUNNING &&
	       atomic_read(&queue->nexus->nr_abandoned) < SRPT_MAX_ABANDONED &&
	       (cmd->destination != queue ||
		!srpt_meets_late_write(queue->backstore, &cmd->cdb.extent));
}

/* A command that waits for its data is overtaken, unless either is ORDERED. */
static struct srpt_cmd *next_to_start(struct srpt_lun_queue *queue)
{
	bool overtakes = false;
	struct srpt_cmd *cmd;

	list_for_each_entry(cmd, &queue->commands, queue_node) {
		if (cmd->state == SRPT_CMD_QUEUED) {
			queue->is_blocked = !may_start(queue, cmd, overtakes);
			return queue->is_blocked ? NULL : cmd;
		}
		if (cmd->task_attribute == TCM_ORDERED_TAG)
			break;
		overtakes = true;
	}
	return NULL;
}

static inline void start(struct srpt_lun_queue *queue, struct srpt_cmd *cmd)
{
	list_del_init(&cmd->queue_node);
	srpt_set_state(cmd, SRPT_CMD_EXECUTING);
	cmd->is_running = true;
	cmd->was_seen_running = false;
	queue->nr_running++;
	queue->runs_ordered |= cmd->task_attribute == TCM_ORDERED_TAG;
	queue->pace = SRPT_MOVING;
	if (unlikely(!delayed_work_pending(&queue->backstore->watch)))
		srpt_watch_backstore(queue->backstore);
}

/* A ramdisk cannot stall, so its copies need no work item. Returns whether to submit @cmd. */
bool srpt_start_in_handler(struct srpt_cmd *cmd)
{
	struct srpt_lun_queue *queue = cmd->queue;

	lockdep_assert_held(&queue->ch->lock);
	if (!queue->is_ramdisk || !srpt_lio_only_copies(cmd) ||
	    !list_is_singular(&queue->commands) || !may_start(queue, cmd, false))
		return false;
	start(queue, cmd);
	return true;
}

static void srpt_submit_commands(struct work_struct *work)
{
	struct srpt_lun_queue *queue = container_of(work, struct srpt_lun_queue, work);
	struct srpt_channel *ch = queue->ch;

	for (int i = 0; i < SRPT_SUBMIT_BATCH; i++) {
		struct srpt_cmd *cmd;
		bool is_last;

		spin_lock_irq(&ch->lock);
		cmd = next_to_start(queue);
		if (cmd)
			start(queue, cmd);
		is_last = !cmd || list_empty(&queue->commands);
		spin_unlock_irq(&ch->lock);

		if (cmd)
			srpt_lio_submit(cmd);
		if (is_last)
			return;
	}
	srpt_run_lun_queue(queue);
}

/* The backstore has finished with the command. */
void srpt_stop_running(struct srpt_cmd *cmd)
{
	struct srpt_lun_queue *queue = cmd->queue;

	lockdep_assert_held(&queue->ch->lock);
	cmd->is_running = false;
	queue->nr_running--;
	queue->pace = SRPT_MOVING;
	if (unlikely(cmd->task_attribute == TCM_ORDERED_TAG))
		queue->runs_ordered = false;
	if (unlikely(queue->is_blocked))
		srpt_run_lun_queue(queue);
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

void srpt_resume_lun_queue(struct srpt_lun_queue *queue)
{
	spin_lock_irq(&queue->ch->lock);
	if (queue->is_blocked)
		srpt_run_lun_queue(queue);
	spin_unlock_irq(&queue->ch->lock);
}

/* Whether one more command would wait for a stalled backstore on a reserved credit */
bool srpt_hoards_credits(const struct srpt_lun_queue *queue)
{
	return unlikely(READ_ONCE(queue->pace) == SRPT_STALLED) &&
	       READ_ONCE(queue->ch->credits) < SRPT_RESERVED_CREDITS &&
	       (READ_ONCE(queue->nr_running) || !list_empty(&queue->commands));
}

static void watch_credits(struct srpt_channel *ch)
{
	struct srpt_lun_queue *queue;
	unsigned int bucket;

	hash_for_each(ch->queues, bucket, queue, node)
		if (queue->pace == SRPT_MOVING)
			queue->pace = SRPT_SUSPECT;
	mod_timer(&ch->credit_timer, jiffies + SRPT_STALL_DELAY);
}

void srpt_enter_lun_queue(struct srpt_cmd *cmd)
{
	struct srpt_channel *ch = cmd->ch;

	lockdep_assert_held(&ch->lock);
	if (unlikely(cmd->task_attribute == TCM_HEAD_TAG))
		list_add(&cmd->queue_node, &cmd->queue->commands);
	else
		list_add_tail(&cmd->queue_node, &cmd->queue->commands);
	if (unlikely(ch->credits < SRPT_RESERVED_CREDITS) && !timer_pending(&ch->credit_timer))
		watch_credits(ch);
}

/* Credits travel only in responses, so a stalled queue gives up its newest commands. */
static void srpt_reclaim_credits(struct timer_list *timer)
{
	struct srpt_channel *ch = from_timer(ch, timer, credit_timer);
	struct srpt_cmd *cmd, *older;
	struct srpt_lun_queue *queue;
	unsigned int bucket;
	unsigned long flags;
	u32 credits;

	spin_lock_irqsave(&ch->lock, flags);
	credits = ch->credits;
	if (credits >= SRPT_RESERVED_CREDITS || ch->state == SRPT_CHANNEL_CLOSING)
		goto unlock;

	hash_for_each(ch->queues, bucket, queue, node) {
		if (queue->pace == SRPT_MOVING)
			continue;
		list_for_each_entry_safe_reverse(cmd, older, &queue->commands, queue_node) {
			if (cmd->state != SRPT_CMD_QUEUED || credits >= SRPT_RESERVED_CREDITS)
				continue;
			queue->pace = SRPT_STALLED;
			srpt_turn_away_locked(cmd, SRPT_STALLED_CAUSE);
			credits++;
		}
	}
	srpt_post_waiting(ch);
	watch_credits(ch);
unlock:
	spin_unlock_irqrestore(&ch->lock, flags);
}

static bool is_in_use(const struct srpt_lun_queue *queue)
{
	const struct srpt_cmd *cmd;

	list_for_each_entry(cmd, &queue->ch->commands, channel_node)
		if (cmd->state != SRPT_CMD_FREE &&
		    (cmd->queue == queue || cmd->destination == queue))
			return true;
	return false;
}

/* Hands the queues that no command uses to srpt_free_lun_queues(). */
void srpt_retire_lun_queues(struct srpt_channel *ch)
{
	struct srpt_lun_queue *queue;
	struct hlist_node *next;
	unsigned int bucket;

	lockdep_assert_held(&ch->lock);
	hash_for_each_safe(ch->queues, bucket, next, queue, node) {
		if (is_in_use(queue))
			continue;
		hlist_del(&queue->node);
		hlist_add_head(&queue->node, &ch->retired_queues);
		ch->nr_queues--;
	}
}

void srpt_free_lun_queues(struct hlist_head *queues)
{
	struct srpt_lun_queue *queue;
	struct hlist_node *next;

	hlist_for_each_entry_safe(queue, next, queues, node) {
		disable_work_sync(&queue->work);
		srpt_leave_backstore(queue);
		kfree(queue);
	}
}

static struct srpt_lun_queue *alloc_queue(struct srpt_channel *ch, struct se_device *dev)
{
	struct srpt_lun_queue *queue __free(kfree) = kzalloc(sizeof(*queue), GFP_KERNEL);

	if (!queue)
		return NULL;
	queue->ch = ch;
	queue->index = dev->dev_index;
	queue->is_ramdisk = srpt_lio_is_ramdisk(dev);
	INIT_LIST_HEAD(&queue->commands);
	INIT_WORK(&queue->work, srpt_submit_commands);
	if (!srpt_join_backstore(queue, dev, to_srpt_acl(ch->session->se_node_acl)))
		return NULL;
	return_ptr(queue);
}

static noinline struct srpt_lun_queue *add_queue(struct srpt_channel *ch, struct se_device *dev)
{
	/* LIO does not tell us when a mapping goes. */
	bool has_stale = ch->nr_queues > 2 * srpt_lio_count_luns(ch->session);
	unsigned int flags = memalloc_noio_save();
	struct srpt_lun_queue *queue = alloc_queue(ch, dev);

	memalloc_noio_restore(flags);
	if (!queue)
		return NULL;

	scoped_guard(spinlock_irqsave, &ch->lock) {
		if (has_stale) {
			srpt_retire_lun_queues(ch);
			srpt_request_upkeep(ch);
		}
		hash_add(ch->queues, &queue->node, queue->index);
		ch->nr_queues++;
	}
	return queue;
}

/* Only for the channel's completion handlers, which alone change the table while it is open. */
struct srpt_lun_queue *srpt_get_lun_queue(struct srpt_channel *ch, struct se_device *dev)
{
	struct srpt_lun_queue *queue;

	hash_for_each_possible(ch->queues, queue, node, dev->dev_index)
		if (likely(queue->index == dev->dev_index))
			return queue;
	return add_queue(ch, dev);
}

void srpt_init_lun_queues(struct srpt_channel *ch)
{
	timer_setup(&ch->credit_timer, srpt_reclaim_credits, 0);
}
