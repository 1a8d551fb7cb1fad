// SPDX-License-Identifier: GPL-2.0
/* The multicast groups that a program's QP is in, so that it can be taken out of them */

#include <linux/slab.h>

#include "uverbs.h"

#define MULTICAST_GID_PREFIX	0xff
#define FIRST_MULTICAST_LID	0xc000
#define LAST_MULTICAST_LID	0xfffe

struct membership {
	struct list_head node;
	union ib_gid gid;
	u16 lid;
};

static struct membership *find_group(struct uverbs_object *qp, const u8 *gid, u16 lid)
{
	struct membership *group;

	list_for_each_entry(group, &qp->groups, node)
		if (group->lid == lid && !memcmp(group->gid.raw, gid, sizeof(group->gid)))
			return group;
	return NULL;
}

int uverbs_attach_mcast(struct uverbs_call *call)
{
	const struct ib_uverbs_attach_mcast *request = UVERBS_REQUEST(call);
	struct uverbs_object *qp = uverbs_find(call->file, UVERBS_QP, request->qp_handle);
	struct membership *group __free(kfree) = NULL;
	int err;

	if (!qp || qp->qp->qp_type != IB_QPT_UD || request->gid[0] != MULTICAST_GID_PREFIX ||
	    request->mlid < FIRST_MULTICAST_LID || request->mlid > LAST_MULTICAST_LID)
		return -EINVAL;
	if (find_group(qp, request->gid, request->mlid))
		return 0;

	group = kmalloc(sizeof(*group), GFP_KERNEL_ACCOUNT);
	if (!group)
		return -ENOMEM;
	memcpy(group->gid.raw, request->gid, sizeof(group->gid));
	group->lid = request->mlid;
	err = call->device->ops.attach_mcast(qp->qp, &group->gid, group->lid);
	if (!err)
		list_add_tail(&no_free_ptr(group)->node, &qp->groups);
	return err;
}

static void leave(struct ib_qp *qp, struct membership *group)
{
	qp->device->ops.detach_mcast(qp, &group->gid, group->lid);
	list_del(&group->node);
	kfree(group);
}

int uverbs_detach_mcast(struct uverbs_call *call)
{
	const struct ib_uverbs_detach_mcast *request = UVERBS_REQUEST(call);
	struct uverbs_object *qp = uverbs_find(call->file, UVERBS_QP, request->qp_handle);
	struct membership *group = qp ? find_group(qp, request->gid, request->mlid) : NULL;

	if (!group)
		return -EINVAL;
	leave(qp->qp, group);
	return 0;
}

void uverbs_leave_groups(struct uverbs_object *object)
{
	struct membership *group, *next;

	list_for_each_entry_safe(group, next, &object->groups, node)
		leave(object->qp, group);
}
