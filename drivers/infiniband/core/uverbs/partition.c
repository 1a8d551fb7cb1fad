// SPDX-License-Identifier: GPL-2.0
/*
 * A security module decides whether a process's QP may be in a partition. It is asked again
 * when the policy or a P_Key table changes, and a QP that has lost its access is failed.
 */

#include <linux/slab.h>

#include "../shared/security.h"
#include "partition.h"

struct uverbs_watch {
	struct uverbs_file *file;
	struct ib_event_handler events;
	struct notifier_block policy;
	struct work_struct work;
};

static int ib_uverbs_check_partition(const struct uverbs_object *qp,
				     const struct uverbs_partition *partition)
{
	if (!partition->port_num)
		return 0;
	return ib_check_pkey_access(qp->security, qp->qp->device, partition->port_num,
				    partition->pkey_index);
}

static void ib_uverbs_check_again(struct work_struct *work)
{
	struct uverbs_file *file = container_of(work, struct uverbs_watch, work)->file;
	struct uverbs_object *qp;
	unsigned long handle;

	guard(mutex)(&file->mutex);
	xa_for_each(&file->objects, handle, qp) {
		if (!qp->security || (!ib_uverbs_check_partition(qp, &qp->primary) &&
				      !ib_uverbs_check_partition(qp, &qp->alternate)))
			continue;
		ib_modify_qp(qp->qp, &(struct ib_qp_attr){ .qp_state = IB_QPS_ERR }, IB_QP_STATE);
		ib_uverbs_queue_event(&qp->events, IB_EVENT_QP_FATAL);
	}
}

static void ib_uverbs_port_changed(struct ib_event_handler *handler, struct ib_event *event)
{
	queue_work(system_dfl_wq, &container_of(handler, struct uverbs_watch, events)->work);
}

static int ib_uverbs_policy_changed(struct notifier_block *block, unsigned long event, void *data)
{
	if (event == LSM_POLICY_CHANGE)
		queue_work(system_dfl_wq, &container_of(block, struct uverbs_watch, policy)->work);
	return NOTIFY_OK;
}

static int ib_uverbs_start_watching(struct uverbs_file *file)
{
	struct uverbs_watch *watch;

	if (file->watch)
		return 0;
	watch = kzalloc(sizeof(*watch), GFP_KERNEL_ACCOUNT);
	if (!watch)
		return -ENOMEM;
	watch->file = file;
	watch->policy.notifier_call = ib_uverbs_policy_changed;
	INIT_WORK(&watch->work, ib_uverbs_check_again);
	INIT_IB_EVENT_HANDLER(&watch->events, file->device, ib_uverbs_port_changed);
	ib_register_event_handler(&watch->events);
	register_blocking_lsm_notifier(&watch->policy);
	file->watch = watch;
	return 0;
}

/* The caller holds the file's mutex, which the work item may be waiting for. */
void ib_uverbs_stop_watching(struct uverbs_file *file)
{
	if (!file->watch)
		return;
	unregister_blocking_lsm_notifier(&file->watch->policy);
	ib_unregister_event_handler(&file->watch->events);
}

/* When the file is closed */
void ib_uverbs_free_watch(struct uverbs_file *file)
{
	if (file->watch)
		cancel_work_sync(&file->watch->work);
	kfree(file->watch);
}

int ib_uverbs_modify_checked(struct uverbs_file *file, struct uverbs_object *qp,
			     struct ib_qp_attr *attr, int mask)
{
	struct uverbs_partition primary = qp->primary, alternate = qp->alternate;
	int err;

	if (!IS_ENABLED(CONFIG_SECURITY_INFINIBAND) ||
	    !(mask & (IB_QP_PORT | IB_QP_PKEY_INDEX | IB_QP_ALT_PATH)))
		return ib_modify_qp(qp->qp, attr, mask);
	if (mask & IB_QP_PORT)
		primary.port_num = attr->port_num;
	if (mask & IB_QP_PKEY_INDEX)
		primary.pkey_index = attr->pkey_index;
	if (mask & IB_QP_ALT_PATH)
		alternate = (struct uverbs_partition){ attr->alt_port_num, attr->alt_pkey_index };

	err = ib_uverbs_start_watching(file) ?:
	      (qp->security ? 0 : security_ib_alloc_security(&qp->security)) ?:
	      ib_uverbs_check_partition(qp, &primary) ?:
	      ib_uverbs_check_partition(qp, &alternate) ?: ib_modify_qp(qp->qp, attr, mask);
	if (err)
		return err;
	qp->primary = primary;
	qp->alternate = alternate;
	return 0;
}
