// SPDX-License-Identifier: GPL-2.0
/* The regions of a process, and the rings that it keeps in them */

#include <linux/slab.h>
#include <rdma/ib_umem.h>

#include "mthca.h"

static dma_addr_t next_pinned_page(void *cursor)
{
	__sg_page_iter_dma_next(cursor);
	return sg_page_iter_dma_address(cursor);
}

static int add_pinned(struct mthca_dev *dev, struct mthca_mr *mr)
{
	struct sg_table *pinned = &mr->umem->sgt_append.sgt;
	size_t pages = ib_umem_num_pages(mr->umem);
	struct mthca_mpt_entry entry = {
		.flags = cpu_to_be32(mthca_region_flags(mr->access)),
		.log_pages = cpu_to_be32(PAGE_SHIFT - MTHCA_PAGE_SHIFT),
		.pd = cpu_to_be32(mr->pd->number),
		.start = cpu_to_be64(mr->iova),
		.length = cpu_to_be64(mr->umem->length),
	};
	struct sg_dma_page_iter at;
	int err;

	__sg_page_iter_start(&at.base, pinned->sgl, pinned->nents, 0);
	err = mthca_alloc_segments(dev, mr->pd->context, pages, next_pinned_page, &at,
				   &mr->first_segment);
	if (err)
		return err;

	entry.mtt_addr = cpu_to_be64(mthca_table_addr(dev, MTHCA_MTT, mr->first_segment));
	err = mthca_add_region(dev, &entry, mr, &mr->ib.lkey);
	if (err)
		mthca_free_segments(dev, pages, mr->first_segment);
	return err;
}

struct ib_mr *mthca_reg_user_mr(struct ib_pd *ibpd, u64 start, u64 length, u64 iova, int access,
				struct ib_udata *udata)
{
	struct mthca_mr *mr __free(kfree) = kzalloc(sizeof(*mr), GFP_KERNEL);
	int err;

	if (!length || iova + length < iova)
		return ERR_PTR(-EINVAL);
	if (!mr)
		return ERR_PTR(-ENOMEM);
	mr->pd = to_mthca_pd(ibpd);
	mr->iova = iova;
	mr->access = access;
	mr->umem = ib_umem_get(ibpd->device, start, length, access);
	if (IS_ERR(mr->umem))
		return ERR_CAST(mr->umem);

	err = add_pinned(to_mthca_dev(ibpd->device), mr);
	if (err) {
		ib_umem_release(mr->umem);
		return ERR_PTR(err);
	}
	mr->ib.rkey = mr->ib.lkey;
	return &no_free_ptr(mr)->ib;
}

int mthca_dereg_mr(struct ib_mr *ibmr, struct ib_udata *udata)
{
	struct mthca_dev *dev = to_mthca_dev(ibmr->device);
	struct mthca_mr *mr = to_mthca_mr(ibmr);

	mthca_remove_region(dev, ibmr->lkey);
	if (mr->umem)
		mthca_free_segments(dev, ib_umem_num_pages(mr->umem), mr->first_segment);
	ib_umem_release(mr->umem);
	kfree(mr);
	return 0;
}

/* A CQ has no hold on its ring's domain, whose number must not pass to another process. */
static bool may_hold_cq(struct mthca_context *context, const struct mthca_mr *mr)
{
	if (!(mr->access & IB_ACCESS_LOCAL_WRITE))
		return false;
	if (context->cq_pd == MTHCA_NO_PD)
		WRITE_ONCE(context->cq_pd, mr->pd->number);
	return context->cq_pd == mr->pd->number;
}

/*
 * Checks a process's word on where its ring is. It may still deregister the
 * region later, which harms only itself: the adapter checks key and domain.
 */
int mthca_adopt_ring(struct mthca_context *context, struct mthca_ring *ring, u32 lkey, size_t size,
		     u32 pd, bool for_cq)
{
	struct mthca_dev *dev = to_mthca_dev(context->ib.device);
	struct xarray *regions = &dev->tables[MTHCA_MPT].objects;
	const struct mthca_mr *mr;
	bool is_good;

	xa_lock(regions);
	mr = xa_load(regions, mthca_region_index(dev, lkey));
	is_good = mr && mr->pd->context == context && mr->pd->number == pd &&
		  READ_ONCE(mr->ib.lkey) == lkey && !mr->iova && mr->umem->length >= size &&
		  (!for_cq || may_hold_cq(context, mr));
	xa_unlock(regions);

	ring->lkey = lkey;
	return is_good ? 0 : -EINVAL;
}
