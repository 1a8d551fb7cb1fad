/* SPDX-License-Identifier: GPL-2.0 */
/* Completion queues */
#ifndef MTHCA_VERBS_CQ_H
#define MTHCA_VERBS_CQ_H

#include <rdma/ib_verbs.h>

#include "../mem/db.h"
#include "../mem/ring.h"
#include "../prm/cq.h"

struct mthca_eq;
struct mthca_ucontext;

struct mthca_cq {
	struct ib_cq ib;
	struct mthca_ucontext *ucontext;
	spinlock_t lock;		/* cons_index, the CQEs and queues */
	struct mthca_ring ring;
	struct mthca_eq *eq;
	u32 cqn;
	u32 mask;			/* the ring's entries, less one */
	u32 cons_index;
	u32 arm_sn;			/* the PRM's cmd_sn; advanced by each completion event */
	struct mthca_db ci_db;
	struct mthca_db arm_db;
	struct list_head queues;	/* the kernel work queues that complete here */
	int armed;			/* read only once the adapter has stopped */
};

#define to_mthca_cq(ptr)	container_of(ptr, struct mthca_cq, ib)

static inline struct mthca_cqe *mthca_cqe_at(struct mthca_cq *cq, u32 index)
{
	return mthca_ring_at(&cq->ring, (index & cq->mask) * sizeof(struct mthca_cqe));
}

static inline bool mthca_cqe_is_sw_owned(const struct mthca_cqe *cqe)
{
	return !(READ_ONCE(cqe->owner) & MTHCA_OWNER_HARDWARE);
}

int mthca_arm_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags flags);
int mthca_create_cq(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr,
		    struct uverbs_attr_bundle *attrs);
int mthca_resize_cq(struct ib_cq *ibcq, unsigned int cqe, struct ib_udata *udata);
int mthca_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata);

#endif
