/* SPDX-License-Identifier: GPL-2.0 */
/* Pinning user memory outside of driver calls, for ib_uverbs */
#ifndef IB_CORE_SHARED_UMEM_H
#define IB_CORE_SHARED_UMEM_H

#include <linux/list.h>

/* The memory that has been pinned for the command that a thread is running */
struct ib_pins {
	struct list_head node;
	struct task_struct *task;
	struct list_head pinned;
	struct ib_umem *wanted;
};

void ib_umem_init_pins(struct ib_pins *pins);
int ib_umem_pin_wanted(struct ib_pins *pins);
void ib_umem_put_pins(struct ib_pins *pins);

#endif
