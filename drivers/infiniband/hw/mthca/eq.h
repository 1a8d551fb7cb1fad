/* SPDX-License-Identifier: GPL-2.0 */
/* An event queue (EQ) */
#ifndef MTHCA_EQ_H
#define MTHCA_EQ_H

#include <linux/atomic.h>
#include <linux/cache.h>

#include "mem/ring.h"
#include "prm/eq.h"

struct mthca_cq;
struct mthca_dev;

/* An EQ's role is its index, and its MSI-X vector. Those after the first three take completions. */
enum { MTHCA_EQ_COMPLETION, MTHCA_EQ_ASYNC, MTHCA_EQ_COMMAND, MTHCA_MIN_EQS };
#define MTHCA_NUM_EQS		32

/* The consumer index is given to the adapter at least once in so many EQEs. */
#define MTHCA_EQ_SLACK		128

struct mthca_eq {
	struct mthca_dev *dev;		/* for the interrupt handler, which is given only the EQ */
	struct mthca_ring ring;
	u32 eqn;
	u32 size;
	u32 cons_index;
	struct mthca_cq *last_cq;	/* of the last completion event, or NULL */
	atomic_t free_cq_slots;		/* how many more CQs may use it */
	int irq;
	char irq_name[40];
} ____cacheline_aligned_in_smp;

static inline struct mthca_eqe *mthca_eqe_at(struct mthca_eq *eq, u32 index)
{
	return mthca_ring_at(&eq->ring, (index & (eq->size - 1)) * sizeof(struct mthca_eqe));
}

#endif
