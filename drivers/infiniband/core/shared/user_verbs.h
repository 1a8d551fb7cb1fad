/* SPDX-License-Identifier: GPL-2.0 */
/* Creating verbs objects for the calling process, for ib_uverbs */
#ifndef IB_CORE_SHARED_USER_VERBS_H
#define IB_CORE_SHARED_USER_VERBS_H

#include <rdma/uverbs_ioctl.h>

struct ib_ucontext *ib_user_alloc_context(struct ib_device *device, struct ib_udata *udata);
void ib_user_dealloc_context(struct ib_ucontext *context);
struct ib_pd *ib_user_alloc_pd(struct ib_device *device, struct ib_udata *udata);
struct ib_mr *ib_user_reg_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova, int access,
			     struct ib_udata *udata);
struct ib_cq *ib_user_create_cq(const struct ib_cq *model, const struct ib_cq_init_attr *attr,
				struct uverbs_attr_bundle *attrs);
struct ib_srq *ib_user_create_srq(struct ib_pd *pd, struct ib_srq_init_attr *attr,
				  struct ib_udata *udata);
struct ib_qp *ib_user_create_qp(struct ib_pd *pd, struct ib_qp_init_attr *attr,
				struct ib_udata *udata);

#endif
