// SPDX-License-Identifier: GPL-2.0
/* Protection domains, and memory regions: untranslated ones, and those of rings */

#include <linux/genalloc.h>
#include <linux/slab.h>

#include "mthca.h"

static int alloc_pd_number(struct mthca_dev *dev, const struct mthca_context *context, u32 *number)
{
	u32 first = mthca_first_for(context, dev->limits.reserved_pds, MTHCA_NUM_PDS);
	int id = ida_alloc_range(&dev->pds, first, MTHCA_NUM_PDS - 1, GFP_KERNEL);

	if (id == -ENOSPC && context)
		mthca_warn_limited(dev,
				   "processes have used up their share of its %d protection domains\n",
				   MTHCA_NUM_PDS);
	else if (id == -ENOSPC)
		mthca_warn_limited(dev, "all %d protection domains are in use\n", MTHCA_NUM_PDS);
	if (id < 0)
		return -ENOMEM;
	*number = id;
	return 0;
}

int mthca_alloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	struct mthca_dev *dev = to_mthca_dev(ibpd->device);
	struct mthca_pd *pd = to_mthca_pd(ibpd);
	int err;

	pd->context = mthca_caller(udata);
	err = alloc_pd_number(dev, pd->context, &pd->number);
	if (err || !udata)
		return err;
	err = ib_copy_to_udata(udata, &pd->number, sizeof(pd->number));
	if (err)
		ida_free(&dev->pds, pd->number);
	return err;
}

int mthca_dealloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	struct mthca_pd *pd = to_mthca_pd(ibpd);

	if (!pd->context || pd->number != READ_ONCE(pd->context->cq_pd))
		ida_free(&to_mthca_dev(ibpd->device)->pds, pd->number);
	return 0;
}

u32 mthca_region_flags(int access)
{
	return MPT_SOFTWARE_OWNED | MPT_MEMORY_CYCLES | MPT_REGION | MPT_LOCAL_READ |
	       (access & IB_ACCESS_LOCAL_WRITE ? MPT_LOCAL_WRITE : 0) |
	       (access & IB_ACCESS_REMOTE_READ ? MPT_REMOTE_READ : 0) |
	       (access & IB_ACCESS_REMOTE_WRITE ? MPT_REMOTE_WRITE : 0) |
	       (access & IB_ACCESS_REMOTE_ATOMIC ? MPT_REMOTE_ATOMIC : 0);
}

/* The tag keeps an old key from opening the next region at its index. */
static u32 stored_key(struct mthca_dev *dev, u32 index)
{
	u32 key = index | FIELD_PREP(MPT_KEY_TAG, (u8)atomic_inc_return(&dev->key_tag));

	/* Sinai's faster look-up needs bit 23 to repeat bit 3. */
	return dev->sinai_keys && (index & BIT(3)) ? key | BIT(23) : key;
}

/* Only a region of a process has an @mr, by which it can be found. */
int mthca_add_region(struct mthca_dev *dev, struct mthca_mpt_entry *entry, struct mthca_mr *mr,
		     u32 *key)
{
	u32 index;
	int err;

	err = mthca_table_add(dev, MTHCA_MPT, mr ? mr->pd->context : NULL, mr, &index);
	if (err)
		return err;

	entry->key = cpu_to_be32(stored_key(dev, index));
	err = mthca_cmd(dev, MTHCA_CMD(SW2HW_MPT, .modifier = index, MTHCA_IN(*entry)));
	if (err)
		mthca_table_remove(dev, MTHCA_MPT, index);
	*key = rol32(be32_to_cpu(entry->key), dev->gen->key_rotation);
	return err;
}

u32 mthca_region_index(struct mthca_dev *dev, u32 key)
{
	return ror32(key, dev->gen->key_rotation) & (dev->tables[MTHCA_MPT].count - 1);
}

void mthca_remove_region(struct mthca_dev *dev, u32 key)
{
	u32 index = mthca_region_index(dev, key);

	mthca_cmd_reclaim(dev, MTHCA_CMD(HW2SW_MPT, .modifier = index,
					 .op_modifier = HW2SW_MPT_NO_OUTPUT));
	mthca_table_remove(dev, MTHCA_MPT, index);
}

struct ib_mr *mthca_get_dma_mr(struct ib_pd *ibpd, int access)
{
	struct mthca_mr *mr __free(kfree) = kzalloc(sizeof(*mr), GFP_KERNEL);
	struct mthca_mpt_entry entry = {
		.flags = cpu_to_be32(mthca_region_flags(access) | MPT_PHYSICAL),
		.pd = cpu_to_be32(to_mthca_pd(ibpd)->number),
		.length = cpu_to_be64(U64_MAX),
	};
	int err;

