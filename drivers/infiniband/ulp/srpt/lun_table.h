/* SPDX-License-Identifier: GPL-2.0 */
/* A channel's LUN queues, one for each backstore that it has used */
#ifndef SRPT_LUN_TABLE_H
#define SRPT_LUN_TABLE_H

#include "lun_queue.h"

struct srpt_lun_queue *srpt_add_lun_queue(struct srpt_channel *ch, struct se_device *dev);
void srpt_unhash_unused_lun_queues(struct srpt_channel *ch);
void srpt_free_lun_queues(struct hlist_head *queues);

/*
 * Finds or creates a queue; NULL if memory is short. It takes no lock, and so is only for
 * the channel's completion handlers, which alone change the table of an open channel.
 */
static inline struct srpt_lun_queue *srpt_get_lun_queue(struct srpt_channel *ch,
							struct se_device *dev)
{
	struct srpt_lun_queue *queue;

	hash_for_each_possible(ch->lun_queues, queue, node, dev->dev_index)
		if (likely(queue->index == dev->dev_index))
			return queue;
	return srpt_add_lun_queue(ch, dev);
}

#endif
