// SPDX-License-Identifier: GPL-2.0
/*
 * Multicast groups. The adapter finds one by following a chain from a hash
 * bucket. The driver keeps a copy of each entry, so leaving a group reads
 * nothing from the adapter and needs no memory.
 */

#include <linux/slab.h>

#include "mthca.h"

struct mthca_group {
	u32 index;
	u32 count;
	struct mthca_mgm_entry entry;
};

static struct xarray *groups_of(struct mthca_dev *dev)
{
	lockdep_assert_held(&dev->groups_mutex);
	return &dev->tables[MTHCA_MC].objects;
}

static int write_group(struct mthca_dev *dev, struct mthca_group *group)
{
	return mthca_cmd(dev, MTHCA_CMD(WRITE_MGM, .modifier = group->index,
					MTHCA_IN(group->entry)));
}

/* For a change that takes something out, and so must happen */
static void rewrite_group(struct mthca_dev *dev, struct mthca_group *group)
{
	mthca_cmd_reclaim(dev, MTHCA_CMD(WRITE_MGM, .modifier = group->index,
					 MTHCA_IN(group->entry)));
}

static u32 next_index(const struct mthca_group *group)
{
	return be32_get_bits(group->entry.next, MGM_NEXT);
}

static struct mthca_group *find_group(struct mthca_dev *dev, const union ib_gid *gid)
{
	struct mthca_group *group;
	unsigned long index;

	xa_for_each(groups_of(dev), index, group)
		if (!memcmp(group->entry.gid, gid, sizeof(*gid)))
			return group;
	return NULL;
}

static __be32 member_word(struct ib_qp *ibqp)
{
	return cpu_to_be32(MGM_MEMBER_VALID | to_mthca_qp(ibqp)->number);
}

/* Returns the group's count if it is not there. */
static u32 find_member(const struct mthca_group *group, __be32 member)
{
	u32 at = 0;

	while (at < group->count && group->entry.members[at] != member)
		at++;
	return at;
}

/*
 * The end of the entries that @context may use. A group needs no particular
 * one unless its bucket is free, so the kernel's share comes out of the others.
 */
static u32 entries_for(struct mthca_dev *dev, const struct mthca_context *context)
{
	u32 count = dev->tables[MTHCA_MC].count;

	return context ? count - mthca_kernel_share(count - mthca_multicast_buckets(dev)) : count;
}

static u32 members_for(struct mthca_dev *dev, const struct mthca_context *context)
{
	return dev->limits.group_size - (context ? mthca_kernel_share(dev->limits.group_size) : 0);
}

static int add_member(struct mthca_dev *dev, const struct mthca_context *context,
		      struct mthca_group *group, __be32 member)
{
	int err;

	if (find_member(group, member) < group->count)
		return 0;
	/* It could keep the entry after the kernel has left. */
	if (group->index >= entries_for(dev, context))
		return mthca_share_full(dev, MTHCA_MC, context);
	if (group->count >= members_for(dev, context))
		return -ENOMEM;

	group->entry.members[group->count++] = member;
	err = write_group(dev, group);
	if (err)
		group->entry.members[--group->count] = 0;
	return err;
}

/* The new entry is written before the one that leads to it. */
static int add_behind(struct mthca_dev *dev, struct mthca_group *head, struct mthca_group *group)
{
	int err;

	group->entry.next = head->entry.next;
	err = write_group(dev, group);
	if (err)
		return err;
	head->entry.next = cpu_to_be32(FIELD_PREP(MGM_NEXT, group->index));
	err = write_group(dev, head);
	if (err)
		head->entry.next = group->entry.next;
	return err;
}

static int add_group(struct mthca_dev *dev, const struct mthca_context *context,
		     const union ib_gid *gid, __be32 member)
{
	struct mthca_group *group __free(kfree) = kzalloc(sizeof(*group), GFP_KERNEL);
	struct mthca_cmd hash = { .op = MTHCA_OP_MGID_HASH, MTHCA_IN(*gid) };
	struct xa_limit room = XA_LIMIT(mthca_multicast_buckets(dev),
					entries_for(dev, context) - 1);
	struct mthca_group *head;
	u32 bucket;
	int err;

	err = group ? mthca_cmd(dev, &hash) : -ENOMEM;
	if (err)
		return err;
	bucket = hash.value & (mthca_multicast_buckets(dev) - 1);
	head = xa_load(groups_of(dev), bucket);
	err = xa_alloc(groups_of(dev), &group->index, group, head ? room : XA_LIMIT(bucket, bucket),
		       GFP_KERNEL);
	if (err)
		return err == -EBUSY ? mthca_share_full(dev, MTHCA_MC, context) : err;

	memcpy(group->entry.gid, gid, sizeof(*gid));
	group->entry.members[group->count++] = member;
	err = head ? add_behind(dev, head, group) : write_group(dev, group);
	if (err)
		xa_erase(groups_of(dev), group->index);
	else
		group = NULL;
	return err;
}

/* The adapter goes by the GID alone. */
int mthca_join_group(struct ib_qp *ibqp, union ib_gid *gid, u16 lid)
{
	const struct mthca_context *context = to_mthca_qp(ibqp)->context;
	struct mthca_dev *dev = to_mthca_dev(ibqp->device);
	struct mthca_group *group;

	guard(mutex)(&dev->groups_mutex);
	group = find_group(dev, gid);
	if (group)
		return add_member(dev, context, group, member_word(ibqp));
	return add_group(dev, context, gid, member_word(ibqp));
}

static void unlink_group(struct mthca_dev *dev, const struct mthca_group *group)
{
	struct mthca_group *before;
	unsigned long index;

	xa_for_each(groups_of(dev), index, before) {
		if (next_index(before) == group->index) {
			before->entry.next = group->entry.next;
			return rewrite_group(dev, before);
		}
	}
}

/* A chain must start in its bucket, so the second entry moves up. */
static void remove_group(struct mthca_dev *dev, struct mthca_group *group)
{
	u32 freed = group->index;

	if (group->index >= mthca_multicast_buckets(dev)) {
		unlink_group(dev, group);
	} else if (next_index(group)) {
		const struct mthca_group *second = xa_load(groups_of(dev), next_index(group));

		freed = second->index;
		group->count = second->count;
		group->entry = second->entry;
		rewrite_group(dev, group);
	} else {
		memset(&group->entry, 0, sizeof(group->entry));
		rewrite_group(dev, group);
	}
	kfree(xa_erase(groups_of(dev), freed));
}

int mthca_leave_group(struct ib_qp *ibqp, union ib_gid *gid, u16 lid)
{
	struct mthca_dev *dev = to_mthca_dev(ibqp->device);
	struct mthca_group *group;
	u32 at;

	guard(mutex)(&dev->groups_mutex);
	group = find_group(dev, gid);
	at = group ? find_member(group, member_word(ibqp)) : 0;
	if (!group || at == group->count)
		return -EINVAL;

	/* The members must have no gap. */
	group->entry.members[at] = group->entry.members[--group->count];
	group->entry.members[group->count] = 0;
	if (group->count)
		rewrite_group(dev, group);
	else
		remove_group(dev, group);
	return 0;
}
