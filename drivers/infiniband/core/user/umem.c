// SPDX-License-Identifier: GPL-2.0
/* Pinning a process's memory, within its RLIMIT_MEMLOCK */

#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <rdma/ib_umem.h>

#define UMEM_BATCH	(PAGE_SIZE / sizeof(struct page *))

/* Process and adapter use the pages at the same time, and regions may overlap. */
#define UMEM_DMA_ATTRS	DMA_ATTR_SKIP_CPU_SYNC

static bool charge(struct ib_umem *umem)
{
	s64 pinned = atomic64_add_return(ib_umem_num_pages(umem), &umem->owning_mm->pinned_vm);

	return pinned <= rlimit(RLIMIT_MEMLOCK) >> PAGE_SHIFT || capable(CAP_IPC_LOCK);
}

/* On failure the table holds what is still pinned. */
static int pin(struct ib_umem *umem)
{
	struct page **pages __free(kfree) = kmalloc_array(UMEM_BATCH, sizeof(*pages), GFP_KERNEL);
	unsigned int flags = FOLL_LONGTERM | (umem->writable ? FOLL_WRITE : 0);
	unsigned int max_segment = dma_get_max_seg_size(umem->ibdev->dma_device);
	unsigned long address = umem->address & PAGE_MASK;
	size_t left = ib_umem_num_pages(umem);

	if (!pages)
		return -ENOMEM;
	while (left) {
		int count = pin_user_pages_fast(address, min(left, UMEM_BATCH), flags, pages);
		int err;

		if (count <= 0)
			return count ?: -EFAULT;
		left -= count;
		address += count * PAGE_SIZE;
		err = sg_alloc_append_table_from_pages(&umem->sgt_append, pages, count, 0,
						       count * PAGE_SIZE, max_segment, left,
						       GFP_KERNEL);
		if (err) {
			unpin_user_pages(pages, count);
			return err;
		}
		umem->pinned += count;
		cond_resched();
	}
	return 0;
}

/* An append that failed may have lengthened the table's last entry, hence the count. */
static void unpin_and_free(struct ib_umem *umem, bool dirty)
{
	struct scatterlist *sg;
	unsigned int i;

	for_each_sgtable_sg(&umem->sgt_append.sgt, sg, i) {
		size_t count = min_t(size_t, sg->length >> PAGE_SHIFT, umem->pinned);

		unpin_user_page_range_dirty_lock(sg_page(sg), count, dirty);
		umem->pinned -= count;
		cond_resched();
	}
	sg_free_append_table(&umem->sgt_append);
	atomic64_sub(ib_umem_num_pages(umem), &umem->owning_mm->pinned_vm);
	mmdrop(umem->owning_mm);
	kfree(umem);
}

/**
 * ib_umem_get() - pin memory of the calling process, and map it for an adapter
 * @device: the adapter
 * @address: where it starts
 * @length: its size; not 0
 * @access: what the adapter may do to it, from &enum ib_access_flags
 *
 * Return: its description, or an ERR_PTR(), which is -ENOMEM beyond RLIMIT_MEMLOCK.
 */
struct ib_umem *ib_umem_get(struct ib_device *device, unsigned long address, size_t length,
			    int access)
{
	struct ib_umem *umem;
	unsigned long end;
	int err;

	if (!length || check_add_overflow(address, length, &end) || PAGE_ALIGN(end) < end ||
	    length >> PAGE_SHIFT >= INT_MAX)
		return ERR_PTR(-EINVAL);
	if (!can_do_mlock())
		return ERR_PTR(-EPERM);
	umem = kmalloc(sizeof(*umem), GFP_KERNEL_ACCOUNT);
	if (!umem)
		return ERR_PTR(-ENOMEM);

	*umem = (struct ib_umem){
		.address = address,
		.length = length,
		.ibdev = device,
		.owning_mm = current->mm,
		.writable = access & (IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_WRITE |
				      IB_ACCESS_REMOTE_ATOMIC),
	};
	mmgrab(umem->owning_mm);

	err = charge(umem) ? pin(umem) : -ENOMEM;
	err = err ?: dma_map_sgtable(device->dma_device, &umem->sgt_append.sgt, DMA_BIDIRECTIONAL,
				     UMEM_DMA_ATTRS);
	if (!err)
		return umem;
	unpin_and_free(umem, false);
	return ERR_PTR(err);
}
EXPORT_SYMBOL_GPL(ib_umem_get);

/**
 * ib_umem_release() - undo ib_umem_get(), in any process
 * @umem: memory that the adapter no longer uses, or NULL
 */
void ib_umem_release(struct ib_umem *umem)
{
	if (!umem)
		return;
	dma_unmap_sgtable(umem->ibdev->dma_device, &umem->sgt_append.sgt, DMA_BIDIRECTIONAL,
			  UMEM_DMA_ATTRS);
	unpin_and_free(umem, umem->writable);
}
EXPORT_SYMBOL_GPL(ib_umem_release);
