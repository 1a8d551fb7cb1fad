// SPDX-License-Identifier: GPL-2.0
/*
 * Multicast groups (MCGs). The adapter finds one by following a chain of MGM
 * entries from a hash bucket. The driver keeps a copy of each entry, so a
 * detach needs neither READ_MGM nor memory.
 */

#include <linux/slab.h>

#include "../dev.h"
#include "../fw/commands.h"
#include "../prm/mgm.h"
#include "multicast.h"
#include "qp.h"
#include "ucontext.h"

struct mthca_mcg {
	u32 index;
	u32 count;
	struct mthca_mgm_entry entry;
};

static struct xarray *mthca_mcgs(struct mthca_dev *dev)
{
	lockdep_assert_held(&dev->mcg_mutex);
	return &dev->tables[MTHCA_MC].objects;
}

static int mthca_mcg_write(struct mthca_dev *dev, struct mthca_mcg *group)
{
	return mthca_WRITE_MGM(&dev->hcr, group->index, &group->entry);
}

/* Removing a QP or a group must not fail, so this halts the adapter if it does. */
static void mthca_mcg_write_nofail(struct mthca_dev *dev, struct mthca_mcg *group)
{
	mthca_WRITE_MGM_nofail(&dev->hcr, group->index, &group->entry);
}

static u32 mthca_mcg_next(const struct mthca_mcg *group)
{
	return be32_get_bits(group->entry.next, MGM_NEXT);
}

static struct mthca_mcg *mthca_mcg_find(struct mthca_dev *dev, const union ib_gid *gid)
{
	struct mthca_mcg *group;
	unsigned long index;

	xa_for_each(mthca_mcgs(dev), index, group)
		if (!memcmp(group->entry.gid, gid, sizeof(*gid)))
			return group;
	return NULL;
}

static __be32 mthca_mcg_member(struct ib_qp *ibqp)
{
	return cpu_to_be32(MGM_MEMBER_VALID | to_mthca_qp(ibqp)->qpn);
}

/* Returns the member's position, or the group's count if it is not a member. */
static u32 mthca_mcg_find_member(const struct mthca_mcg *group, __be32 member)
{
	u32 at = 0;

	while (at < group->count && group->entry.members[at] != member)
		at++;
	return at;
}

/*
 * Returns the end of the MGM entries that @ucontext may use. A bucket serves
 * only the MGIDs that hash to it, so the kernel's share is taken from the
 * overflow entries.
 */
static u32 mthca_mcg_entry_limit(struct mthca_dev *dev, const struct mthca_ucontext *ucontext)
{
	u32 count = dev->tables[MTHCA_MC].count;

	return ucontext ? count - mthca_kernel_share(count - mthca_mgm_buckets(dev)) : count;
}

static u32 mthca_mcg_member_limit(struct mthca_dev *dev, const struct mthca_ucontext *ucontext)
{
	u32 count = dev->limits.qps_per_mcg;

	return ucontext ? count - mthca_kernel_share(count) : count;
}

static int mthca_mcg_add_member(struct mthca_dev *dev, const struct mthca_ucontext *ucontext,
				struct mthca_mcg *group, __be32 member)
{
	int err;

	if (mthca_mcg_find_member(group, member) < group->count)
		return 0;
	/* A process must not join an entry of the kernel's share, and so keep it in use. */
	if (group->index >= mthca_mcg_entry_limit(dev, ucontext))
		return mthca_table_full(&dev->tables[MTHCA_MC], ucontext);
	if (group->count >= mthca_mcg_member_limit(dev, ucontext))
		return -ENOMEM;

	group->entry.members[group->count++] = member;
	err = mthca_mcg_write(dev, group);
	if (err)
		group->entry.members[--group->count] = 0;
	return err;
}

/* The new entry is written before the link to it. */
static int mthca_mcg_link(struct mthca_dev *dev, struct mthca_mcg *head, struct mthca_mcg *group)
{
	int err;

	group->entry.next = head->entry.next;
	err = mthca_mcg_write(dev, group);
	if (err)
		return err;
	head->entry.next = cpu_to_be32(FIELD_PREP(MGM_NEXT, group->index));
	err = mthca_mcg_write(dev, head);
	if (err)
		head->entry.next = group->entry.next;
	return err;
}

