// SPDX-License-Identifier: GPL-2.0
/* Creating, arming, resizing and destroying completion queues */

#include <uapi/rdma/mthca-abi.h>

#include "../dev.h"
#include "../fw/commands.h"
#include "../prm/doorbell.h"
#include "cq.h"
#include "eq_table.h"
#include "mr.h"
#include "ucontext.h"

/* Arming a CQ that has CQEs raises an event at once, so there are no missed events to report. */
int mthca_arm_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags flags)
{
	bool solicited = (flags & IB_CQ_SOLICITED_MASK) == IB_CQ_SOLICITED;
	struct mthca_cq *cq = to_mthca_cq(ibcq);

	WRITE_ONCE(cq->armed, true);
	to_mthca_dev(ibcq->device)->gen->arm_cq(cq, solicited);
	return 0;
}

static int mthca_cq_to_hw(struct mthca_dev *dev, struct mthca_cq *cq)
{
	struct mthca_cq_context context = {
		.flags = cpu_to_be32(CQC_TRANSLATE),
		.log_size_uar = cpu_to_be32(FIELD_PREP(CQC_LOG_SIZE, hweight32(cq->mask)) |
					    mthca_uar_index(dev, cq->ucontext)),
		.error_eqn = cpu_to_be32(dev->eqs[MTHCA_EQ_ASYNC].eqn),
		.completion_eqn = cpu_to_be32(cq->eq->eqn),
		.pd = cpu_to_be32(cq->ucontext ? cq->ucontext->cq_pdn : dev->driver_pdn),
		.lkey = cpu_to_be32(cq->ring.lkey),
		.cqn = cpu_to_be32(cq->cqn),
		.ci_db = cpu_to_be32(cq->ci_db.index),
		.arm_db = cpu_to_be32(cq->arm_db.index),
	};

	return mthca_SW2HW_CQ(&dev->hcr, cq->cqn, &context);
}

static size_t mthca_cq_ring_size(u32 mask)
{
	return (mask + 1) * sizeof(struct mthca_cqe);
}

/* Returns 0 for an unsupported size. One entry of the ring always stays empty. */
static u32 mthca_cq_mask_for(struct mthca_dev *dev, u32 completions)
{
	return completions < dev->limits.cqes ? roundup_pow_of_two(completions + 1) - 1 : 0;
}

static int mthca_cq_map_user(struct mthca_cq *cq, struct ib_udata *udata)
{
	struct mthca_create_cq given;

	return ib_copy_from_udata(&given, udata, sizeof(given)) ?:
	       mthca_check_user_ring(cq->ucontext, &cq->ring, given.lkey,
				     mthca_cq_ring_size(cq->mask), given.pdn, true) ?:
	       mthca_map_user_db(cq->ucontext, &cq->ci_db, given.set_db_page,
				 given.set_db_index) ?:
	       mthca_map_user_db(cq->ucontext, &cq->arm_db, given.arm_db_page,
				 given.arm_db_index) ?:
	       ib_copy_to_udata(udata, &cq->cqn, sizeof(cq->cqn));
}

static void mthca_cq_free_memory(struct mthca_dev *dev, struct mthca_cq *cq)
{
	mthca_free_db(&dev->db_table, &cq->arm_db);
	mthca_free_db(&dev->db_table, &cq->ci_db);
	mthca_free_ring(&dev->tpt, &cq->ring);
}

static int mthca_cq_alloc_ring(struct mthca_dev *dev, struct mthca_cq *cq)
{
	int err = mthca_alloc_ring(&dev->tpt, &cq->ring, mthca_cq_ring_size(cq->mask),
				   dev->driver_pdn, IB_ACCESS_LOCAL_WRITE);

	for (u32 i = 0; !err && i <= cq->mask; i++)
		mthca_cqe_at(cq, i)->owner = MTHCA_OWNER_HARDWARE;
	return err;
}

static int mthca_cq_alloc_dbs(struct mthca_dev *dev, struct mthca_cq *cq)
{
	return mthca_alloc_db(&dev->db_table, &cq->ci_db, DB_TYPE_CQ_CI, cq->cqn) ?:
	       mthca_alloc_db(&dev->db_table, &cq->arm_db, DB_TYPE_CQ_ARM, cq->cqn);
}

int mthca_create_cq(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr,
		    struct uverbs_attr_bundle *attrs)
{
	struct ib_udata *udata = attrs ? &attrs->driver_udata : NULL;
	struct mthca_dev *dev = to_mthca_dev(ibcq->device);
	struct mthca_cq *cq = to_mthca_cq(ibcq);
	int err;

	if (attr->flags)
		return -EOPNOTSUPP;
	cq->mask = mthca_cq_mask_for(dev, attr->cqe);
	if (!cq->mask)
		return -EINVAL;

	ibcq->cqe = cq->mask;
	cq->ucontext = mthca_udata_ucontext(udata);
	cq->arm_sn = 1;
	spin_lock_init(&cq->lock);
	INIT_LIST_HEAD(&cq->queues);

	err = udata ? 0 : mthca_cq_alloc_ring(dev, cq);
	if (err)
		return err;
	err = mthca_table_add(&dev->tables[MTHCA_CQC], cq->ucontext, cq, &cq->cqn);
	if (err)
		goto free_memory;
	cq->eq = mthca_assign_eq(dev, attr->comp_vector);
	err = udata ? mthca_cq_map_user(cq, udata) : mthca_cq_alloc_dbs(dev, cq);
	err = err ?: mthca_cq_to_hw(dev, cq);
	if (err)
		goto remove;
	return 0;

remove:
	atomic_inc(&cq->eq->free_cq_slots);
	mthca_remove_queue(dev, MTHCA_CQC, cq->cqn);
free_memory:
	mthca_cq_free_memory(dev, cq);
	return err;
}

/* For user CQs only. libmthca copies the CQEs that are left in the old ring. */
int mthca_resize_cq(struct ib_cq *ibcq, unsigned int cqe, struct ib_udata *udata)
{
	struct mthca_dev *dev = to_mthca_dev(ibcq->device);
	struct mthca_cq *cq = to_mthca_cq(ibcq);
	struct mthca_cq_context context = {};
	u32 mask = mthca_cq_mask_for(dev, cqe);
	struct mthca_resize_cq given;
	struct mthca_ring ring = {};
	int err;

	if (!udata)
		return -EOPNOTSUPP;
	if (!mask)
		return -EINVAL;
	err = ib_copy_from_udata(&given, udata, sizeof(given)) ?:
	      mthca_check_user_ring(cq->ucontext, &ring, given.lkey, mthca_cq_ring_size(mask),
				    cq->ucontext->cq_pdn, true);
	if (err)
		return err;

	context.log_size_uar = cpu_to_be32(FIELD_PREP(CQC_LOG_SIZE, hweight32(mask)));
	context.lkey = cpu_to_be32(ring.lkey);
	err = mthca_RESIZE_CQ(&dev->hcr, cq->cqn, &context);
	if (err)
		return err;
	cq->ring = ring;
	cq->mask = mask;
	ibcq->cqe = mask;
	return 0;
}

/* A completion handler may poll and arm, so the ring and doorbell records are freed last. */
int mthca_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata)
{
	struct mthca_dev *dev = to_mthca_dev(ibcq->device);
	struct mthca_cq *cq = to_mthca_cq(ibcq);

	mthca_HW2SW_CQ(&dev->hcr, cq->cqn);
	atomic_inc(&cq->eq->free_cq_slots);
	mthca_remove_queue(dev, MTHCA_CQC, cq->cqn);
	mthca_cq_free_memory(dev, cq);
	return 0;
}
