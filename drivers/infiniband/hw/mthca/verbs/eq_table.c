// SPDX-License-Identifier: GPL-2.0
/* The adapter's set of EQs: creating them, and dividing events and CQs among them */

#include "../dev.h"
#include "../fw/commands.h"
#include "../mem/ring.h"
#include "../prm/eq.h"
#include "eq_table.h"

#define MTHCA_ASYNC_EQES	1024
#define MTHCA_COMMAND_EQES	(2 * MTHCA_EQ_SLACK)

#define MTHCA_ASYNC_EVENTS							\
	(BIT(MTHCA_EVENT_PATH_MIGRATED) | BIT(MTHCA_EVENT_COMM_EST) |		\
	 BIT(MTHCA_EVENT_SQ_DRAINED) | BIT(MTHCA_EVENT_CQ_ERROR) |		\
	 BIT(MTHCA_EVENT_QP_FATAL) | BIT(MTHCA_EVENT_PATH_MIG_FAILED) |		\
	 BIT(MTHCA_EVENT_EE_FATAL) | BIT(MTHCA_EVENT_CATASTROPHIC) |		\
	 BIT(MTHCA_EVENT_PORT_CHANGE) | BIT(MTHCA_EVENT_ECC) |			\
	 BIT(MTHCA_EVENT_INVALID_REQUEST) | BIT(MTHCA_EVENT_ACCESS_VIOLATION))

#define MTHCA_SRQ_EVENTS \
	(BIT(MTHCA_EVENT_SRQ_FATAL) | BIT(MTHCA_EVENT_LAST_WQE) | BIT(MTHCA_EVENT_SRQ_LIMIT))

/* EQ 0 is never used: sources disagree on whether it is free when num_rsvd_eqs is 0. */
static u32 mthca_first_eqn(struct mthca_dev *dev)
{
	return max(dev->tables[MTHCA_EQC].reserved, 1);
}

unsigned int mthca_max_eqs(struct mthca_dev *dev)
{
	return MTHCA_NUM_EQS - mthca_first_eqn(dev);
}

/* The CQs are divided evenly among the completion EQs. A CQ has at most one EQE pending. */
static u32 mthca_cqs_per_eq(struct mthca_dev *dev)
{
	const struct mthca_table *cqs = &dev->tables[MTHCA_CQC];

	return DIV_ROUND_UP(cqs->count - cqs->reserved, mthca_completion_vectors(dev));
}

static u32 mthca_eq_size(struct mthca_dev *dev, int role)
{
	if (role == MTHCA_EQ_ASYNC || role == MTHCA_EQ_COMMAND)
		return role == MTHCA_EQ_ASYNC ? MTHCA_ASYNC_EQES : MTHCA_COMMAND_EQES;
	return min_t(u32, roundup_pow_of_two(mthca_cqs_per_eq(dev) + MTHCA_EQ_SLACK),
		     dev->limits.eqes);
}

/*
 * Takes a place on the EQ of @vector or, if that is full, on the next that has
 * one. The CQ must have its CQN already: the EQs have a place for every CQN, so
 * the loop ends.
 */
struct mthca_eq *mthca_assign_eq(struct mthca_dev *dev, unsigned int vector)
{
	unsigned int vectors = mthca_completion_vectors(dev);

	for (;; vector++) {
		struct mthca_eq *eq = mthca_completion_eq(dev, vector % vectors);

		if (atomic_dec_if_positive(&eq->free_cq_slots) >= 0)
			return eq;
	}
}

static int mthca_eq_to_hw(struct mthca_eq *eq, int role)
{
	struct mthca_dev *dev = eq->dev;
	u32 log_size = ilog2(eq->size);
	struct mthca_eq_context context = {
		.flags = cpu_to_be32(EQC_HARDWARE_OWNED | EQC_TRANSLATE | EQC_ARMED),
		.log_size_uar = cpu_to_be32(FIELD_PREP(EQC_LOG_SIZE, log_size)),
		.interrupt = cpu_to_be32(dev->msix ? EQC_MSIX | role : dev->intx_pin),
		.lkey = cpu_to_be32(eq->ring.lkey),
	};

	dev->gen->fill_eqc(dev, &context);
	for (u32 i = 0; i < eq->size; i++)
		mthca_eqe_at(eq, i)->owner = MTHCA_OWNER_HARDWARE;
	return mthca_SW2HW_EQ(&dev->hcr, eq->eqn, &context);
}

static int mthca_create_eq(struct mthca_dev *dev, int role)
{
	struct mthca_eq *eq = &dev->eqs[role];
	int err;

	eq->dev = dev;
	eq->cons_index = 0;
	eq->size = mthca_eq_size(dev, role);
	eq->eqn = mthca_first_eqn(dev) + role;
	atomic_set(&eq->free_cq_slots, mthca_cqs_per_eq(dev));

	err = mthca_alloc_ring(&dev->tpt, &eq->ring, eq->size * sizeof(struct mthca_eqe),
			       dev->driver_pdn, IB_ACCESS_LOCAL_WRITE);
	if (err)
		return err;
	err = mthca_eq_to_hw(eq, role);
	if (err)
		mthca_free_ring(&dev->tpt, &eq->ring);
	return err;
}

static void mthca_destroy_eqs_below(struct mthca_dev *dev, int role)
{
	while (role--) {
		struct mthca_eq *eq = &dev->eqs[role];

		mthca_HW2SW_EQ(&dev->hcr, eq->eqn);
		mthca_free_ring(&dev->tpt, &eq->ring);
	}
}

/* For MSI-X or INTx, as dev->msix says. None has events until mthca_map_events(). */
int mthca_create_eqs(struct mthca_dev *dev)
{
	for (int role = 0; role < dev->nr_eqs; role++) {
		int err = mthca_create_eq(dev, role);

		if (err) {
			mthca_destroy_eqs_below(dev, role);
			return err;
		}
	}
	return 0;
}

void mthca_destroy_eqs(struct mthca_dev *dev)
{
	mthca_destroy_eqs_below(dev, dev->nr_eqs);
}

static u64 mthca_async_events(struct mthca_dev *dev)
{
	return MTHCA_ASYNC_EVENTS | (dev->limits.has_srq ? MTHCA_SRQ_EVENTS : 0);
}

static void mthca_unmap_async_events(struct mthca_dev *dev)
{
	mthca_MAP_EQ_unmap(&dev->hcr, dev->eqs[MTHCA_EQ_ASYNC].eqn, mthca_async_events(dev));
}

/* Completion events go to the EQ in the CQ context, and need no MAP_EQ. */
int mthca_map_events(struct mthca_dev *dev)
{
	int err = mthca_MAP_EQ(&dev->hcr, dev->eqs[MTHCA_EQ_ASYNC].eqn, mthca_async_events(dev));

	if (err)
		return err;
	err = mthca_MAP_EQ(&dev->hcr, dev->eqs[MTHCA_EQ_COMMAND].eqn, BIT(MTHCA_EVENT_COMMAND));
	if (err)
		mthca_unmap_async_events(dev);
	return err;
}

void mthca_unmap_events(struct mthca_dev *dev)
{
	mthca_unmap_async_events(dev);
	mthca_MAP_EQ_unmap(&dev->hcr, dev->eqs[MTHCA_EQ_COMMAND].eqn, BIT(MTHCA_EVENT_COMMAND));
}
