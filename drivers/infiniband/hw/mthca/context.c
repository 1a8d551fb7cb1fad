// SPDX-License-Identifier: GPL-2.0
/*
 * A process's context. The adapter obeys a doorbell only for the queues of the
 * page that it came through, and that is what keeps processes apart.
 */

#include <linux/mm.h>
#include <linux/nospec.h>
#include <rdma/ib_umem.h>

#include "mthca.h"

/* The library's pages have the adapter's size, whatever the host's is. */
#define RECORDS_PER_PAGE	(MTHCA_PAGE_SIZE / sizeof(struct mthca_record_entry))

int mthca_alloc_context(struct ib_ucontext *ibcontext, struct ib_udata *udata)
{
	struct mthca_context *context = to_mthca_context(ibcontext);
	struct mthca_dev *dev = to_mthca_dev(ibcontext->device);
	struct mthca_table *table = &dev->tables[MTHCA_UARC];
	struct mthca_alloc_ucontext_resp response = {
		.qp_tab_size = dev->tables[MTHCA_QPC].count,
		.uarc_size = dev->limits.uarc_size,
	};
	int err = ib_copy_to_udata(udata, &response, sizeof(response));

	if (err)
		return err;
	context->cq_pd = MTHCA_NO_PD;
	mutex_init(&context->mutex);

	/* Not mthca_table_add(), since the process backs this entry itself. */
	err = xa_alloc(&table->objects, &context->uar_index, context,
		       XA_LIMIT(table->first_free, table->count - 1), GFP_KERNEL);
	return err == -EBUSY ? mthca_table_full(dev, MTHCA_UARC) : err;
}

static u64 icm_addr_of(struct mthca_dev *dev, const struct mthca_context *context, u32 page)
{
	return mthca_table_addr(dev, MTHCA_UARC, context->uar_index) + page * MTHCA_PAGE_SIZE;
}

void mthca_dealloc_context(struct ib_ucontext *ibcontext)
{
	struct mthca_context *context = to_mthca_context(ibcontext);
	struct mthca_dev *dev = to_mthca_dev(ibcontext->device);

	for (u32 page = 0; page < ARRAY_SIZE(context->record_pages); page++) {
		if (!context->record_pages[page])
			continue;
		mthca_cmd_reclaim(dev, MTHCA_CMD(UNMAP_ICM, .modifier = 1,
						 .value = icm_addr_of(dev, context, page)));
		ib_umem_release(context->record_pages[page]);
	}
	if (context->cq_pd != MTHCA_NO_PD)
		ida_free(&dev->pds, context->cq_pd);

	guard(mutex)(&dev->contexts_mutex);
	xa_erase(&dev->tables[MTHCA_UARC].objects, context->uar_index);
}

int mthca_map_doorbells(struct ib_ucontext *ibcontext, struct vm_area_struct *vma)
{
	struct mthca_context *context = to_mthca_context(ibcontext);
	struct mthca_dev *dev = to_mthca_dev(ibcontext->device);
	unsigned long first = PHYS_PFN(pci_resource_start(dev->pdev, MTHCA_UAR_BAR));

	if (vma->vm_pgoff)
		return -EINVAL;
	if (mthca_is_halted(dev))
		return -EIO;
	WRITE_ONCE(context->mapping, vma->vm_file->f_mapping);
	return rdma_user_mmap_io(ibcontext, vma, first + context->uar_index, PAGE_SIZE,
				 pgprot_noncached(vma->vm_page_prot), NULL);
}

/* Processes know of no fence, and must not touch a chip that is being reset. */
void mthca_revoke_doorbells(struct mthca_dev *dev)
{
	struct mthca_context *context;
	unsigned long index;

	guard(mutex)(&dev->contexts_mutex);
	xa_for_each(&dev->tables[MTHCA_UARC].objects, index, context) {
		struct address_space *mapping = READ_ONCE(context->mapping);

		if (mapping)
			unmap_mapping_range(mapping, 0, 0, true);
	}
}

/* Pinned for writing, or the process's next store could move it to another page. */
static int borrow_page(struct mthca_context *context, u32 page, unsigned long addr)
{
	struct mthca_dev *dev = to_mthca_dev(context->ib.device);
	struct mthca_map_entry entry;
	struct ib_umem *umem;
	int err;

	umem = ib_umem_get(&dev->ib, addr, MTHCA_PAGE_SIZE, IB_ACCESS_LOCAL_WRITE);
	if (IS_ERR(umem))
		return PTR_ERR(umem);

	entry.icm_addr = cpu_to_be64(icm_addr_of(dev, context, page));
	entry.bus_addr_log_pages = cpu_to_be64(sg_dma_address(umem->sgt_append.sgt.sgl) +
					       offset_in_page(addr));
	err = mthca_cmd(dev, MTHCA_CMD(MAP_ICM, .modifier = 1, MTHCA_IN(entry)));
	if (err)
		ib_umem_release(umem);
	else
		context->record_pages[page] = umem;
	return err;
}

/* Needs no undoing: firmware may scan the records, so their pages stay until the context ends. */
int mthca_adopt_record(struct mthca_context *context, struct mthca_record *record, u64 page_addr,
		       u32 index)
{
	u32 page = index / RECORDS_PER_PAGE;

	if (!to_mthca_dev(context->ib.device)->gen->has_records)
		return 0;
	if (page >= ARRAY_SIZE(context->record_pages) || !IS_ALIGNED(page_addr, MTHCA_PAGE_SIZE) ||
	    page_addr > ULONG_MAX)
		return -EINVAL;
	page = array_index_nospec(page, ARRAY_SIZE(context->record_pages));
	record->index = index;

	guard(mutex)(&context->mutex);
	if (!context->record_pages[page])
		return borrow_page(context, page, page_addr);
	return context->record_pages[page]->address == page_addr ? 0 : -EINVAL;
}
