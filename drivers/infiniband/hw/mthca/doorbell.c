// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's doorbell page, and its doorbell records. Records that repeat
 * what a doorbell says grow from the start of the UAR context, the others from
 * its end. Firmware may scan both groups, so their pages stay mapped, without
 * holes, until the adapter is closed.
 */

#include "mthca.h"

#define RECORDS_PER_PAGE	(PAGE_SIZE / sizeof(struct mthca_record_entry))
#define RECORDS			(MTHCA_UARC_SIZE / sizeof(struct mthca_record_entry))

enum { FROM_START, FROM_END };

/* Between a record's index and its rank in its group, in either direction */
static u32 mirror(int group, u32 position)
{
	return group == FROM_START ? position : RECORDS - 1 - position;
}

static u64 record_addr(struct mthca_dev *dev, u32 index)
{
	return mthca_table_addr(dev, MTHCA_UARC, dev->uar_index) +
	       index * sizeof(struct mthca_record_entry);
}

static u64 addr_in_page(struct mthca_dev *dev, int group, unsigned int page)
{
	return record_addr(dev, mirror(group, page * RECORDS_PER_PAGE));
}

static int map_up_to(struct mthca_dev *dev, int group, u32 rank)
{
	unsigned int *mapped = &dev->records.pages_mapped[group];

	guard(mutex)(&dev->records.mutex);
	for (; *mapped <= rank / RECORDS_PER_PAGE; ++*mapped) {
		int err = mthca_icm_get(dev, addr_in_page(dev, group, *mapped), 1);

		if (err)
			return err;
	}
	return 0;
}

int mthca_alloc_record(struct mthca_dev *dev, struct mthca_record *record,
		       enum mthca_record_type type, u32 number)
{
	int group = type == RECORD_CQ_ARM || type == RECORD_SEND ? FROM_START : FROM_END;
	int rank, err;

	if (!dev->gen->has_records)
		return 0;
	rank = ida_alloc_max(&dev->records.in_use[group], RECORDS / 2 - 1, GFP_KERNEL);
	if (rank == -ENOSPC)
		mthca_warn_limited(dev, "the kernel has used up its doorbell records\n");
	if (rank < 0)
		return -ENOMEM;

	err = map_up_to(dev, group, rank);
	if (err) {
		ida_free(&dev->records.in_use[group], rank);
		return err;
	}

	record->index = mirror(group, rank);
	record->entry = mthca_icm_at(dev, record_addr(dev, record->index));
	record->entry->owner = cpu_to_be32(FIELD_PREP(RECORD_NUMBER, number) |
					   FIELD_PREP(RECORD_TYPE, type));
	return 0;
}

void mthca_free_record(struct mthca_dev *dev, struct mthca_record *record)
{
	int group = record->index < RECORDS / 2 ? FROM_START : FROM_END;

	if (!record->entry)
		return;
	memset(record->entry, 0, sizeof(*record->entry));
	ida_free(&dev->records.in_use[group], mirror(group, record->index));
}

/* Earlier writes to rings and records reach the adapter first. */
void mthca_ring_doorbell(struct mthca_dev *dev, unsigned int offset, u32 first, u32 second)
{
	unsigned long flags = 0;

	/* The cheapest way to be an RCU reader */
	guard(preempt)();
	if (mthca_is_halted(dev))
		return mthca_schedule_flush(dev);

	if (!IS_ENABLED(CONFIG_64BIT))
		spin_lock_irqsave(&dev->doorbell_lock, flags);
	writeq(swab64((u64)first << 32 | second), dev->uar + offset);
	if (!IS_ENABLED(CONFIG_64BIT))
		spin_unlock_irqrestore(&dev->doorbell_lock, flags);
}

int mthca_open_uar(struct mthca_dev *dev)
{
	mutex_init(&dev->records.mutex);
	ida_init(&dev->records.in_use[FROM_START]);
	ida_init(&dev->records.in_use[FROM_END]);

	/* The page that drivers on real cards are known to use */
	dev->uar_index = dev->tables[MTHCA_UARC].reserved + 1;
	dev->tables[MTHCA_UARC].first_free = dev->uar_index + 1;
	dev->uar = pci_iomap_range(dev->pdev, MTHCA_UAR_BAR, dev->uar_index * PAGE_SIZE, PAGE_SIZE);
	return dev->uar ? 0 : -ENOMEM;
}

void mthca_close_uar(struct mthca_dev *dev)
{
	for (int group = FROM_START; group <= FROM_END; group++) {
		unsigned int pages = dev->records.pages_mapped[group];

		while (pages--)
			mthca_icm_put(dev, addr_in_page(dev, group, pages), 1);
		ida_destroy(&dev->records.in_use[group]);
	}
	pci_iounmap(dev->pdev, dev->uar);
}
