/* SPDX-License-Identifier: GPL-2.0 */
/* Memory regions */
#ifndef MTHCA_VERBS_MR_H
#define MTHCA_VERBS_MR_H

#include <rdma/ib_verbs.h>

struct ib_umem;
struct mthca_pd;
struct mthca_ring;
struct mthca_ucontext;

struct mthca_mr {
	struct ib_mr ib;
	struct mthca_pd *pd;		/* this and the rest only in a user region */
	struct ib_umem *umem;
	unsigned long first_segment;	/* in the MTT */
	u64 iova;
	int access;
};

#define to_mthca_mr(ptr)	container_of(ptr, struct mthca_mr, ib)

struct ib_mr *mthca_get_dma_mr(struct ib_pd *ibpd, int access);
struct ib_mr *mthca_reg_user_mr(struct ib_pd *ibpd, u64 start, u64 length, u64 iova, int access,
				struct ib_dmah *dmah, struct ib_udata *udata);
int mthca_dereg_mr(struct ib_mr *ibmr, struct ib_udata *udata);
int mthca_check_user_ring(struct mthca_ucontext *ucontext, struct mthca_ring *ring, u32 lkey,
			  size_t size, u32 pd, bool for_cq);

#endif
