/* SPDX-License-Identifier: GPL-2.0 */
/* Protection domains */
#ifndef MTHCA_VERBS_PD_H
#define MTHCA_VERBS_PD_H

#include <rdma/ib_verbs.h>

struct mthca_dev;
struct mthca_ucontext;

#define MTHCA_NUM_PDS		SZ_32K

struct mthca_pd {
	struct ib_pd ib;
	struct mthca_ucontext *ucontext;
	u32 pdn;
};

#define to_mthca_pd(ptr)	container_of(ptr, struct mthca_pd, ib)

int mthca_alloc_pd(struct ib_pd *ibpd, struct ib_udata *udata);
int mthca_dealloc_pd(struct ib_pd *ibpd, struct ib_udata *udata);
int mthca_pds_init(struct mthca_dev *dev);
void mthca_pds_exit(struct mthca_dev *dev);

#endif
