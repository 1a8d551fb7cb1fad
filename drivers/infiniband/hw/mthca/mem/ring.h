/* SPDX-License-Identifier: GPL-2.0 */
/* The memory of an EQ, CQ, QP or SRQ, registered as a region that starts at address 0 */
#ifndef MTHCA_MEM_RING_H
#define MTHCA_MEM_RING_H

#include <linux/mm.h>

#include "pages.h"

struct mthca_tpt;

/* The ring of a user queue is in a region of its process, and has only the L_Key. */
struct mthca_ring {
	struct mthca_pages pages;
	unsigned long first_segment;	/* in the MTT */
	u32 lkey;
};

/* No entry of a ring straddles a page. */
static inline void *mthca_ring_at(const struct mthca_ring *ring, u32 offset)
{
	return ring->pages.page[offset >> PAGE_SHIFT].cpu + offset_in_page(offset);
}

int mthca_alloc_ring(struct mthca_tpt *tpt, struct mthca_ring *ring, size_t size, u32 pd,
		     int access);
void mthca_free_ring(struct mthca_tpt *tpt, struct mthca_ring *ring);

#endif
