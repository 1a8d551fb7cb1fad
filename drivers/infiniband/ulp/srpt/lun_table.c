// SPDX-License-Identifier: GPL-2.0
/* Creating and freeing LUN queues, and linking each to its backstore and its I_T_L nexus */

#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "lio.h"
#include "lun_table.h"
#include "stall.h"
#include "task_mgmt.h"

static struct srpt_nexus *srpt_find_nexus(struct srpt_backstore *backstore, struct srpt_acl *acl)
{
	struct srpt_nexus *nexus;

	lockdep_assert_held(&backstore->mutex);
	list_for_each_entry(nexus, &backstore->nexuses, node)
		if (nexus->acl == acl)
			return nexus;
	return NULL;
}

/* Returns false if memory is short. */
static bool srpt_join_backstore(struct srpt_lun_queue *queue, struct se_device *dev,
				struct srpt_acl *acl)
{
	struct srpt_nexus *new __free(kfree) = kzalloc(sizeof(*new), GFP_KERNEL);
	struct srpt_backstore *backstore;

	backstore = new ? srpt_get_backstore(dev, srpt_abort_work, srpt_stuck_work) : NULL;
	if (!backstore)
		return false;
	guard(mutex)(&backstore->mutex);
	queue->backstore = backstore;
	queue->nexus = srpt_find_nexus(backstore, acl);
	if (!queue->nexus) {
		queue->nexus = no_free_ptr(new);
		queue->nexus->acl = acl;
		list_add(&queue->nexus->node, &backstore->nexuses);
	}
	queue->nexus->nr_queues++;
	queue->quota = (struct srpt_quota){
		.nexus = &queue->nexus->data_held,
		.acl = &acl->data_held,
		.backstore = &backstore->data_held,
	};
	list_add_tail(&queue->backstore_node, &backstore->queues);
	return true;
}

static void srpt_leave_backstore(struct srpt_lun_queue *queue)
{
	struct srpt_backstore *backstore = queue->backstore;

	scoped_guard(mutex, &backstore->mutex) {
		list_del(&queue->backstore_node);
		if (!--queue->nexus->nr_queues) {
			list_del(&queue->nexus->node);
			kfree(queue->nexus);
		}
	}
	srpt_put_backstore(backstore);
}

static bool srpt_lun_queue_in_use(const struct srpt_lun_queue *queue)
{
	const struct srpt_cmd *cmd;

	list_for_each_entry(cmd, &queue->ch->commands, channel_node)
		if (cmd->state != SRPT_CMD_FREE &&
		    (cmd->queue == queue || cmd->destination == queue))
			return true;
	return false;
}

/* Moves the queues that no command uses to ch->unused_lun_queues. */
void srpt_unhash_unused_lun_queues(struct srpt_channel *ch)
{
	struct srpt_lun_queue *queue;
	struct hlist_node *next;
	unsigned int bucket;

	lockdep_assert_held(&ch->lock);
	hash_for_each_safe(ch->lun_queues, bucket, next, queue, node) {
		if (srpt_lun_queue_in_use(queue))
			continue;
		hlist_del(&queue->node);
		hlist_add_head(&queue->node, &ch->unused_lun_queues);
		ch->nr_lun_queues--;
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

static struct srpt_lun_queue *srpt_alloc_lun_queue(struct srpt_channel *ch, struct se_device *dev)
{
	struct srpt_lun_queue *queue __free(kfree) = kzalloc(sizeof(*queue), GFP_KERNEL);

	if (!queue)
		return NULL;
	srpt_init_lun_queue(queue, ch, dev);
	if (!srpt_join_backstore(queue, dev, to_srpt_acl(ch->se_sess->se_node_acl)))
		return NULL;
	return_ptr(queue);
}

struct srpt_lun_queue *srpt_add_lun_queue(struct srpt_channel *ch, struct se_device *dev)
{
	/* LIO does not report that a LUN has been unmapped, so its queue is only found here. */
	bool has_stale = ch->nr_lun_queues > 2 * srpt_lio_count_luns(ch->se_sess);
	unsigned int flags = memalloc_noio_save();
	struct srpt_lun_queue *queue = srpt_alloc_lun_queue(ch, dev);

	memalloc_noio_restore(flags);
	if (!queue)
		return NULL;

	scoped_guard(spinlock_irqsave, &ch->lock) {
		if (has_stale) {
			srpt_unhash_unused_lun_queues(ch);
			srpt_schedule_cleanup(ch);
		}
		hash_add(ch->lun_queues, &queue->node, queue->index);
		ch->nr_lun_queues++;
	}
	return queue;
}
