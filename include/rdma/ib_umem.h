/* SPDX-License-Identifier: GPL-2.0 */
/* Memory of a process, pinned and mapped for an adapter */
#ifndef _RDMA_IB_UMEM_H
#define _RDMA_IB_UMEM_H

#include <linux/kref.h>
#include <linux/scatterlist.h>
#include <rdma/ib_verbs.h>

/**
 * struct ib_umem - pinned memory of a process, from ib_umem_get_va()
 * @address: where it starts in the process
 * @length: in bytes
 * @sgt_append: its whole pages, mapped for DMA
 */
struct ib_umem {
	unsigned long address;
	size_t length;
	struct sg_append_table sgt_append;

	/* private: the core's */
	struct kref ref;			/* the command's, and the driver's */
	struct list_head node;			/* among the command's */
	struct ib_device *ibdev;
	unsigned int max_segment;
	struct mm_struct *owning_mm;
	size_t pinned;
	bool writable;
};

struct ib_umem *ib_umem_get_va(struct ib_device *device, unsigned long address, size_t length,
			       int access);
void ib_umem_release(struct ib_umem *umem);

/**
 * ib_umem_num_pages() - count the pages that pinned memory touches
 * @umem: the memory
 *
 * Return: the number of pages of PAGE_SIZE.
 */
static inline size_t ib_umem_num_pages(struct ib_umem *umem)
{
	return DIV_ROUND_UP(offset_in_page(umem->address) + umem->length, PAGE_SIZE);
}

#endif