static int mthca_mcg_add(struct mthca_dev *dev, const struct mthca_ucontext *ucontext,
			 const union ib_gid *gid, __be32 member)
{
	struct mthca_mcg *group __free(kfree) = kzalloc(sizeof(*group), GFP_KERNEL);
	struct xa_limit room = XA_LIMIT(mthca_mgm_buckets(dev),
					mthca_mcg_entry_limit(dev, ucontext) - 1);
	struct mthca_mcg *head;
	u32 hash, bucket;
	int err;

	err = group ? mthca_MGID_HASH(&dev->hcr, gid, &hash) : -ENOMEM;
	if (err)
		return err;
	bucket = hash & (mthca_mgm_buckets(dev) - 1);
	head = xa_load(mthca_mcgs(dev), bucket);
	err = xa_alloc(mthca_mcgs(dev), &group->index, group,
		       head ? room : XA_LIMIT(bucket, bucket), GFP_KERNEL);
	if (err)
		return err == -EBUSY ? mthca_table_full(&dev->tables[MTHCA_MC], ucontext) : err;

	memcpy(group->entry.gid, gid, sizeof(*gid));
	group->entry.members[group->count++] = member;
	err = head ? mthca_mcg_link(dev, head, group) : mthca_mcg_write(dev, group);
	if (err)
		xa_erase(mthca_mcgs(dev), group->index);
	else
		group = NULL;
	return err;
}

/* The adapter matches on the MGID only, so @lid is unused. */
int mthca_attach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid)
{
	const struct mthca_ucontext *ucontext = to_mthca_qp(ibqp)->ucontext;
	struct mthca_dev *dev = to_mthca_dev(ibqp->device);
	struct mthca_mcg *group;

	guard(mutex)(&dev->mcg_mutex);
	group = mthca_mcg_find(dev, gid);
	if (group)
		return mthca_mcg_add_member(dev, ucontext, group, mthca_mcg_member(ibqp));
	return mthca_mcg_add(dev, ucontext, gid, mthca_mcg_member(ibqp));
}

static void mthca_mcg_unlink(struct mthca_dev *dev, const struct mthca_mcg *group)
{
	struct mthca_mcg *before;
	unsigned long index;

	xa_for_each(mthca_mcgs(dev), index, before) {
		if (mthca_mcg_next(before) == group->index) {
			before->entry.next = group->entry.next;
			return mthca_mcg_write_nofail(dev, before);
		}
	}
}

/* A chain starts in its bucket, so removing its head moves the second entry there. */
static void mthca_mcg_remove(struct mthca_dev *dev, struct mthca_mcg *group)
{
	u32 freed = group->index;

	if (group->index >= mthca_mgm_buckets(dev)) {
		mthca_mcg_unlink(dev, group);
	} else if (mthca_mcg_next(group)) {
		const struct mthca_mcg *second = xa_load(mthca_mcgs(dev), mthca_mcg_next(group));

		freed = second->index;
		group->count = second->count;
		group->entry = second->entry;
		mthca_mcg_write_nofail(dev, group);
	} else {
		memset(&group->entry, 0, sizeof(group->entry));
		mthca_mcg_write_nofail(dev, group);
	}
	kfree(xa_erase(mthca_mcgs(dev), freed));
}

int mthca_detach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid)
{
	struct mthca_dev *dev = to_mthca_dev(ibqp->device);
	struct mthca_mcg *group;
	u32 at;

	guard(mutex)(&dev->mcg_mutex);
	group = mthca_mcg_find(dev, gid);
	at = group ? mthca_mcg_find_member(group, mthca_mcg_member(ibqp)) : 0;
	if (!group || at == group->count)
		return -EINVAL;

	/* The members must be contiguous, so the last fills the gap. */
	group->entry.members[at] = group->entry.members[--group->count];
	group->entry.members[group->count] = 0;
	if (group->count)
		mthca_mcg_write_nofail(dev, group);
	else
		mthca_mcg_remove(dev, group);
	return 0;
}
