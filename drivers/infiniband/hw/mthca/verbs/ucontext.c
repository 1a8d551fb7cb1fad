// SPDX-License-Identifier: GPL-2.0
/*
 * The context of a process. The adapter accepts a doorbell only from the UAR in
 * the queue's context, so a UAR for each process keeps processes apart.
 */

#include <linux/mm.h>
#include <linux/nospec.h>
#include <rdma/ib_umem.h>
#include <uapi/rdma/mthca-abi.h>

#include "../fw/commands.h"
#include "../mem/db.h"
#include "../prm/init.h"
#include "../prm/regs.h"
#include "ucontext.h"

/* libmthca's doorbell record pages have the adapter's page size, not the host's. */
#define DB_RECORDS_PER_PAGE	(MTHCA_PAGE_SIZE / sizeof(struct mthca_db_record))

int mthca_alloc_ucontext(struct ib_ucontext *ibctx, struct ib_udata *udata)
{
	struct mthca_ucontext *ucontext = to_mthca_ucontext(ibctx);
	struct mthca_dev *dev = to_mthca_dev(ibctx->device);
	struct mthca_table *table = &dev->tables[MTHCA_UARC];
	struct mthca_alloc_ucontext_resp response = {
		.qp_tab_size = dev->tables[MTHCA_QPC].count,
		.uarc_size = dev->limits.uarc_size,
	};
	int err = ib_copy_to_udata(udata, &response, sizeof(response));

	if (err)
		return err;
	ucontext->cq_pdn = MTHCA_NO_PDN;
	mutex_init(&ucontext->mutex);

	/* Not mthca_table_add(), which would map ICM: the process supplies those pages. */
	err = xa_alloc(&table->objects, &ucontext->uar_index, ucontext,
		       XA_LIMIT(table->first_free, table->count - 1), GFP_KERNEL);
	return err == -EBUSY ? mthca_table_full(table, false) : err;
}

static u64 mthca_uarc_page_addr(struct mthca_dev *dev, const struct mthca_ucontext *ucontext,
				u32 page)
{
	return mthca_table_addr(&dev->tables[MTHCA_UARC], ucontext->uar_index) +
	       page * MTHCA_PAGE_SIZE;
}

void mthca_dealloc_ucontext(struct ib_ucontext *ibctx)
{
	struct mthca_ucontext *ucontext = to_mthca_ucontext(ibctx);
	struct mthca_dev *dev = to_mthca_dev(ibctx->device);

	for (u32 page = 0; page < ARRAY_SIZE(ucontext->db_pages); page++) {
		if (!ucontext->db_pages[page])
			continue;
		/* The adapter only reads the page, so a refusal puts no memory at stake. */
		mthca_UNMAP_ICM(&dev->hcr, mthca_uarc_page_addr(dev, ucontext, page), 1);
		ib_umem_release(ucontext->db_pages[page]);
	}
	if (ucontext->cq_pdn != MTHCA_NO_PDN)
		ida_free(&dev->pds, ucontext->cq_pdn);

	guard(mutex)(&dev->ucontexts_mutex);
	xa_erase(&dev->tables[MTHCA_UARC].objects, ucontext->uar_index);
}

int mthca_mmap_uar(struct ib_ucontext *ibctx, struct vm_area_struct *vma)
{
	struct mthca_ucontext *ucontext = to_mthca_ucontext(ibctx);
	struct mthca_dev *dev = to_mthca_dev(ibctx->device);
	unsigned long first = PHYS_PFN(pci_resource_start(dev->hca.pdev, MTHCA_UAR_BAR));

	if (vma->vm_pgoff)
		return -EINVAL;
	if (mthca_is_halted(&dev->hca))
		return -EIO;
	WRITE_ONCE(ucontext->mapping, vma->vm_file->f_mapping);
	return rdma_user_mmap_io(ibctx, vma, first + ucontext->uar_index, PAGE_SIZE,
				 pgprot_noncached(vma->vm_page_prot), NULL);
}

/* A process cannot see that the adapter is halted, so its UAR is unmapped before the reset. */
void mthca_revoke_user_uars(struct mthca_hca *hca)
{
	struct mthca_dev *dev = container_of(hca, struct mthca_dev, hca);
	struct mthca_ucontext *ucontext;
	unsigned long index;

	guard(mutex)(&dev->ucontexts_mutex);
	xa_for_each(&dev->tables[MTHCA_UARC].objects, index, ucontext) {
		struct address_space *mapping = READ_ONCE(ucontext->mapping);

		if (mapping)
			unmap_mapping_range(mapping, 0, 0, true);
	}
}

/* The page is pinned for writing, so that copy-on-write cannot replace it. */
static int mthca_map_user_db_page(struct mthca_ucontext *ucontext, u32 page, unsigned long addr)
{
	struct mthca_dev *dev = to_mthca_dev(ucontext->ib.device);
	struct mthca_map_entry entry;
	struct ib_umem *umem;
	int err;

	umem = ib_umem_get_va(&dev->ib, addr, MTHCA_PAGE_SIZE, IB_ACCESS_LOCAL_WRITE);
	if (IS_ERR(umem))
		return PTR_ERR(umem);

	entry.icm_addr = cpu_to_be64(mthca_uarc_page_addr(dev, ucontext, page));
	entry.bus_addr_log_pages = cpu_to_be64(sg_dma_address(umem->sgt_append.sgt.sgl) +
					       offset_in_page(addr));
	err = mthca_MAP_ICM(&dev->hcr, &entry, 1);
	if (err)
		ib_umem_release(umem);
	else
		ucontext->db_pages[page] = umem;
	return err;
}

/*
 * There is no unmap. Firmware may scan the UAR context, so its pages stay
 * mapped until mthca_dealloc_ucontext().
 */
int mthca_map_user_db(struct mthca_ucontext *ucontext, struct mthca_db *db, u64 page_addr,
		      u32 index)
{
	u32 page = index / DB_RECORDS_PER_PAGE;

	if (!to_mthca_dev(ucontext->ib.device)->gen->has_icm)
		return 0;
	if (page >= ARRAY_SIZE(ucontext->db_pages) || !IS_ALIGNED(page_addr, MTHCA_PAGE_SIZE) ||
	    page_addr > ULONG_MAX)
		return -EINVAL;
	page = array_index_nospec(page, ARRAY_SIZE(ucontext->db_pages));
	db->index = index;

	guard(mutex)(&ucontext->mutex);
	if (!ucontext->db_pages[page])
		return mthca_map_user_db_page(ucontext, page, page_addr);
	return ucontext->db_pages[page]->address == page_addr ? 0 : -EINVAL;
}
