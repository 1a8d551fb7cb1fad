/* SPDX-License-Identifier: GPL-2.0 */
/* Arrays of single DMA-coherent pages, which a fragmented host can still supply */
#ifndef MTHCA_MEM_PAGES_H
#define MTHCA_MEM_PAGES_H

#include <linux/types.h>

struct mthca_hca;

struct mthca_page {
	void *cpu;
	dma_addr_t bus;
};

struct mthca_pages {
	struct mthca_page *page;
	unsigned int count;
};

int mthca_alloc_pages(struct mthca_hca *hca, struct mthca_pages *pages, size_t size);
void mthca_free_pages(struct mthca_hca *hca, struct mthca_pages *pages);

#endif
