// SPDX-License-Identifier: GPL-2.0
/*
 * Host memory on loan to the adapter. Its context memory (ICM) is a large,
 * sparse address space; a page of it is backed while anything uses it.
 */

#include <linux/slab.h>

#include "mthca.h"

#define FW_PAGES_SHIFT	(PAGE_SHIFT - MTHCA_PAGE_SHIFT)

struct mthca_icm_page {
	struct mthca_page mem;
	unsigned int users;
};

/* Firmware misbehaves unless its pages start zeroed, as these do. */
static bool alloc_page_for(struct mthca_dev *dev, struct mthca_page *page)
{
	page->cpu = dma_alloc_coherent(&dev->pdev->dev, PAGE_SIZE, &page->bus, GFP_KERNEL);
	return page->cpu;
}

static void free_page_of(struct mthca_dev *dev, struct mthca_page *page)
{
	dma_free_coherent(&dev->pdev->dev, PAGE_SIZE, page->cpu, page->bus);
}

int mthca_alloc_pages(struct mthca_dev *dev, struct mthca_pages *pages, size_t size)
{
	unsigned int wanted = DIV_ROUND_UP(size, PAGE_SIZE);

	pages->page = kvcalloc(wanted, sizeof(*pages->page), GFP_KERNEL);
	if (!pages->page)
		return -ENOMEM;

	for (pages->count = 0; pages->count < wanted; pages->count++) {
		if (!alloc_page_for(dev, &pages->page[pages->count])) {
			mthca_free_pages(dev, pages);
			return -ENOMEM;
		}
	}
	return 0;
}

void mthca_free_pages(struct mthca_dev *dev, struct mthca_pages *pages)
{
	while (pages->count)
		free_page_of(dev, &pages->page[--pages->count]);
	kvfree(pages->page);
}

/* Maps up to a mailbox of pages; @pfn matters to MAP_ICM only. */
static int map_pages(struct mthca_dev *dev, enum mthca_opcode op, unsigned long pfn,
		     const struct mthca_page *pages, unsigned int count)
{
	struct mthca_map_entry *entries __free(kfree) =
		kcalloc(count, sizeof(*entries), GFP_KERNEL);
	struct mthca_cmd cmd = {
		.op = op,
		.modifier = count,
		.in = entries,
		.in_len = count * sizeof(*entries),
	};

	if (!entries)
		return -ENOMEM;
	for (unsigned int i = 0; i < count; i++) {
		if (op == MTHCA_OP_MAP_ICM)
			entries[i].icm_addr = cpu_to_be64((u64)(pfn + i) << PAGE_SHIFT);
		entries[i].bus_addr_log_pages = cpu_to_be64(pages[i].bus | FW_PAGES_SHIFT);
	}
	return mthca_cmd(dev, &cmd);
}

/* Gives firmware one of the areas that it uses as it pleases. */
int mthca_lend_area(struct mthca_dev *dev, struct mthca_pages *area, u64 fw_pages,
		    enum mthca_opcode map, enum mthca_opcode unmap)
{
	int err = mthca_alloc_pages(dev, area, fw_pages << MTHCA_PAGE_SHIFT);

	for (unsigned int done = 0; !err && done < area->count; done += MTHCA_MAP_ENTRIES) {
		err = map_pages(dev, map, 0, area->page + done,
				min_t(unsigned int, area->count - done, MTHCA_MAP_ENTRIES));
		if (err && done)
			mthca_reclaim_area(dev, area, unmap);
		else if (err)
			mthca_free_pages(dev, area);
	}
	return err;
}

void mthca_reclaim_area(struct mthca_dev *dev, struct mthca_pages *area, enum mthca_opcode unmap)
{
	mthca_cmd_reclaim(dev, &(struct mthca_cmd){ .op = unmap });
	mthca_free_pages(dev, area);
}

int mthca_open_icm(struct mthca_dev *dev)
{
	struct mthca_cmd set_size = { .op = MTHCA_OP_SET_ICM_SIZE, .value = dev->contexts_size };

	mutex_init(&dev->icm.mutex);
	xa_init(&dev->icm.pages);

	/* The result is the size of the auxiliary area that firmware needs for so much. */
	return mthca_cmd(dev, &set_size) ?:
	       mthca_lend_area(dev, &dev->icm.aux, set_size.value, MTHCA_OP_MAP_ICM_AUX,
			       MTHCA_OP_UNMAP_ICM_AUX);
}