	if (!mr)
		return ERR_PTR(-ENOMEM);
	err = mthca_add_region(to_mthca_dev(ibpd->device), &entry, NULL, &mr->ib.lkey);
	if (err)
		return ERR_PTR(err);
	mr->ib.rkey = mr->ib.lkey;
	return &no_free_ptr(mr)->ib;
}

static u32 segments_for(struct mthca_dev *dev, size_t pages)
{
	return DIV_ROUND_UP(pages, dev->limits.segment_pages);
}

/* The kernel's share is one stretch, since a ring needs its segments in a row. */
static unsigned long first_fit_for(unsigned long *map, unsigned long size, unsigned long start,
				   unsigned int count, void *context, struct gen_pool *pool,
				   unsigned long start_addr)
{
	start = max_t(unsigned long, start, mthca_first_for(context, 0, size));
	return gen_pool_first_fit(map, size, start, count, NULL, pool, start_addr);
}

/* Takes translation segments, and fills them with the pages that @next yields. */
int mthca_alloc_segments(struct mthca_dev *dev, struct mthca_context *context, size_t pages,
			 mthca_next_page *next, void *cursor, unsigned long *first)
{
	u32 count = segments_for(dev, pages);
	int err;

	*first = gen_pool_alloc_algo(dev->mtt_segments, count, first_fit_for, context);
	if (!*first)
		return mthca_share_full(dev, MTHCA_MTT, context);

	err = mthca_table_get(dev, MTHCA_MTT, *first, count);
	if (err) {
		gen_pool_free(dev->mtt_segments, *first, count);
		return err;
	}
	err = dev->gen->translate(dev, mthca_table_addr(dev, MTHCA_MTT, *first), pages, next,
				  cursor);
	if (err)
		mthca_free_segments(dev, pages, *first);
	return err;
}

void mthca_free_segments(struct mthca_dev *dev, size_t pages, unsigned long first)
{
	mthca_table_put(dev, MTHCA_MTT, first, segments_for(dev, pages));
	gen_pool_free(dev->mtt_segments, first, segments_for(dev, pages));
}

static dma_addr_t next_ring_page(void *cursor)
{
	const struct mthca_page **page = cursor;

	return (*page)++->bus;
}

/* The ring is zeroed, and made of single pages, so that a fragmented host can supply it. */
int mthca_alloc_ring(struct mthca_dev *dev, struct mthca_ring *ring, size_t size, u32 pd,
		     int access)
{
	struct mthca_mpt_entry entry = {
		.flags = cpu_to_be32(mthca_region_flags(access)),
		.log_pages = cpu_to_be32(PAGE_SHIFT - MTHCA_PAGE_SHIFT),
		.pd = cpu_to_be32(pd),
		.length = cpu_to_be64(size),
	};
	const struct mthca_page *page;
	int err;

	err = mthca_alloc_pages(dev, &ring->pages, size);
	if (err)
		return err;
	page = ring->pages.page;
	err = mthca_alloc_segments(dev, NULL, ring->pages.count, next_ring_page, &page,
				   &ring->first_segment);
	if (err)
		goto free_pages;

	entry.mtt_addr = cpu_to_be64(mthca_table_addr(dev, MTHCA_MTT, ring->first_segment));
	err = mthca_add_region(dev, &entry, NULL, &ring->lkey);
	if (err)
		goto free_segments;
	return 0;

free_segments:
	mthca_free_segments(dev, ring->pages.count, ring->first_segment);
free_pages:
	mthca_free_pages(dev, &ring->pages);
	return err;
}

void mthca_free_ring(struct mthca_dev *dev, struct mthca_ring *ring)
{
	if (!ring->pages.page)
		return;
	mthca_remove_region(dev, ring->lkey);
	mthca_free_segments(dev, ring->pages.count, ring->first_segment);
	mthca_free_pages(dev, &ring->pages);
}

int mthca_init_regions(struct mthca_dev *dev)
{
	const struct mthca_table *mtt = &dev->tables[MTHCA_MTT];
	int err;

	ida_init(&dev->pds);
	dev->mtt_segments = gen_pool_create(0, dev_to_node(&dev->pdev->dev));
	if (!dev->mtt_segments)
		return -ENOMEM;

	/* Segment 0 is always reserved, so it can stand for a failed allocation. */
	err = gen_pool_add(dev->mtt_segments, mtt->reserved, mtt->count - mtt->reserved,
			   dev_to_node(&dev->pdev->dev)) ?:
	      alloc_pd_number(dev, NULL, &dev->own_pd);
	if (err)
		gen_pool_destroy(dev->mtt_segments);
	return err;
}

void mthca_exit_regions(struct mthca_dev *dev)
{
	ida_destroy(&dev->pds);
	gen_pool_destroy(dev->mtt_segments);
}
