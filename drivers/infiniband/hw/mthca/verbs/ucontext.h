/* SPDX-License-Identifier: GPL-2.0 */
/* The context of a process: its UAR, and its pages of doorbell records */
#ifndef MTHCA_VERBS_UCONTEXT_H
#define MTHCA_VERBS_UCONTEXT_H

#include <rdma/ib_verbs.h>
#include <rdma/uverbs_ioctl.h>

#include "../dev.h"
#include "../prm/doorbell.h"

struct address_space;
struct ib_umem;
struct vm_area_struct;

#define MTHCA_NO_PDN	U32_MAX

/* Each object has a pointer to one of these, which is NULL if the kernel owns the object. */
struct mthca_ucontext {
	struct ib_ucontext ib;
	u32 uar_index;
	struct address_space *mapping;	/* NULL until the process has mapped its UAR */
	u32 cq_pdn;			/* of its CQs' rings; see mthca_mr_may_hold_cq() */
	struct mutex mutex;		/* db_pages */
	struct ib_umem *db_pages[MTHCA_UARC_SIZE / MTHCA_PAGE_SIZE];
};

#define to_mthca_ucontext(ptr)	container_of(ptr, struct mthca_ucontext, ib)

static inline struct mthca_ucontext *mthca_udata_ucontext(struct ib_udata *udata)
{
	return rdma_udata_to_drv_context(udata, struct mthca_ucontext, ib);
}

static inline u32 mthca_uar_index(const struct mthca_dev *dev,
				  const struct mthca_ucontext *ucontext)
{
	return ucontext ? ucontext->uar_index : dev->uar_index;
}

int mthca_alloc_ucontext(struct ib_ucontext *ibctx, struct ib_udata *udata);
void mthca_dealloc_ucontext(struct ib_ucontext *ibctx);
int mthca_mmap_uar(struct ib_ucontext *ibctx, struct vm_area_struct *vma);
void mthca_revoke_user_uars(struct mthca_hca *hca);
int mthca_map_user_db(struct mthca_ucontext *ucontext, struct mthca_db *db, u64 page_addr,
		      u32 index);

#endif
