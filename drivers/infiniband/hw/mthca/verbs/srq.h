/* SPDX-License-Identifier: GPL-2.0 */
/* Shared receive queues */
#ifndef MTHCA_VERBS_SRQ_H
#define MTHCA_VERBS_SRQ_H

#include <rdma/ib_verbs.h>

#include "../mem/db.h"
#include "../mem/ring.h"

struct mthca_ucontext;

struct mthca_srq_slot {
	u64 wr_id;
	u32 next_free;
};

/* The free WQEs form a list that the adapter follows. The last of them is never posted. */
struct mthca_srq {
	struct ib_srq ib;
	struct mthca_ucontext *ucontext;
	spinlock_t lock;		/* the free list and posted */
	struct mthca_ring ring;
	struct mthca_db db;
	struct mthca_srq_slot *slots;
	u32 srqn;
	u32 size;
	u32 stride_shift;
	u32 max_sge;
	u32 first_free;
	u32 last_free;
	u32 last_posted;
	u32 posted;			/* WQEs since creation */
};

#define to_mthca_srq(ptr)	container_of(ptr, struct mthca_srq, ib)

u64 mthca_retire_srq_wqe(struct mthca_srq *srq, u32 offset);
int mthca_post_srq_recv(struct ib_srq *ibsrq, const struct ib_recv_wr *wr,
			const struct ib_recv_wr **bad_wr);
int mthca_create_srq(struct ib_srq *ibsrq, struct ib_srq_init_attr *init, struct ib_udata *udata);
int mthca_modify_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr, enum ib_srq_attr_mask mask,
		     struct ib_udata *udata);
int mthca_query_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr);
int mthca_destroy_srq(struct ib_srq *ibsrq, struct ib_udata *udata);

#endif
