// SPDX-License-Identifier: GPL-2.0
/* Arrays of single DMA-coherent pages */

#include <linux/slab.h>

#include "../hca.h"
#include "pages.h"

static bool mthca_alloc_page(struct mthca_hca *hca, struct mthca_page *page)
{
	page->cpu = dma_alloc_coherent(&hca->pdev->dev, PAGE_SIZE, &page->bus, GFP_KERNEL);
	return page->cpu;
}

static void mthca_free_page(struct mthca_hca *hca, struct mthca_page *page)
{
	dma_free_coherent(&hca->pdev->dev, PAGE_SIZE, page->cpu, page->bus);
}

/* The pages are zeroed. */
int mthca_alloc_pages(struct mthca_hca *hca, struct mthca_pages *pages, size_t size)
{
	unsigned int wanted = DIV_ROUND_UP(size, PAGE_SIZE);

	pages->page = kvcalloc(wanted, sizeof(*pages->page), GFP_KERNEL);
	if (!pages->page)
		return -ENOMEM;

	for (pages->count = 0; pages->count < wanted; pages->count++) {
		if (!mthca_alloc_page(hca, &pages->page[pages->count])) {
			mthca_free_pages(hca, pages);
			return -ENOMEM;
		}
	}
	return 0;
}

void mthca_free_pages(struct mthca_hca *hca, struct mthca_pages *pages)
{
	while (pages->count)
		mthca_free_page(hca, &pages->page[--pages->count]);
	kvfree(pages->page);
}
