// SPDX-License-Identifier: GPL-2.0
/* The list of targets, and their settings */

#include <linux/slab.h>

#include "common.h"
#include "params.h"
#include "target.h"

static LIST_HEAD(srpt_targets);
static DEFINE_SPINLOCK(srpt_settings_lock);

/* The caller holds srpt_mutex or srpt_settings_lock. */
struct srpt_target *srpt_find_target(__be64 guid)
{
	struct srpt_target *target;

	list_for_each_entry(target, &srpt_targets, node)
		if (target->guid == guid)
			return target;
	return NULL;
}

/* A port that is not configured has the defaults. */
struct srpt_settings srpt_port_settings(__be64 guid)
{
	struct srpt_settings settings = {
		.srp_max_rdma_size = SRPT_DEFAULT_RDMA_SIZE,
		.srp_max_rsp_size = 256,
		.srp_sq_size = 4096,
		.use_srq = srpt_use_srq,
	};
	struct srpt_target *target;

	spin_lock(&srpt_settings_lock);
	target = srpt_find_target(guid);
	if (target)
		settings = target->settings;
	spin_unlock(&srpt_settings_lock);
	return settings;
}

/* Returns whether the value has changed. */
bool srpt_set_setting(u32 *setting, u32 value)
{
	bool has_changed;

	spin_lock(&srpt_settings_lock);
	has_changed = *setting != value;
	WRITE_ONCE(*setting, value);
	spin_unlock(&srpt_settings_lock);
	return has_changed;
}

/* Finds or creates the target, for one more directory. */
struct srpt_target *srpt_get_target(__be64 guid)
{
	struct srpt_target *target = srpt_find_target(guid);

	lockdep_assert_held(&srpt_mutex);
	if (!target) {
		target = kzalloc(sizeof(*target), GFP_KERNEL);
		if (!target)
			return NULL;
		target->guid = guid;
		target->settings = srpt_port_settings(guid);
		INIT_LIST_HEAD(&target->tpgs);
		spin_lock(&srpt_settings_lock);
		list_add(&target->node, &srpt_targets);
		spin_unlock(&srpt_settings_lock);
	}
	target->nr_names++;
	return target;
}

/* Returns true if that was its last directory. It is then unlisted, for the caller to free. */
bool srpt_put_target(struct srpt_target *target)
{
	guard(mutex)(&srpt_mutex);
	if (--target->nr_names)
		return false;
	spin_lock(&srpt_settings_lock);
	list_del(&target->node);
	spin_unlock(&srpt_settings_lock);
	return true;
}
