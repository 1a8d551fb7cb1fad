// SPDX-License-Identifier: GPL-2.0
/* A QP's multicast groups are recorded, so that it can be detached when its file is closed. */

#include <linux/slab.h>

#include "multicast.h"

struct mcast_group {
	struct list_head node;
	union ib_gid gid;
	u16 lid;
};

static struct mcast_group *ib_uverbs_mcast_find(struct list_head *groups, const u8 *gid, u16 lid)
{
	struct mcast_group *group;

	list_for_each_entry(group, groups, node)
		if (group->lid == lid && !memcmp(group->gid.raw, gid, sizeof(group->gid)))
			return group;
	return NULL;
}

/* Attaching to a group twice is not an error. */
int ib_uverbs_mcast_attach(struct ib_qp *qp, struct list_head *groups, const u8 *gid, u16 lid)
{
	struct mcast_group *group __free(kfree) = NULL;
	int err;

	if (ib_uverbs_mcast_find(groups, gid, lid))
		return 0;

	group = kmalloc(sizeof(*group), GFP_KERNEL_ACCOUNT);
	if (!group)
		return -ENOMEM;
	memcpy(group->gid.raw, gid, sizeof(group->gid));
	group->lid = lid;
	err = ib_attach_mcast(qp, &group->gid, group->lid);
	if (!err)
		list_add_tail(&no_free_ptr(group)->node, groups);
	return err;
}

static void ib_uverbs_mcast_remove(struct ib_qp *qp, struct mcast_group *group)
{
	ib_detach_mcast(qp, &group->gid, group->lid);
	list_del(&group->node);
	kfree(group);
}

int ib_uverbs_mcast_detach(struct ib_qp *qp, struct list_head *groups, const u8 *gid, u16 lid)
{
	struct mcast_group *group = ib_uverbs_mcast_find(groups, gid, lid);

	if (!group)
		return -EINVAL;
	ib_uverbs_mcast_remove(qp, group);
	return 0;
}

void ib_uverbs_mcast_detach_all(struct ib_qp *qp, struct list_head *groups)
{
	struct mcast_group *group, *next;

	list_for_each_entry_safe(group, next, groups, node)
		ib_uverbs_mcast_remove(qp, group);
}
