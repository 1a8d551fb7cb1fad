// SPDX-License-Identifier: GPL-2.0
/* Memory regions: the kernel's physical ones, and those of processes with their rings */

#include <linux/slab.h>
#include <rdma/ib_umem.h>

#include "../dev.h"
#include "../mem/ring.h"
#include "../mem/tpt.h"
#include "../prm/tpt.h"
#include "mr.h"
#include "pd.h"
#include "ucontext.h"

struct ib_mr *mthca_get_dma_mr(struct ib_pd *ibpd, int access)
{
	struct mthca_mr *mr __free(kfree) = kzalloc(sizeof(*mr), GFP_KERNEL);
	struct mthca_mpt_entry entry = {
		.flags = cpu_to_be32(mthca_mpt_flags(access) | MPT_PHYSICAL),
		.pd = cpu_to_be32(to_mthca_pd(ibpd)->pdn),
		.length = cpu_to_be64(U64_MAX),
	};
	int err;

	if (!mr)
		return ERR_PTR(-ENOMEM);
	err = mthca_alloc_mpt(&to_mthca_dev(ibpd->device)->tpt, &entry, NULL, &mr->ib.lkey);
	if (err)
		return ERR_PTR(err);
	mr->ib.rkey = mr->ib.lkey;
	return &no_free_ptr(mr)->ib;
}

static dma_addr_t mthca_next_umem_page(void *cursor)
{
	__sg_page_iter_dma_next(cursor);
	return sg_page_iter_dma_address(cursor);
}

static int mthca_add_user_mpt(struct mthca_dev *dev, struct mthca_mr *mr)
{
	struct sg_table *pinned = &mr->umem->sgt_append.sgt;
	size_t pages = ib_umem_num_pages(mr->umem);
	struct mthca_mpt_entry entry = {
		.flags = cpu_to_be32(mthca_mpt_flags(mr->access)),
		.log_pages = cpu_to_be32(PAGE_SHIFT - MTHCA_PAGE_SHIFT),
		.pd = cpu_to_be32(mr->pd->pdn),
		.start = cpu_to_be64(mr->iova),
		.length = cpu_to_be64(mr->umem->length),
	};
	struct sg_dma_page_iter at;
	int err;

	__sg_page_iter_start(&at.base, pinned->sgl, pinned->nents, 0);
	err = mthca_alloc_mtt(&dev->tpt, mr->pd->ucontext, pages, mthca_next_umem_page, &at,
			      &mr->first_segment);
	if (err)
		return err;

	entry.mtt_addr = cpu_to_be64(mthca_table_addr(&dev->tables[MTHCA_MTT], mr->first_segment));
	err = mthca_alloc_mpt(&dev->tpt, &entry, mr, &mr->ib.lkey);
	if (err)
		mthca_free_mtt(&dev->tpt, pages, mr->first_segment);
	return err;
}

struct ib_mr *mthca_reg_user_mr(struct ib_pd *ibpd, u64 start, u64 length, u64 iova, int access,
				struct ib_dmah *dmah, struct ib_udata *udata)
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
	mr->umem = ib_umem_get_va(ibpd->device, start, length, access);
	if (IS_ERR(mr->umem))
		return ERR_CAST(mr->umem);

	err = mthca_add_user_mpt(to_mthca_dev(ibpd->device), mr);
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

	mthca_free_mpt(&dev->tpt, ibmr->lkey);
	if (mr->umem)
		mthca_free_mtt(&dev->tpt, ib_umem_num_pages(mr->umem), mr->first_segment);
	ib_umem_release(mr->umem);
	kfree(mr);
	return 0;
}

/*
 * A CQ holds no reference to the PD of its ring, and that PDN must not pass to
 * another process. So a process's CQ rings share one PD, whose PDN stays
 * allocated until the ucontext is freed.
 */
static bool mthca_mr_may_hold_cq(struct mthca_ucontext *ucontext, const struct mthca_mr *mr)
{
	if (!(mr->access & IB_ACCESS_LOCAL_WRITE))
		return false;
	if (ucontext->cq_pdn == MTHCA_NO_PDN)
		WRITE_ONCE(ucontext->cq_pdn, mr->pd->pdn);
	return ucontext->cq_pdn == mr->pd->pdn;
}

/*
 * Checks that @lkey names a region of this process that can hold the ring.
 * Deregistering it later harms only that process, since the adapter checks the
 * key and the PD.
 */
int mthca_check_user_ring(struct mthca_ucontext *ucontext, struct mthca_ring *ring, u32 lkey,
			  size_t size, u32 pd, bool for_cq)
{
	struct mthca_dev *dev = to_mthca_dev(ucontext->ib.device);
	struct xarray *regions = &dev->tables[MTHCA_MPT].objects;
	const struct mthca_mr *mr;
	bool is_good;

	xa_lock(regions);
	mr = xa_load(regions, mthca_mpt_index(&dev->tpt, lkey));
	is_good = mr && mr->pd->ucontext == ucontext && mr->pd->pdn == pd &&
		  READ_ONCE(mr->ib.lkey) == lkey && !mr->iova && mr->umem->length >= size &&
		  (!for_cq || mthca_mr_may_hold_cq(ucontext, mr));
	xa_unlock(regions);

	ring->lkey = lkey;
	return is_good ? 0 : -EINVAL;
}
