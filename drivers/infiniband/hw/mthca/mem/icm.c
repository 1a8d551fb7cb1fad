// SPDX-License-Identifier: GPL-2.0
/* Mapping host memory into the adapter: MAP_FA, MAP_ICM_AUX and MAP_ICM */

#include <linux/slab.h>

#include "../fw/commands.h"
#include "../fw/hcr.h"
#include "../prm/init.h"
#include "../prm/types.h"
#include "icm.h"

/* From host pages to the adapter's */
#define FW_PAGES_SHIFT	(PAGE_SHIFT - MTHCA_PAGE_SHIFT)

struct mthca_icm_page {
	struct mthca_page mem;
	unsigned int users;
};

static struct mthca_map_entry *mthca_alloc_map_entries(const struct mthca_page *pages,
						       unsigned int count)
{
	struct mthca_map_entry *entries = kcalloc(count, sizeof(*entries), GFP_KERNEL);

	for (unsigned int i = 0; entries && i < count; i++)
		entries[i].bus_addr_log_pages = cpu_to_be64(pages[i].bus | FW_PAGES_SHIFT);
	return entries;
}

/* Allocates and maps the FA or the auxiliary area. One @unmap undoes every @map. */
static int mthca_map_area(struct mthca_hcr *hcr, struct mthca_pages *area, u64 fw_pages,
			  mthca_map_command *map, void (*unmap)(struct mthca_hcr *hcr))
{
	int err = mthca_alloc_pages(hcr->hca, area, fw_pages << MTHCA_PAGE_SHIFT);

	for (unsigned int done = 0; !err && done < area->count; done += MTHCA_MAP_ENTRIES) {
		unsigned int count = min_t(unsigned int, area->count - done, MTHCA_MAP_ENTRIES);
		struct mthca_map_entry *entries = mthca_alloc_map_entries(area->page + done, count);

		err = entries ? map(hcr, entries, count) : -ENOMEM;
		kfree(entries);
		if (err && done)
			unmap(hcr);
		if (err)
			mthca_free_pages(hcr->hca, area);
	}
	return err;
}

int mthca_map_fa(struct mthca_hcr *hcr, struct mthca_pages *fa, u64 fw_pages)
{
	return mthca_map_area(hcr, fa, fw_pages, mthca_MAP_FA, mthca_UNMAP_FA);
}

void mthca_unmap_fa(struct mthca_hcr *hcr, struct mthca_pages *fa)
{
	mthca_UNMAP_FA(hcr);
	mthca_free_pages(hcr->hca, fa);
}

/* Sets the size of the address space, and maps the auxiliary area that firmware needs for it. */
int mthca_icm_init(struct mthca_icm *icm, struct mthca_hcr *hcr, u64 size)
{
	u64 aux_pages;

	icm->hcr = hcr;
	mutex_init(&icm->mutex);
	xa_init(&icm->pages);

	return mthca_SET_ICM_SIZE(hcr, size, &aux_pages) ?:
	       mthca_map_area(hcr, &icm->aux, aux_pages, mthca_MAP_ICM_AUX, mthca_UNMAP_ICM_AUX);
}

void mthca_icm_exit(struct mthca_icm *icm)
{
	mthca_UNMAP_ICM_AUX(icm->hcr);
	mthca_free_pages(icm->hcr->hca, &icm->aux);
	WARN(!xa_empty(&icm->pages), "ICM is still in use\n");
}

static struct mthca_icm_page *mthca_icm_find(struct mthca_icm *icm, unsigned long pfn)
{
	return xa_load(&icm->pages, pfn);
}

static int mthca_icm_alloc_page(struct mthca_icm *icm, unsigned long pfn, struct mthca_page *mem)
{
	struct mthca_icm_page *page __free(kfree) = kmalloc(sizeof(*page), GFP_KERNEL);

	if (!page || !mthca_alloc_page(icm->hcr->hca, mem))
		return -ENOMEM;
	*page = (struct mthca_icm_page){ .mem = *mem, .users = 1 };
	if (xa_insert(&icm->pages, pfn, page, GFP_KERNEL)) {
		mthca_free_page(icm->hcr->hca, mem);
		return -ENOMEM;
	}
	page = NULL;
	return 0;
}

