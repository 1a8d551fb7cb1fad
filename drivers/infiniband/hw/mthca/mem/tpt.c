// SPDX-License-Identifier: GPL-2.0
/* Allocating MPT entries and MTT segments */

#include <linux/genalloc.h>
#include <linux/slab.h>

#include "../fw/commands.h"
#include "../fw/hcr.h"
#include "../hca.h"
#include "../prm/regs.h"
#include "../prm/tpt.h"
#include "icm.h"
#include "table.h"
#include "tpt.h"

u32 mthca_mpt_flags(int access)
{
	return MPT_SOFTWARE_OWNED | MPT_MEMORY_CYCLES | MPT_REGION | MPT_LOCAL_READ |
	       (access & IB_ACCESS_LOCAL_WRITE ? MPT_LOCAL_WRITE : 0) |
	       (access & IB_ACCESS_REMOTE_READ ? MPT_REMOTE_READ : 0) |
	       (access & IB_ACCESS_REMOTE_WRITE ? MPT_REMOTE_WRITE : 0) |
	       (access & IB_ACCESS_REMOTE_ATOMIC ? MPT_REMOTE_ATOMIC : 0);
}

/* The tag changes with each region, so that a stale key does not match the next at its index. */
static u32 mthca_mpt_key(struct mthca_tpt *tpt, u32 index)
{
	u32 key = index | FIELD_PREP(MPT_KEY_TAG, (u8)atomic_inc_return(&tpt->key_tag));

	/* Sinai's memory key optimization needs bit 23 to repeat bit 3. */
	return tpt->sinai_keys && (index & BIT(3)) ? key | BIT(23) : key;
}

/* @user_mr is what a lookup of the index finds. It is NULL for a region of the kernel. */
int mthca_alloc_mpt(struct mthca_tpt *tpt, struct mthca_mpt_entry *entry, void *user_mr, u32 *key)
{
	u32 index;
	int err;

	err = mthca_table_add(tpt->mpt, user_mr, user_mr, &index);
	if (err)
		return err;

	entry->key = cpu_to_be32(mthca_mpt_key(tpt, index));
	err = mthca_SW2HW_MPT(tpt->hcr, index, entry);
	if (err)
		mthca_table_remove(tpt->mpt, index);
	*key = rol32(be32_to_cpu(entry->key), tpt->key_rotation);
	return err;
}

u32 mthca_mpt_index(const struct mthca_tpt *tpt, u32 key)
{
	return ror32(key, tpt->key_rotation) & (tpt->mpt->count - 1);
}

void mthca_free_mpt(struct mthca_tpt *tpt, u32 key)
{
	u32 index = mthca_mpt_index(tpt, key);

	mthca_HW2SW_MPT(tpt->hcr, index);
	mthca_table_remove(tpt->mpt, index);
}

/* A mem-free adapter reads the MTT from ICM, which is host memory. */
int mthca_write_mtt_in_icm(struct mthca_tpt *tpt, u64 addr, size_t pages, mthca_next_page *next,
			   void *cursor)
{
	for (; pages--; addr += sizeof(__be64)) {
		__be64 *entry = mthca_icm_at(tpt->mtt->icm, tpt->mtt->chunk_size, addr);

		*entry = cpu_to_be64(next(cursor) | MTT_PRESENT);
	}
	return 0;
}

int mthca_write_mtt_by_command(struct mthca_tpt *tpt, u64 addr, size_t pages, mthca_next_page *next,
			       void *cursor)
{
	struct mthca_write_mtt *box __free(kfree) = kzalloc(MTHCA_MAILBOX_SIZE, GFP_KERNEL);
	int err = box ? 0 : -ENOMEM;

	for (size_t done = 0; !err && done < pages; done += WRITE_MTT_HEADER) {
		u32 count = min_t(size_t, pages - done, WRITE_MTT_HEADER);

		box->first = cpu_to_be64(addr + (u64)done * sizeof(__be64));
		for (u32 i = 0; i < count; i++)
			box->entries[i] = cpu_to_be64(next(cursor) | MTT_PRESENT);
		/* WRITE_MTT takes pairs. Segments have an even length, so the pad stays inside. */
		if (count % 2)
			box->entries[count++] = 0;
		err = mthca_WRITE_MTT(tpt->hcr, box, count);
	}
	return err;
}

static u32 mthca_mtt_segments(const struct mthca_tpt *tpt, size_t pages)
{
	return DIV_ROUND_UP(pages, tpt->segment_pages);
}

/* The kernel's share is contiguous, since a ring needs consecutive segments. */
static unsigned long mthca_mtt_first_fit(unsigned long *map, unsigned long size,
					 unsigned long start, unsigned int count, void *data,
					 struct gen_pool *pool, unsigned long start_addr)
{
	const bool *user = data;

	start = max_t(unsigned long, start, mthca_first_allowed(*user, 0, size));
	return gen_pool_first_fit(map, size, start, count, NULL, pool, start_addr);
}

/* Allocates MTT segments from @first on, and fills them with the pages that @next yields. */
int mthca_alloc_mtt(struct mthca_tpt *tpt, bool user, size_t pages, mthca_next_page *next,
		    void *cursor, unsigned long *first)
{
	u32 count = mthca_mtt_segments(tpt, pages);
	int err;

	*first = gen_pool_alloc_algo(tpt->free_segments, count, mthca_mtt_first_fit, &user);
	if (!*first)
		return mthca_table_full(tpt->mtt, user);

	err = mthca_table_get(tpt->mtt, *first, count);
	if (err) {
		gen_pool_free(tpt->free_segments, *first, count);
		return err;
	}
	err = tpt->write_mtt(tpt, mthca_table_addr(tpt->mtt, *first), pages, next, cursor);
	if (err)
		mthca_free_mtt(tpt, pages, *first);
	return err;
}

void mthca_free_mtt(struct mthca_tpt *tpt, size_t pages, unsigned long first)
{
	mthca_table_put(tpt->mtt, first, mthca_mtt_segments(tpt, pages));
	gen_pool_free(tpt->free_segments, first, mthca_mtt_segments(tpt, pages));
}

int mthca_tpt_init(struct mthca_tpt *tpt)
{
	int node = dev_to_node(&tpt->hcr->hca->pdev->dev);
	const struct mthca_table *mtt = tpt->mtt;
	int err;

	tpt->free_segments = gen_pool_create(0, node);
	if (!tpt->free_segments)
		return -ENOMEM;

	/* Segment 0 is always reserved, so it can stand for a failed allocation. */
	err = gen_pool_add(tpt->free_segments, mtt->reserved, mtt->count - mtt->reserved, node);
	if (err)
		gen_pool_destroy(tpt->free_segments);
	return err;
}

void mthca_tpt_exit(struct mthca_tpt *tpt)
{
	gen_pool_destroy(tpt->free_segments);
}
