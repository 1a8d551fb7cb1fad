// SPDX-License-Identifier: GPL-2.0
/* Memory regions, and the page lists for their fast registration */

#include <linux/scatterlist.h>

#include "mr.h"
#include "object.h"

/* Completes an MR that a driver has made, and passes an ERR_PTR() on. */
struct ib_mr *ib_add_mr(struct ib_pd *pd, struct ib_mr *mr, const char *owner)
{
	if (IS_ERR(mr))
		return mr;
	mr->device = pd->device;
	mr->pd = pd;
	atomic_inc(&pd->usecnt);
	ib_add_object(pd->device, &mr->object, IB_OBJECT_MR, owner);
	return mr;
}

/**
 * __ib_alloc_mr() - create a memory region for fast registration
 * @pd: the PD of the QPs that will register and use it
 * @type: IB_MR_TYPE_MEM_REG
 * @max_num_sg: the most pages that it will cover, up to max_fast_reg_page_list_len
 * @owner: the name of the caller's module
 *
 * Return: the MR, which allows no access until IB_WR_REG_MR has run; or an ERR_PTR(),
 * which is -EOPNOTSUPP if the adapter has no fast registration.
 */
struct ib_mr *__ib_alloc_mr(struct ib_pd *pd, enum ib_mr_type type, u32 max_num_sg,
			    const char *owner)
{
	u32 limit = pd->device->attrs.max_fast_reg_page_list_len;

	if (!limit || type != IB_MR_TYPE_MEM_REG)
		return ERR_PTR(-EOPNOTSUPP);
	if (!max_num_sg || max_num_sg > limit)
		return ERR_PTR(-EINVAL);
	return ib_add_mr(pd, pd->device->ops.alloc_mr(pd, type, max_num_sg), owner);
}
EXPORT_SYMBOL_GPL(__ib_alloc_mr);

/**
 * ib_dereg_mr() - destroy a memory region
 * @mr: valid or not
 *
 * Return: 0. The adapter no longer touches its memory.
 */
int ib_dereg_mr(struct ib_mr *mr)
{
	struct ib_pd *pd = mr->pd;

	ib_remove_object(pd->device, &mr->object);
	pd->device->ops.dereg_mr(mr, NULL);
	atomic_dec(&pd->usecnt);
	return 0;
}
EXPORT_SYMBOL_GPL(ib_dereg_mr);

/**
 * ib_map_mr_sg() - give an MR the memory for its next fast registration
 * @mr: from ib_alloc_mr(); gets its iova and length
 * @sg: mapped for DMA
 * @sg_nents: its number of mapped entries
 * @sg_offset: NULL, or the bytes to skip in the first entry. On return, the bytes taken
 *	from the first entry that is not wholly taken.
 * @page_size: a power of two
 *
 * The MR takes as much as fits, up to the first gap that is not at a page boundary.
 *
 * Context: Any.
 * Return: the number of entries that are wholly taken, or an error.
 */
int ib_map_mr_sg(struct ib_mr *mr, struct scatterlist *sg, int sg_nents, unsigned int *sg_offset,
		 unsigned int page_size)
{
	if (!is_power_of_2(page_size) || !(page_size & mr->device->attrs.page_size_cap))
		return -EINVAL;
	mr->page_size = page_size;
	return mr->device->ops.map_mr_sg(mr, sg, sg_nents, sg_offset);
}
EXPORT_SYMBOL_GPL(ib_map_mr_sg);

/* Extends the MR over a range of bus addresses. Returns the bytes for which there is room. */
static u64 ib_extend_mr(struct ib_mr *mr, u64 start, u64 length,
			int (*set_page)(struct ib_mr *mr, u64 addr))
{
	u64 mask = mr->page_size - 1, taken = 0;

	while (taken < length) {
		u64 at = start + taken, step = min(length - taken, mr->page_size - (at & mask));

		/* A range that goes on inside the last page needs no new one. */
		if ((!mr->length || !(at & mask)) && set_page(mr, at & ~mask))
			break;
		mr->length += step;
		taken += step;
	}
	return taken;
}

/**
 * ib_sg_to_pages() - do ib_map_mr_sg() for a driver
 * @mr: as in that call
 * @sgl: likewise
 * @sg_nents: likewise
 * @sg_offset: likewise
 * @set_page: appends a page to the MR's list, or fails if that is full
 *
 * Return: as from that call.
 */
int ib_sg_to_pages(struct ib_mr *mr, struct scatterlist *sgl, int sg_nents,
		   unsigned int *sg_offset, int (*set_page)(struct ib_mr *mr, u64 addr))
{
	unsigned int offset = sg_offset ? *sg_offset : 0;
	struct scatterlist *sg;
	u64 end;
	int whole;

	if (sg_nents < 1 || offset > sg_dma_len(sgl))
		return -EINVAL;
	end = sg_dma_address(sgl) + offset;
	mr->iova = end;
	mr->length = 0;

	for_each_sg(sgl, sg, sg_nents, whole) {
		u64 start = sg_dma_address(sg) + offset;

		if (start != end && !IS_ALIGNED(start | end, mr->page_size))
			break;
		offset += ib_extend_mr(mr, start, sg_dma_len(sg) - offset, set_page);
		if (offset < sg_dma_len(sg))
			break;
		end = sg_dma_address(sg) + offset;
		offset = 0;
	}
	if (sg_offset)
		*sg_offset = offset;
	return whole;
}
EXPORT_SYMBOL_GPL(ib_sg_to_pages);
