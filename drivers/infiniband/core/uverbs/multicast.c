// SPDX-License-Identifier: GPL-2.0
/* The multicast groups that a program's QP is in, so that it can be taken out of them */

#include <linux/slab.h>

#include "multicast.h"

#define MULTICAST_GID_PREFIX	0xff
#define FIRST_MULTICAST_LID	0xc000
#define LAST_MULTICAST_LID	0xfffe

struct membership {
	struct list_head node;
	union ib_gid gid;
	u16 lid;
};

static struct membership *find_group(struct list_head *groups, const u8 *gid, u16 lid)
{
	struct membership *group;

	list_for_each_entry(group, groups, node)
		if (group->lid == lid && !memcmp(group->gid.raw, gid, sizeof(group->gid)))
			return group;
	return NULL;
}

/* Attaching to a group twice is not an error. */
int ib_uverbs_mcast_attach(struct ib_qp *qp, struct list_head *groups, const u8 *gid, u16 lid)
{
	struct membership *group __free(kfree) = NULL;
	int err;

	if (qp->qp_type != IB_QPT_UD || gid[0] != MULTICAST_GID_PREFIX ||
	    lid < FIRST_MULTICAST_LID || lid > LAST_MULTICAST_LID)
		return -EINVAL;
	if (find_group(groups, gid, lid))
		return 0;

	group = kmalloc(sizeof(*group), GFP_KERNEL_ACCOUNT);
	if (!group)
		return -ENOMEM;
	memcpy(group->gid.raw, gid, sizeof(group->gid));
	group->lid = lid;
	err = qp->device->ops.attach_mcast(qp, &group->gid, group->lid);
	if (!err)
		list_add_tail(&no_free_ptr(group)->node, groups);
	return err;
}

static void leave(struct ib_qp *qp, struct membership *group)
{
	qp->device->ops.detach_mcast(qp, &group->gid, group->lid);
	list_del(&group->node);
	kfree(group);
}

int ib_uverbs_mcast_detach(struct ib_qp *qp, struct list_head *groups, const u8 *gid, u16 lid)
{
	struct membership *group = find_group(groups, gid, lid);

	if (!group)
		return -EINVAL;
	leave(qp, group);
	return 0;
}

void ib_uverbs_mcast_detach_all(struct ib_qp *qp, struct list_head *groups)
{
	struct membership *group, *next;

	list_for_each_entry_safe(group, next, groups, node)
		leave(qp, group);
}
