// SPDX-License-Identifier: GPL-2.0
/* Anybody can open the node, and a port's groups are few, so each user gets a share. */

#include <linux/hashtable.h>
#include <linux/slab.h>

#include "quota.h"

struct ucma_user {
	struct hlist_node node;
	kuid_t uid;
	unsigned int ids;		/* it is freed with the last */
	unsigned int groups;
};

DEFINE_SPINLOCK(rdma_ucm_lock);
static DEFINE_HASHTABLE(rdma_ucm_users, 6);

static struct ucma_user *rdma_ucm_add_id(struct ucma_user *user)
{
	if (user->ids == UCMA_MAX_IDS)
		return ERR_PTR(-ENOSPC);
	user->ids++;
	return user;
}

struct ucma_user *rdma_ucm_charge_id(kuid_t uid)
{
	struct ucma_user *spare __free(kfree) = kzalloc(sizeof(*spare), GFP_KERNEL);
	struct ucma_user *user;

	guard(spinlock)(&rdma_ucm_lock);
	hash_for_each_possible(rdma_ucm_users, user, node, __kuid_val(uid))
		if (uid_eq(user->uid, uid))
			return rdma_ucm_add_id(user);
	if (!spare)
		return ERR_PTR(-ENOMEM);
	spare->uid = uid;
	hash_add(rdma_ucm_users, &spare->node, __kuid_val(uid));
	return rdma_ucm_add_id(no_free_ptr(spare));
}

struct ucma_user *rdma_ucm_charge_id_like(struct ucma_user *user)
{
	guard(spinlock)(&rdma_ucm_lock);
	return rdma_ucm_add_id(user);
}

void rdma_ucm_uncharge_id(struct ucma_user *user)
{
	guard(spinlock)(&rdma_ucm_lock);
	if (--user->ids)
		return;
	hash_del(&user->node);
	kfree(user);
}

bool rdma_ucm_charge_group(struct ucma_user *user)
{
	guard(spinlock)(&rdma_ucm_lock);
	if (user->groups == UCMA_MAX_GROUPS)
		return false;
	user->groups++;
	return true;
}

void rdma_ucm_uncharge_group(struct ucma_user *user)
{
	guard(spinlock)(&rdma_ucm_lock);
	user->groups--;
}
