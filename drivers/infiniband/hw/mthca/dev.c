// SPDX-License-Identifier: GPL-2.0
/* What all verbs need of the device: waiting for its interrupt handlers, and port events */

#include <linux/interrupt.h>

#include "dev.h"

/* Waits for the handlers that are running, and for the work that replaces them after a halt. */
void mthca_synchronize_irqs(struct mthca_dev *dev)
{
	for (int i = 0; i < mthca_irq_count(dev); i++)
		synchronize_irq(dev->eqs[i].irq);
	flush_work(&dev->hca.flush_work);
}

/* For a CQ that no handler can look up any more. One may still have it from the last event. */
static void mthca_forget_last_cqs(struct mthca_dev *dev)
{
	for (int i = 0; i < ARRAY_SIZE(dev->eqs); i++)
		WRITE_ONCE(dev->eqs[i].last_cq, NULL);
	mthca_synchronize_irqs(dev);
}

/*
 * Removes a QP, CQ or SRQ from its table. Interrupt handlers look queues up
 * without a lock or a reference, so this waits until none can be using it.
 */
void mthca_remove_queue(struct mthca_dev *dev, enum mthca_table_id id, u32 number)
{
	xa_erase(&dev->tables[id].objects, number);
	mthca_synchronize_irqs(dev);
	if (id == MTHCA_CQC)
		mthca_forget_last_cqs(dev);
	mthca_table_put(&dev->tables[id], number, 1);
}

void mthca_dispatch_port_event(struct mthca_dev *dev, u32 port, enum ib_event_type type)
{
	struct ib_event event = { .device = &dev->ib, .event = type, .element.port_num = port };

	if (READ_ONCE(dev->registered) && rdma_is_port_valid(&dev->ib, port))
		ib_dispatch_event(&event);
}
