// SPDX-License-Identifier: GPL-2.0
/*
 * A channel's LUNs share its credits, so a stalled LUN queue must give some back.
 * A backstore that holds a command for much longer is logged as stuck.
 */

#include "response.h"
#include "send.h"
#include "stall.h"

/* Only responses return credits, so a stalled queue's newest commands are answered as busy. */
static void srpt_stall_timeout(struct timer_list *timer)
{
	struct srpt_channel *ch = timer_container_of(ch, timer, stall_timer);
	struct srpt_cmd *cmd, *older;
	struct srpt_lun_queue *queue;
	unsigned int bucket;
	unsigned long flags;
	u32 req_lim;

	spin_lock_irqsave(&ch->lock, flags);
	req_lim = ch->credits.req_lim;
	if (req_lim >= SRPT_RESERVED_CREDITS || ch->state == SRPT_CHANNEL_CLOSING)
		goto unlock;

	hash_for_each(ch->lun_queues, bucket, queue, node) {
		if (queue->state == SRPT_QUEUE_ACTIVE)
			continue;
		list_for_each_entry_safe_reverse(cmd, older, &queue->commands, queue_node) {
			if (cmd->state != SRPT_CMD_QUEUED || req_lim >= SRPT_RESERVED_CREDITS)
				continue;
			queue->state = SRPT_QUEUE_STALLED;
			srpt_respond_busy_locked(cmd, SRPT_STALLED_CAUSE);
			req_lim++;
		}
	}
	srpt_post_waiting(ch);
	srpt_start_stall_timer(ch);
unlock:
	spin_unlock_irqrestore(&ch->lock, flags);
}

void srpt_init_stall_timer(struct srpt_channel *ch)
{
	timer_setup(&ch->stall_timer, srpt_stall_timeout, 0);
}

/* Returns whether a command has been running since the last call. */
static bool srpt_queue_is_stuck(struct srpt_lun_queue *queue, bool *is_busy)
{
	struct srpt_cmd *cmd;
	bool is_stuck = false;

	spin_lock_irq(&queue->ch->lock);
	if (!queue->nr_running)
		goto unlock;
	*is_busy = true;
	list_for_each_entry(cmd, &queue->ch->commands, channel_node) {
		if (cmd->is_running && cmd->queue == queue) {
			is_stuck |= cmd->was_seen_running;
			cmd->was_seen_running = true;
		}
	}
unlock:
	spin_unlock_irq(&queue->ch->lock);
	return is_stuck;
}

/* Repeats for as long as the backstore has running commands. */
void srpt_stuck_work(struct work_struct *work)
{
	struct srpt_backstore *backstore;
	bool is_busy = false, is_stuck = false;
	struct srpt_lun_queue *queue;

	backstore = container_of(work, struct srpt_backstore, stuck_work.work);
	guard(mutex)(&backstore->mutex);
	list_for_each_entry(queue, &backstore->queues, backstore_node)
		is_stuck |= srpt_queue_is_stuck(queue, &is_busy);
	srpt_set_backstore_stuck(backstore, is_stuck);
	if (is_busy)
		srpt_schedule_stuck_check(backstore);
}
