/* SPDX-License-Identifier: GPL-2.0 */
/* A channel's commands for one backstore, from their arrival until they are submitted */
#ifndef SRPT_LUN_QUEUE_H
#define SRPT_LUN_QUEUE_H

#include "backstore.h"

/* A stalled backstore must leave the channel this many credits for its other LUNs. */
#define SRPT_RESERVED_CREDITS	16

enum srpt_lun_queue_state {
	SRPT_QUEUE_ACTIVE,
	SRPT_QUEUE_INACTIVE,	/* no command has started or ended since the stall timer was set */
	SRPT_QUEUE_STALLED,	/* the stall timer has had to take credits back from it */
};

struct srpt_lun_queue {
	struct hlist_node node;
	u32 index;			/* of its backstore */
	struct srpt_channel *ch;
	struct srpt_backstore *backstore;
	struct srpt_nexus *nexus;
	struct srpt_quota quota;
	struct list_head backstore_node;
	struct work_struct work;

	/* Under the channel's lock */
	struct list_head commands;	/* that have yet to run, in order */
	unsigned int nr_running;
	bool is_ramdisk;
	bool takes_segments;		/* see srpt_lio_takes_segments() */
	bool runs_ordered;		/* a command with the ORDERED attribute is running */
	bool is_blocked;		/* its next command is ready, but may not start */
	enum srpt_lun_queue_state state;
};

void srpt_init_lun_queue(struct srpt_lun_queue *queue, struct srpt_channel *ch,
			 struct se_device *dev);
void srpt_enter_lun_queue(struct srpt_cmd *cmd);
void srpt_leave_lun_queue(struct srpt_cmd *cmd);
bool srpt_start_or_enqueue(struct srpt_cmd *cmd);
void srpt_resume_lun_queue(struct srpt_lun_queue *queue);
void srpt_start_stall_timer(struct srpt_channel *ch);

/* The work runs on this CPU, after the completion handler and without a wake-up. */
static inline void srpt_run_lun_queue(struct srpt_lun_queue *queue)
{
	if (!work_pending(&queue->work))
		queue_work(queue->backstore->wq, &queue->work);
}

/* The backstore has finished with the command. */
static inline void srpt_stop_running(struct srpt_cmd *cmd)
{
	struct srpt_lun_queue *queue = cmd->queue;

	lockdep_assert_held(&queue->ch->lock);
	cmd->is_running = false;
	queue->nr_running--;
	queue->state = SRPT_QUEUE_ACTIVE;
	if (unlikely(cmd->task_attribute == TCM_ORDERED_TAG))
		queue->runs_ordered = false;
	if (unlikely(queue->is_blocked))
		srpt_run_lun_queue(queue);
}

#endif