void mthca_close_icm(struct mthca_dev *dev)
{
	mthca_reclaim_area(dev, &dev->icm.aux, MTHCA_OP_UNMAP_ICM_AUX);
	WARN(!xa_empty(&dev->icm.pages), "context memory is still in use\n");
}

static struct mthca_icm_page *icm_page(struct mthca_dev *dev, unsigned long pfn)
{
	return xa_load(&dev->icm.pages, pfn);
}

static int add_icm_page(struct mthca_dev *dev, unsigned long pfn, struct mthca_page *mem)
{
	struct mthca_icm_page *page __free(kfree) = kmalloc(sizeof(*page), GFP_KERNEL);

	if (!page || !alloc_page_for(dev, mem))
		return -ENOMEM;
	*page = (struct mthca_icm_page){ .mem = *mem, .users = 1 };
	if (xa_insert(&dev->icm.pages, pfn, page, GFP_KERNEL)) {
		free_page_of(dev, mem);
		return -ENOMEM;
	}
	page = NULL;
	return 0;
}

static void drop_icm_pages(struct mthca_dev *dev, unsigned long pfn, unsigned long count)
{
	while (count--) {
		struct mthca_icm_page *page = xa_erase(&dev->icm.pages, pfn + count);

		free_page_of(dev, &page->mem);
		kfree(page);
	}
}

static int back_run(struct mthca_dev *dev, unsigned long pfn, unsigned int count)
{
	struct mthca_page *mem __free(kfree) = kcalloc(count, sizeof(*mem), GFP_KERNEL);
	unsigned int added = 0;
	int err = -ENOMEM;

	while (mem && added < count && !add_icm_page(dev, pfn + added, &mem[added]))
		added++;
	if (added == count)
		err = map_pages(dev, MTHCA_OP_MAP_ICM, pfn, mem, count);
	if (err)
		drop_icm_pages(dev, pfn, added);
	return err;
}

static void put_pages_range(struct mthca_dev *dev, unsigned long pfn, unsigned long end)
{
	lockdep_assert_held(&dev->icm.mutex);
	for (; pfn < end; pfn++) {
		unsigned long unused = pfn;

		while (pfn < end && !--icm_page(dev, pfn)->users)
			pfn++;
		if (pfn == unused)
			continue;
		mthca_cmd_reclaim(dev, MTHCA_CMD(UNMAP_ICM, .value = (u64)unused << PAGE_SHIFT,
						 .modifier = (pfn - unused) << FW_PAGES_SHIFT));
		drop_icm_pages(dev, unused, pfn - unused);
	}
}

static unsigned long end_pfn(u64 addr, u64 len)
{
	return len ? DIV_ROUND_UP_ULL(addr + len, PAGE_SIZE) : addr >> PAGE_SHIFT;
}

/* Backs a range of ICM until mthca_icm_put(). Adjacent missing pages share a command. */
int mthca_icm_get(struct mthca_dev *dev, u64 addr, u64 len)
{
	unsigned long first = addr >> PAGE_SHIFT, end = end_pfn(addr, len);

	guard(mutex)(&dev->icm.mutex);
	for (unsigned long pfn = first, run; pfn < end; pfn += run) {
		struct mthca_icm_page *page = icm_page(dev, pfn);
		int err;

		run = 1;
		if (page) {
			page->users++;
			continue;
		}
		while (pfn + run < end && run < MTHCA_MAP_ENTRIES && !icm_page(dev, pfn + run))
			run++;
		err = back_run(dev, pfn, run);
		if (err) {
			put_pages_range(dev, first, pfn);
			return err;
		}
	}
	return 0;
}

void mthca_icm_put(struct mthca_dev *dev, u64 addr, u64 len)
{
	guard(mutex)(&dev->icm.mutex);
	put_pages_range(dev, addr >> PAGE_SHIFT, end_pfn(addr, len));
}

/* The host's view of an address that the caller has got */
void *mthca_icm_at(struct mthca_dev *dev, u64 addr)
{
	return icm_page(dev, addr >> PAGE_SHIFT)->mem.cpu + offset_in_page(addr);
}

/* The adapter reads translations straight from context memory. */
int mthca_icm_translate(struct mthca_dev *dev, u64 addr, size_t pages, mthca_next_page *next,
			void *cursor)
{
	for (; pages--; addr += sizeof(__be64))
		*(__be64 *)mthca_icm_at(dev, addr) = cpu_to_be64(next(cursor) | MTT_PRESENT);
	return 0;
}
