// SPDX-License-Identifier: GPL-2.0
/* Allocating and registering the memory of a kernel queue */

#include "../fw/hcr.h"
#include "../prm/tpt.h"
#include "ring.h"
#include "table.h"
#include "tpt.h"

static dma_addr_t mthca_next_ring_page(void *cursor)
{
	const struct mthca_page **page = cursor;

	return (*page)++->bus;
}

/* The ring starts zeroed. */
int mthca_alloc_ring(struct mthca_tpt *tpt, struct mthca_ring *ring, size_t size, u32 pd,
		     int access)
{
	struct mthca_mpt_entry entry = {
		.flags = cpu_to_be32(mthca_mpt_flags(access)),
		.log_pages = cpu_to_be32(PAGE_SHIFT - MTHCA_PAGE_SHIFT),
		.pd = cpu_to_be32(pd),
		.length = cpu_to_be64(size),
	};
	const struct mthca_page *page;
	int err;

	err = mthca_alloc_pages(tpt->hcr->hca, &ring->pages, size);
	if (err)
		return err;
	page = ring->pages.page;
	err = mthca_alloc_mtt(tpt, false, ring->pages.count, mthca_next_ring_page, &page,
			      &ring->first_segment);
	if (err)
		goto free_pages;

	entry.mtt_addr = cpu_to_be64(mthca_table_addr(tpt->mtt, ring->first_segment));
	err = mthca_alloc_mpt(tpt, &entry, NULL, &ring->lkey);
	if (err)
		goto free_mtt;
	return 0;

free_mtt:
	mthca_free_mtt(tpt, ring->pages.count, ring->first_segment);
free_pages:
	mthca_free_pages(tpt->hcr->hca, &ring->pages);
	return err;
}

void mthca_free_ring(struct mthca_tpt *tpt, struct mthca_ring *ring)
{
	if (!ring->pages.page)
		return;
	mthca_free_mpt(tpt, ring->lkey);
	mthca_free_mtt(tpt, ring->pages.count, ring->first_segment);
	mthca_free_pages(tpt->hcr->hca, &ring->pages);
}
