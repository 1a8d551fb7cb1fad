/* SPDX-License-Identifier: GPL-2.0 */
/* What all channels share of one of LIO's devices */
#ifndef SRPT_BACKSTORE_H
#define SRPT_BACKSTORE_H

#include <linux/kref.h>

#include "command.h"
#include "target.h"

struct srpt_backstore {
	struct list_head node;
	struct kref ref;		/* one for each LUN queue */
	u32 index;			/* LIO's */
	char *name;
	struct workqueue_struct *wq;	/* for its LUN queues, whose work may sleep in it */
	atomic64_t data_held;

	struct mutex mutex;		/* see common.h */
	struct list_head queues;
	struct list_head nexuses;
	struct list_head pending_tmfs;
	u64 tmf_serial;
	bool is_resetting;
	bool is_stuck;
	struct work_struct abort_work;	/* an aborted command has changed state or ended */
	struct delayed_work stuck_work;

	spinlock_t lock;		/* see common.h */
	struct list_head aborted_writes;	/* still running, so they may yet take effect */
};

/* An I_T_L nexus: what one ACL has in one backstore, over all its channels */
struct srpt_nexus {
	struct list_head node;
	struct srpt_acl *acl;
	unsigned int nr_queues;
	atomic64_t data_held;
	atomic_t nr_aborted;		/* commands that are still running */
};

struct srpt_backstore *srpt_get_backstore(struct se_device *dev, work_func_t abort_work,
					  work_func_t stuck_work);
void srpt_put_backstore(struct srpt_backstore *backstore);
void srpt_schedule_stuck_check(struct srpt_backstore *backstore);
void srpt_set_backstore_stuck(struct srpt_backstore *backstore, bool is_stuck);

void srpt_add_aborted_write(struct srpt_backstore *backstore, struct srpt_cmd *cmd);
void srpt_remove_aborted_write(struct srpt_backstore *backstore, struct srpt_cmd *cmd);
bool __srpt_overlaps_aborted_write(struct srpt_backstore *backstore,
				   const struct srpt_extent *extent);

static inline bool srpt_overlaps_aborted_write(struct srpt_backstore *backstore,
					       const struct srpt_extent *extent)
{
	return unlikely(!list_empty(&backstore->aborted_writes)) &&
	       __srpt_overlaps_aborted_write(backstore, extent);
}

#endif
