/* SPDX-License-Identifier: GPL-2.0 */
/* DMA-coherent memory for firmware, in blocks as large as the host can supply */
#ifndef MTHCA_MEM_AREA_H
#define MTHCA_MEM_AREA_H

#include <linux/sizes.h>
#include <linux/types.h>

struct mthca_hca;

#define MTHCA_CHUNK_SIZE	SZ_256K

/* Its size is a power of two, to which both addresses are aligned. */
struct mthca_block {
	void *cpu;
	dma_addr_t bus;
	size_t size;
};

struct mthca_area {
	struct mthca_block *block;
	unsigned int count;
};

int mthca_alloc_area(struct mthca_hca *hca, struct mthca_area *area, size_t size);
void mthca_free_area(struct mthca_hca *hca, struct mthca_area *area);
void mthca_zero_area(struct mthca_area *area);
void *mthca_area_at(const struct mthca_area *area, size_t offset);

#endif
