// SPDX-License-Identifier: GPL-2.0
/*
 * What the channels share of one backstore: the workers that may sleep in it, the
 * writes that it still holds although their initiators have given them up, and the
 * watch on it. It lasts for as long as a channel has a queue for it.
 */

#include "srpt.h"

#include <linux/slab.h>

#define SRPT_STUCK_SECONDS	10

static DEFINE_MUTEX(srpt_backstores_mutex);	/* see srpt.h */
static LIST_HEAD(srpt_backstores);

/* An abandoned command has ended, or one that task management waits for has moved on. */
static void srpt_backstore_changed(struct work_struct *work)
{
	struct srpt_backstore *backstore = container_of(work, struct srpt_backstore, work);
	struct srpt_lun_queue *queue;

	guard(mutex)(&backstore->mutex);
	srpt_advance_task_mgmt(backstore);
	list_for_each_entry(queue, &backstore->queues, backstore_node)
		srpt_resume_lun_queue(queue);
}

/* Returns whether a command has been running since the last look. */
static bool look_at(struct srpt_lun_queue *queue, bool *is_busy)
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

static void srpt_look_at_backstore(struct work_struct *work)
{
	struct srpt_backstore *backstore = container_of(work, struct srpt_backstore, watch.work);
	bool is_busy = false, is_stuck = false;
	struct srpt_lun_queue *queue;

	guard(mutex)(&backstore->mutex);
	list_for_each_entry(queue, &backstore->queues, backstore_node)
		is_stuck |= look_at(queue, &is_busy);

	if (is_stuck && !backstore->is_stuck)
		pr_warn("backstore %s has held a command for more than %d s\n", backstore->name,
			SRPT_STUCK_SECONDS);
	else if (!is_stuck && backstore->is_stuck)
		pr_notice("backstore %s answers again\n", backstore->name);
	backstore->is_stuck = is_stuck;
	if (is_busy)
		srpt_watch_backstore(backstore);
}

/* Whole seconds, so that many backstores wake the machine together */
void srpt_watch_backstore(struct srpt_backstore *backstore)
{
	queue_delayed_work(srpt_wq, &backstore->watch,
			   round_jiffies_up_relative(SRPT_STUCK_SECONDS * HZ));
}

/* For a write that will get no answer, but may yet land */
void srpt_add_late_write(struct srpt_cmd *cmd)
{
	struct srpt_backstore *backstore = cmd->destination->backstore;

	scoped_guard(spinlock_irqsave, &backstore->lock)
		list_add(&cmd->queue_node, &backstore->late_writes);
}

void srpt_remove_late_write(struct srpt_cmd *cmd)
{
	struct srpt_backstore *backstore = cmd->destination->backstore;

	scoped_guard(spinlock_irqsave, &backstore->lock)
		list_del_init(&cmd->queue_node);
	queue_work(srpt_wq, &backstore->work);
}

bool __srpt_meets_late_write(struct srpt_backstore *backstore, const struct srpt_extent *extent)
{
	const struct srpt_cmd *write;
	bool meets = false;

	scoped_guard(spinlock_irqsave, &backstore->lock)
		list_for_each_entry(write, &backstore->late_writes, queue_node)
			meets |= srpt_extents_overlap(&write->cdb.extent, extent);
	return meets;
}

static void free_backstore(struct srpt_backstore *backstore)
{
	cancel_work_sync(&backstore->work);
	cancel_delayed_work_sync(&backstore->watch);
	if (backstore->is_stuck)
		pr_notice("backstore %s answers again\n", backstore->name);
	if (backstore->wq)
		destroy_workqueue(backstore->wq);
	kfree(backstore->name);
	kfree(backstore);
}

static struct srpt_backstore *alloc_backstore(struct se_device *dev)
{
	struct srpt_backstore *backstore = kzalloc(sizeof(*backstore), GFP_KERNEL);

	if (!backstore)
		return NULL;
	backstore->index = dev->dev_index;
	mutex_init(&backstore->mutex);
	spin_lock_init(&backstore->lock);
	INIT_LIST_HEAD(&backstore->queues);
	INIT_LIST_HEAD(&backstore->nexuses);
	INIT_LIST_HEAD(&backstore->task_mgmt);
	INIT_LIST_HEAD(&backstore->late_writes);
	INIT_WORK(&backstore->work, srpt_backstore_changed);
	INIT_DELAYED_WORK(&backstore->watch, srpt_look_at_backstore);

	/* Its own, since a workqueue has only so many workers. Bound, to cost no wake-up. */
	backstore->wq = alloc_workqueue("srpt_backstore%u", 0, 0, backstore->index);
	backstore->name = srpt_lio_name_backstore(dev);
	if (backstore->wq && backstore->name)
		return backstore;
	free_backstore(backstore);
	return NULL;
}

static struct srpt_backstore *get_backstore(struct se_device *dev)
{
	struct srpt_backstore *backstore;

	guard(mutex)(&srpt_backstores_mutex);
	list_for_each_entry(backstore, &srpt_backstores, node) {
		if (backstore->index == dev->dev_index) {
			kref_get(&backstore->ref);
			return backstore;
		}
	}
	backstore = alloc_backstore(dev);
	if (backstore) {
		kref_init(&backstore->ref);
		list_add(&backstore->node, &srpt_backstores);
	}
	return backstore;
}

static void release_backstore(struct kref *ref)
{
	struct srpt_backstore *backstore = container_of(ref, struct srpt_backstore, ref);

	list_del(&backstore->node);
	mutex_unlock(&srpt_backstores_mutex);
	free_backstore(backstore);
}

static struct srpt_nexus *find_nexus(struct srpt_backstore *backstore, struct srpt_acl *acl)
{
	struct srpt_nexus *nexus;

	lockdep_assert_held(&backstore->mutex);
	list_for_each_entry(nexus, &backstore->nexuses, node)
		if (nexus->acl == acl)
			return nexus;
	return NULL;
}

/* Returns whether there was memory. */
bool srpt_join_backstore(struct srpt_lun_queue *queue, struct se_device *dev, struct srpt_acl *acl)
{
	struct srpt_nexus *spare __free(kfree) = kzalloc(sizeof(*spare), GFP_KERNEL);
	struct srpt_backstore *backstore = spare ? get_backstore(dev) : NULL;

	if (!backstore)
		return false;
	guard(mutex)(&backstore->mutex);
	queue->backstore = backstore;
	queue->nexus = find_nexus(backstore, acl);
	if (!queue->nexus) {
		queue->nexus = no_free_ptr(spare);
		queue->nexus->acl = acl;
		list_add(&queue->nexus->node, &backstore->nexuses);
	}
	queue->nexus->nr_queues++;
	list_add_tail(&queue->backstore_node, &backstore->queues);
	return true;
}

void srpt_leave_backstore(struct srpt_lun_queue *queue)
{
	struct srpt_backstore *backstore = queue->backstore;

	scoped_guard(mutex, &backstore->mutex) {
		list_del(&queue->backstore_node);
		if (!--queue->nexus->nr_queues) {
			list_del(&queue->nexus->node);
			kfree(queue->nexus);
		}
	}
	kref_put_mutex(&backstore->ref, release_backstore, &srpt_backstores_mutex);
}
