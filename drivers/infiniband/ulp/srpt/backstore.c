// SPDX-License-Identifier: GPL-2.0
/* The list of backstores in use, and each one's aborted writes */

#include <linux/slab.h>

#include "backstore.h"
#include "lio.h"

#define SRPT_STUCK_SECONDS	10

static DEFINE_MUTEX(srpt_backstores_mutex);	/* see common.h */
static LIST_HEAD(srpt_backstores);

/* Rounded to whole seconds, so that many backstores wake the machine together */
void srpt_schedule_stuck_check(struct srpt_backstore *backstore)
{
	queue_delayed_work(srpt_wq, &backstore->stuck_work,
			   round_jiffies_up_relative(SRPT_STUCK_SECONDS * HZ));
}

/* Logs a change. */
void srpt_set_backstore_stuck(struct srpt_backstore *backstore, bool is_stuck)
{
	if (is_stuck && !backstore->is_stuck)
		pr_warn("backstore %s has held a command for more than %d s\n", backstore->name,
			SRPT_STUCK_SECONDS);
	else if (!is_stuck && backstore->is_stuck)
		pr_notice("backstore %s answers again\n", backstore->name);
	backstore->is_stuck = is_stuck;
}

void srpt_add_aborted_write(struct srpt_backstore *backstore, struct srpt_cmd *cmd)
{
	scoped_guard(spinlock_irqsave, &backstore->lock)
		list_add(&cmd->queue_node, &backstore->aborted_writes);
}

void srpt_remove_aborted_write(struct srpt_backstore *backstore, struct srpt_cmd *cmd)
{
	scoped_guard(spinlock_irqsave, &backstore->lock)
		list_del_init(&cmd->queue_node);
	queue_work(srpt_wq, &backstore->abort_work);
}

bool __srpt_overlaps_aborted_write(struct srpt_backstore *backstore,
				   const struct srpt_extent *extent)
{
	const struct srpt_cmd *write;
	bool overlaps = false;

	scoped_guard(spinlock_irqsave, &backstore->lock)
		list_for_each_entry(write, &backstore->aborted_writes, queue_node)
			overlaps |= srpt_extents_overlap(&write->cdb.extent, extent);
	return overlaps;
}

static void srpt_free_backstore(struct srpt_backstore *backstore)
{
	cancel_work_sync(&backstore->abort_work);
	cancel_delayed_work_sync(&backstore->stuck_work);
	srpt_set_backstore_stuck(backstore, false);
	if (backstore->wq)
		destroy_workqueue(backstore->wq);
	kfree(backstore->name);
	kfree(backstore);
}

static struct srpt_backstore *srpt_alloc_backstore(struct se_device *dev, work_func_t abort_work,
						   work_func_t stuck_work)
{
	struct srpt_backstore *backstore = kzalloc(sizeof(*backstore), GFP_KERNEL);

	if (!backstore)
		return NULL;
	backstore->index = dev->dev_index;
	mutex_init(&backstore->mutex);
	spin_lock_init(&backstore->lock);
	INIT_LIST_HEAD(&backstore->queues);
	INIT_LIST_HEAD(&backstore->nexuses);
	INIT_LIST_HEAD(&backstore->pending_tmfs);
	INIT_LIST_HEAD(&backstore->aborted_writes);
	INIT_WORK(&backstore->abort_work, abort_work);
	INIT_DELAYED_WORK(&backstore->stuck_work, stuck_work);

	/*
	 * A shared workqueue would let one stuck backstore use up max_active. It is
	 * per-CPU, so that submitting after a completion handler costs no wake-up.
	 */
	backstore->wq = alloc_workqueue("srpt_io%u", WQ_PERCPU, 0, backstore->index);
	backstore->name = srpt_lio_backstore_name(dev);
	if (backstore->wq && backstore->name)
		return backstore;
	srpt_free_backstore(backstore);
	return NULL;
}

/* Finds the backstore, or creates it with these two handlers. NULL if memory is short. */
struct srpt_backstore *srpt_get_backstore(struct se_device *dev, work_func_t abort_work,
					  work_func_t stuck_work)
{
	struct srpt_backstore *backstore;

	guard(mutex)(&srpt_backstores_mutex);
	list_for_each_entry(backstore, &srpt_backstores, node) {
		if (backstore->index == dev->dev_index) {
			kref_get(&backstore->ref);
			return backstore;
		}
	}
	backstore = srpt_alloc_backstore(dev, abort_work, stuck_work);
	if (backstore) {
		kref_init(&backstore->ref);
		list_add(&backstore->node, &srpt_backstores);
	}
	return backstore;
}

static void srpt_release_backstore(struct kref *ref)
{
	struct srpt_backstore *backstore = container_of(ref, struct srpt_backstore, ref);

	list_del(&backstore->node);
	mutex_unlock(&srpt_backstores_mutex);
	srpt_free_backstore(backstore);
}

void srpt_put_backstore(struct srpt_backstore *backstore)
{
	kref_put_mutex(&backstore->ref, srpt_release_backstore, &srpt_backstores_mutex);
}
