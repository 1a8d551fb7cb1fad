// SPDX-License-Identifier: GPL-2.0
/*
 * Pinning a process's memory, within its RLIMIT_MEMLOCK. A process can stall a page fault
 * for ever, and removing an adapter must wait for calls to its driver. So nothing is
 * pinned inside such a call: it fails with -EAGAIN and records the range that it needs.
 * ib_uverbs pins that range with no lock held, and runs the command again.
 */

#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <rdma/ib_umem.h>

#include "shared/umem.h"

#define UMEM_BATCH	(PAGE_SIZE / sizeof(struct page *))

/* Process and adapter use the pages at the same time, and regions may overlap. */
#define UMEM_DMA_ATTRS	DMA_ATTR_SKIP_CPU_SYNC

/* One entry for each running command. ib_umem_get_va() has no udata, so it looks up by task. */
static LIST_HEAD(ib_all_pins);
static DEFINE_MUTEX(ib_pins_mutex);

static bool ib_umem_charge(struct ib_umem *umem)
{
	s64 pinned = atomic64_add_return(ib_umem_num_pages(umem), &umem->owning_mm->pinned_vm);

	return pinned <= rlimit(RLIMIT_MEMLOCK) >> PAGE_SHIFT || capable(CAP_IPC_LOCK);
}

/* On failure the table holds what is still pinned. */
static int ib_umem_pin(struct ib_umem *umem)
{
	struct page **pages __free(kfree) = kmalloc_array(UMEM_BATCH, sizeof(*pages), GFP_KERNEL);
	unsigned int flags = FOLL_LONGTERM | (umem->writable ? FOLL_WRITE : 0);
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
						       count * PAGE_SIZE, umem->max_segment, left,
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
static void ib_umem_unpin_and_free(struct ib_umem *umem, bool dirty)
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

static void ib_umem_free(struct kref *ref)
{
	struct ib_umem *umem = container_of(ref, struct ib_umem, ref);

	ib_umem_unpin_and_free(umem, umem->writable);
}

void ib_umem_init_pins(struct ib_pins *pins)
{
	*pins = (struct ib_pins){ .task = current, .pinned = LIST_HEAD_INIT(pins->pinned) };
	guard(mutex)(&ib_pins_mutex);
	list_add(&pins->node, &ib_all_pins);
}
EXPORT_SYMBOL_NS_GPL(ib_umem_init_pins, "IB_CORE_INTERNAL");

/* May block indefinitely in a page fault, so the adapter may be gone on return. */
int ib_umem_pin_wanted(struct ib_pins *pins)
{
	struct ib_umem *umem = pins->wanted;
	int err;

	pins->wanted = NULL;
	umem->owning_mm = current->mm;
	mmgrab(umem->owning_mm);
	err = ib_umem_charge(umem) ? ib_umem_pin(umem) : -ENOMEM;
	if (err)
		ib_umem_unpin_and_free(umem, false);
	else
		list_add_tail(&umem->node, &pins->pinned);
	return err;
}
EXPORT_SYMBOL_NS_GPL(ib_umem_pin_wanted, "IB_CORE_INTERNAL");

/* Drops the command's references, which unpins whatever the driver holds none to. */
void ib_umem_put_pins(struct ib_pins *pins)
{
	struct ib_umem *umem, *next;

	scoped_guard(mutex, &ib_pins_mutex)
		list_del(&pins->node);
	kfree(pins->wanted);
	list_for_each_entry_safe(umem, next, &pins->pinned, node)
		kref_put(&umem->ref, ib_umem_free);
}
EXPORT_SYMBOL_NS_GPL(ib_umem_put_pins, "IB_CORE_INTERNAL");

static struct ib_pins *ib_umem_current_pins(void)
{
	struct ib_pins *pins;

	guard(mutex)(&ib_pins_mutex);
	list_for_each_entry(pins, &ib_all_pins, node)
		if (pins->task == current)
			return pins;
	return NULL;
}

static struct ib_umem *ib_umem_find_unused(struct ib_pins *pins, const struct ib_umem *like)
{
	struct ib_umem *umem;

	list_for_each_entry(umem, &pins->pinned, node)
		if (umem->address == like->address && umem->length == like->length &&
		    umem->writable == like->writable && kref_read(&umem->ref) == 1)
			return umem;
	return NULL;
}

/**
 * ib_umem_get_va() - get pinned memory of the calling process, mapped for an adapter
 * @device: the adapter
 * @address: where it starts
 * @length: its size; not 0
 * @access: what the adapter may do to it, from &enum ib_access_flags
 *
 * Context: A driver's call that has a udata.
 * Return: its description, or an ERR_PTR(). The driver passes -EAGAIN on like any
 * other error, and is called again once the memory has been pinned.
 */
struct ib_umem *ib_umem_get_va(struct ib_device *device, unsigned long address, size_t length,
			       int access)
{
	const struct ib_umem wanted = {
		.address = address,
		.length = length,
		.ref = KREF_INIT(1),
		.ibdev = device,
		.max_segment = dma_get_max_seg_size(device->dma_device),
		.writable = access & (IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_WRITE |
				      IB_ACCESS_REMOTE_ATOMIC),
	};
	struct ib_pins *pins = ib_umem_current_pins();
	struct ib_umem *umem;
	unsigned long end;
	int err;

	if (WARN_ON_ONCE(!pins || pins->wanted) || !length ||
	    check_add_overflow(address, length, &end) || PAGE_ALIGN(end) < end ||
	    length >> PAGE_SHIFT >= INT_MAX)
		return ERR_PTR(-EINVAL);
	if (!can_do_mlock())
		return ERR_PTR(-EPERM);

	umem = ib_umem_find_unused(pins, &wanted);
	if (!umem) {
		pins->wanted = kmemdup(&wanted, sizeof(wanted), GFP_KERNEL_ACCOUNT);
		return ERR_PTR(pins->wanted ? -EAGAIN : -ENOMEM);
	}
	err = dma_map_sgtable(device->dma_device, &umem->sgt_append.sgt, DMA_BIDIRECTIONAL,
			      UMEM_DMA_ATTRS);
	if (err)
		return ERR_PTR(err);
	kref_get(&umem->ref);
	return umem;
}
EXPORT_SYMBOL_GPL(ib_umem_get_va);

/**
 * ib_umem_release() - undo ib_umem_get_va(), in any process
 * @umem: memory that the adapter no longer uses, or NULL
 */
void ib_umem_release(struct ib_umem *umem)
{
	if (!umem)
		return;
	dma_unmap_sgtable(umem->ibdev->dma_device, &umem->sgt_append.sgt, DMA_BIDIRECTIONAL,
			  UMEM_DMA_ATTRS);
	kref_put(&umem->ref, ib_umem_free);
}
EXPORT_SYMBOL_GPL(ib_umem_release);
