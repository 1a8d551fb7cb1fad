// SPDX-License-Identifier: GPL-2.0
/* The kernel's user access region (UAR), the page through which it rings doorbells */

#include <linux/io-64-nonatomic-lo-hi.h>

#include "../dev.h"
#include "../halt.h"
#include "../mem/db.h"
#include "../prm/regs.h"
#include "doorbell.h"

/* Earlier writes to rings and doorbell records reach the adapter before the doorbell. */
void mthca_ring_doorbell(struct mthca_dev *dev, unsigned int offset, u32 first, u32 second)
{
	unsigned long flags = 0;

	/* Disabling preemption is an RCU read-side section; see mthca_stop_dma(). */
	guard(preempt)();
	if (mthca_is_halted(&dev->hca))
		return mthca_schedule_flush(&dev->hca);

	if (!IS_ENABLED(CONFIG_64BIT))
		spin_lock_irqsave(&dev->doorbell_lock, flags);
	writeq(swab64((u64)first << 32 | second), dev->uar + offset);
	if (!IS_ENABLED(CONFIG_64BIT))
		spin_unlock_irqrestore(&dev->doorbell_lock, flags);
}

int mthca_map_uar(struct mthca_dev *dev)
{
	struct mthca_table *uarc = &dev->tables[MTHCA_UARC];

	/* The UAR that drivers on real cards are known to use */
	dev->uar_index = uarc->reserved + 1;
	uarc->first_free = dev->uar_index + 1;
	mthca_db_table_init(&dev->db_table, uarc, dev->uar_index);
	dev->uar = pci_iomap_range(dev->hca.pdev, MTHCA_UAR_BAR, dev->uar_index * PAGE_SIZE,
				   PAGE_SIZE);
	return dev->uar ? 0 : -ENOMEM;
}

void mthca_unmap_uar(struct mthca_dev *dev)
{
	mthca_db_table_exit(&dev->db_table);
	pci_iounmap(dev->hca.pdev, dev->uar);
}