static void mthca_icm_free_pages(struct mthca_icm *icm, unsigned long pfn, unsigned long count)
{
	while (count--) {
		struct mthca_icm_page *page = xa_erase(&icm->pages, pfn + count);

		mthca_free_page(icm->hcr->hca, &page->mem);
		kfree(page);
	}
}

static int mthca_icm_map_pages(struct mthca_icm *icm, unsigned long pfn,
			       const struct mthca_page *pages, unsigned int count)
{
	struct mthca_map_entry *entries __free(kfree) = mthca_alloc_map_entries(pages, count);

	if (!entries)
		return -ENOMEM;
	for (unsigned int i = 0; i < count; i++)
		entries[i].icm_addr = cpu_to_be64((u64)(pfn + i) << PAGE_SHIFT);
	return mthca_MAP_ICM(icm->hcr, entries, count);
}

static int mthca_icm_add_range(struct mthca_icm *icm, unsigned long pfn, unsigned int count)
{
	struct mthca_page *mem __free(kfree) = kcalloc(count, sizeof(*mem), GFP_KERNEL);
	unsigned int added = 0;
	int err = -ENOMEM;

	while (mem && added < count && !mthca_icm_alloc_page(icm, pfn + added, &mem[added]))
		added++;
	if (added == count)
		err = mthca_icm_map_pages(icm, pfn, mem, count);
	if (err)
		mthca_icm_free_pages(icm, pfn, added);
	return err;
}

static void mthca_icm_put_range(struct mthca_icm *icm, unsigned long pfn, unsigned long end)
{
	lockdep_assert_held(&icm->mutex);
	for (; pfn < end; pfn++) {
		unsigned long unused = pfn;

		while (pfn < end && !--mthca_icm_find(icm, pfn)->users)
			pfn++;
		if (pfn == unused)
			continue;
		mthca_UNMAP_ICM(icm->hcr, (u64)unused << PAGE_SHIFT,
				(pfn - unused) << FW_PAGES_SHIFT);
		mthca_icm_free_pages(icm, unused, pfn - unused);
	}
}

static unsigned long mthca_icm_end_pfn(u64 addr, u64 len)
{
	return len ? DIV_ROUND_UP_ULL(addr + len, PAGE_SIZE) : addr >> PAGE_SHIFT;
}

/* Maps a range of ICM until mthca_icm_put(). Adjacent missing pages share a command. */
int mthca_icm_get(struct mthca_icm *icm, u64 addr, u64 len)
{
	unsigned long first = addr >> PAGE_SHIFT, end = mthca_icm_end_pfn(addr, len);

	guard(mutex)(&icm->mutex);
	for (unsigned long pfn = first, run; pfn < end; pfn += run) {
		struct mthca_icm_page *page = mthca_icm_find(icm, pfn);
		int err;

		run = 1;
		if (page) {
			page->users++;
			continue;
		}
		while (pfn + run < end && run < MTHCA_MAP_ENTRIES &&
		       !mthca_icm_find(icm, pfn + run))
			run++;
		err = mthca_icm_add_range(icm, pfn, run);
		if (err) {
			mthca_icm_put_range(icm, first, pfn);
			return err;
		}
	}
	return 0;
}

void mthca_icm_put(struct mthca_icm *icm, u64 addr, u64 len)
{
	guard(mutex)(&icm->mutex);
	mthca_icm_put_range(icm, addr >> PAGE_SHIFT, mthca_icm_end_pfn(addr, len));
}

/* Returns the CPU's address for @addr, which the caller must hold through mthca_icm_get(). */
void *mthca_icm_at(struct mthca_icm *icm, u64 addr)
{
	return mthca_icm_find(icm, addr >> PAGE_SHIFT)->mem.cpu + offset_in_page(addr);
}
