// SPDX-License-Identifier: GPL-2.0
/* DMA-coherent memory for firmware, in blocks as large as the host can supply */

#include <linux/slab.h>

#include "../hca.h"
#include "area.h"

/* Only a single page is worth reclaiming memory for, or warning about. */
static bool mthca_alloc_block(struct mthca_hca *hca, struct mthca_block *block, size_t size)
{
	gfp_t gfp = size > PAGE_SIZE ? GFP_KERNEL | __GFP_NORETRY | __GFP_NOWARN : GFP_KERNEL;

	block->size = size;
	block->cpu = dma_alloc_coherent(&hca->pdev->dev, size, &block->bus, gfp);
	return block->cpu;
}

/* It is zeroed, which firmware requires. No block is larger than the one before it. */
int mthca_alloc_area(struct mthca_hca *hca, struct mthca_area *area, size_t size)
{
	size_t left = PAGE_ALIGN(size), block_size = MTHCA_CHUNK_SIZE;

	area->count = 0;
	area->block = kvcalloc(left >> PAGE_SHIFT, sizeof(*area->block), GFP_KERNEL);
	if (!area->block)
		return -ENOMEM;

	while (left && block_size >= PAGE_SIZE) {
		if (block_size > left ||
		    !mthca_alloc_block(hca, &area->block[area->count], block_size)) {
			block_size /= 2;
			continue;
		}
		area->count++;
		left -= block_size;
	}
	if (left)
		mthca_free_area(hca, area);
	return left ? -ENOMEM : 0;
}

void mthca_free_area(struct mthca_hca *hca, struct mthca_area *area)
{
	while (area->count) {
		const struct mthca_block *block = &area->block[--area->count];

		dma_free_coherent(&hca->pdev->dev, block->size, block->cpu, block->bus);
	}
	kvfree(area->block);
}

void mthca_zero_area(struct mthca_area *area)
{
	for (unsigned int i = 0; i < area->count; i++)
		memset(area->block[i].cpu, 0, area->block[i].size);
}

void *mthca_area_at(const struct mthca_area *area, size_t offset)
{
	const struct mthca_block *block = area->block;

	for (; offset >= block->size; block++)
		offset -= block->size;
	return block->cpu + offset;
}
