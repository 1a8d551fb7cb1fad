// SPDX-License-Identifier: GPL-2.0
/* Mapping host memory into the adapter: MAP_FA, MAP_ICM_AUX and MAP_ICM */

#include <linux/slab.h>

#include "../fw/commands.h"
#include "../fw/hcr.h"
#include "../prm/init.h"
#include "../prm/types.h"
#include "icm.h"

/* One without users is kept only if firmware has refused to unmap it. */
struct mthca_chunk {
	struct mthca_area area;
	unsigned int users;
};

static_assert(MTHCA_CHUNK_SIZE / MTHCA_PAGE_SIZE <= MTHCA_MAP_ENTRIES);

/* Issues one command for at most MTHCA_MAP_ENTRIES blocks. Only MAP_ICM has an @icm_addr. */
static int mthca_map_blocks(struct mthca_hcr *hcr, mthca_map_command *map,
			    const struct mthca_block *block, unsigned int count, u64 icm_addr)
{
	struct mthca_map_entry *entries __free(kfree) =
		kcalloc(count, sizeof(*entries), GFP_KERNEL);

	if (!entries)
		return -ENOMEM;
	for (unsigned int i = 0; i < count; i++) {
		u32 log_pages = ilog2(block[i].size) - MTHCA_PAGE_SHIFT;

		entries[i].bus_addr_log_pages = cpu_to_be64(block[i].bus | log_pages);
		if (map == mthca_MAP_ICM)
			entries[i].icm_addr = cpu_to_be64(icm_addr);
		icm_addr += block[i].size;
	}
	return map(hcr, entries, count);
}

/* Allocates and maps the FA or the auxiliary area. One @unmap undoes every @map. */
static int mthca_map_area(struct mthca_hcr *hcr, struct mthca_area *area, u64 fw_pages,
			  mthca_map_command *map, void (*unmap)(struct mthca_hcr *hcr))
{
	int err = mthca_alloc_area(hcr->hca, area, fw_pages << MTHCA_PAGE_SHIFT);

	for (unsigned int done = 0; !err && done < area->count; done += MTHCA_MAP_ENTRIES) {
		unsigned int count = min_t(unsigned int, area->count - done, MTHCA_MAP_ENTRIES);

		err = mthca_map_blocks(hcr, map, area->block + done, count, 0);
		if (err && done)
			unmap(hcr);
		if (err)
			mthca_free_area(hcr->hca, area);
	}
	return err;
}

static struct mthca_chunk *mthca_find_chunk(struct mthca_icm *icm, u64 addr)
{
	return xa_load(&icm->chunks, addr >> PAGE_SHIFT);
}

static struct mthca_chunk *mthca_alloc_chunk(struct mthca_icm *icm, u64 addr, u32 size)
{
	struct mthca_chunk *chunk __free(kfree) = kzalloc(sizeof(*chunk), GFP_KERNEL);

	if (!chunk || mthca_alloc_area(icm->hcr->hca, &chunk->area, size))
		return NULL;
	if (xa_insert(&icm->chunks, addr >> PAGE_SHIFT, chunk, GFP_KERNEL)) {
		mthca_free_area(icm->hcr->hca, &chunk->area);
		return NULL;
	}
	return_ptr(chunk);
}

static void mthca_free_chunk(struct mthca_icm *icm, u64 addr)
{
	struct mthca_chunk *chunk = xa_erase(&icm->chunks, addr >> PAGE_SHIFT);

	mthca_free_area(icm->hcr->hca, &chunk->area);
	kfree(chunk);
}

static int mthca_get_chunk(struct mthca_icm *icm, u64 addr, u32 size)
{
	struct mthca_chunk *old = mthca_find_chunk(icm, addr);
	struct mthca_chunk *chunk = old ?: mthca_alloc_chunk(icm, addr, size);
	int err;

	if (!chunk)
		return -ENOMEM;
	if (chunk->users++)
		return 0;

	if (old)
		mthca_zero_area(&chunk->area);
	err = mthca_map_blocks(icm->hcr, mthca_MAP_ICM, chunk->area.block, chunk->area.count, addr);
	if (!err)
		return 0;
	chunk->users = 0;
	if (!old)
		mthca_free_chunk(icm, addr);
	return err;
}

/* The adapter may still write a chunk that it will not unmap, so that waits for UNMAP_FA. */
static void mthca_put_chunks(struct mthca_icm *icm, u32 size, u64 addr, u64 end)
{
	lockdep_assert_held(&icm->mutex);
	for (; addr < end; addr += size)
		if (!--mthca_find_chunk(icm, addr)->users &&
		    !mthca_UNMAP_ICM(icm->hcr, addr, size >> MTHCA_PAGE_SHIFT))
			mthca_free_chunk(icm, addr);
}

/* Maps the chunks that a range of ICM touches, until mthca_icm_put(). */
int mthca_icm_get(struct mthca_icm *icm, u32 chunk_size, u64 addr, u64 len)
{
	u64 first = round_down(addr, chunk_size);

	guard(mutex)(&icm->mutex);
	for (u64 at = first; len && at < addr + len; at += chunk_size) {
		int err = mthca_get_chunk(icm, at, chunk_size);

		if (err) {
			mthca_put_chunks(icm, chunk_size, first, at);
			return err;
		}
	}
	return 0;
}

void mthca_icm_put(struct mthca_icm *icm, u32 chunk_size, u64 addr, u64 len)
{
	guard(mutex)(&icm->mutex);
	if (len)
		mthca_put_chunks(icm, chunk_size, round_down(addr, chunk_size), addr + len);
}

/* Returns the CPU's address for @addr, which the caller must hold through mthca_icm_get(). */
void *mthca_icm_at(struct mthca_icm *icm, u32 chunk_size, u64 addr)
{
	u64 first = round_down(addr, chunk_size);

	return mthca_area_at(&mthca_find_chunk(icm, first)->area, addr - first);
}

int mthca_map_fa(struct mthca_icm *icm, struct mthca_hcr *hcr, u64 fw_pages)
{
	icm->hcr = hcr;
	mutex_init(&icm->mutex);
	xa_init(&icm->chunks);
	return mthca_map_area(hcr, &icm->fa, fw_pages, mthca_MAP_FA, mthca_UNMAP_FA);
}

/* This stops the firmware. */
void mthca_unmap_fa(struct mthca_icm *icm)
{
	struct mthca_chunk *chunk;
	unsigned long page;

	mthca_UNMAP_FA(icm->hcr);
	mthca_free_area(icm->hcr->hca, &icm->fa);
	xa_for_each(&icm->chunks, page, chunk) {
		WARN_ONCE(chunk->users, "ICM is still in use\n");
		mthca_free_chunk(icm, (u64)page << PAGE_SHIFT);
	}
}

/* Sets the size of the address space, and maps the auxiliary area that firmware needs for it. */
int mthca_map_aux(struct mthca_icm *icm, u64 icm_size)
{
	u64 pages;

	return mthca_SET_ICM_SIZE(icm->hcr, icm_size, &pages) ?:
	       mthca_map_area(icm->hcr, &icm->aux, pages, mthca_MAP_ICM_AUX, mthca_UNMAP_ICM_AUX);
}

void mthca_unmap_aux(struct mthca_icm *icm)
{
	mthca_UNMAP_ICM_AUX(icm->hcr);
	mthca_free_area(icm->hcr->hca, &icm->aux);
}
