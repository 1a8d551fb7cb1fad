// SPDX-License-Identifier: GPL-2.0
/* Commands for protection domains and memory regions */

#include <linux/mm.h>

#include "memory.h"
#include "object.h"

#define ACCESS_REMOTE_MODIFY	(IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_ATOMIC)
#define ACCESS_SUPPORTED	(IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_READ | \
				 ACCESS_REMOTE_MODIFY)
/* These flags are hints, which an MR may ignore. */
#define ACCESS_IGNORED		(IB_UVERBS_ACCESS_MW_BIND | IB_UVERBS_ACCESS_HUGETLB | \
				 IB_UVERBS_ACCESS_OPTIONAL_RANGE)
#define ACCESS_UNSUPPORTED	(IB_UVERBS_ACCESS_ON_DEMAND | IB_UVERBS_ACCESS_FLUSH_GLOBAL | \
				 IB_UVERBS_ACCESS_FLUSH_PERSISTENT)

int ib_uverbs_alloc_pd(struct uverbs_call *call)
{
	struct ib_uverbs_alloc_pd_resp *response = UVERBS_RESPONSE(call);
	struct uverbs_object *pd = ib_uverbs_alloc_object(call->file, UVERBS_PD, 0);

	if (IS_ERR(pd))
		return PTR_ERR(pd);
	response->pd_handle = pd->handle;
	return ib_uverbs_commit_object(call->file, pd,
				       ib_user_alloc_pd(call->device, ib_uverbs_udata(call)));
}

int ib_uverbs_dealloc_pd(struct uverbs_call *call)
{
	const struct ib_uverbs_dealloc_pd *request = UVERBS_REQUEST(call);

	return ib_uverbs_destroy(call->file, UVERBS_PD, request->pd_handle, NULL, NULL);
}

static int ib_uverbs_check_reg_mr(const struct ib_uverbs_reg_mr *request)
{
	u32 access = request->access_flags;

	if (access & ACCESS_UNSUPPORTED)
		return -EOPNOTSUPP;
	if (access & ~(ACCESS_SUPPORTED | ACCESS_IGNORED | IB_UVERBS_ACCESS_ZERO_BASED) ||
	    (access & ACCESS_REMOTE_MODIFY && !(access & IB_ACCESS_LOCAL_WRITE)))
		return -EINVAL;
	if (request->start > ULONG_MAX || request->length > SIZE_MAX ||
	    request->hca_va + request->length < request->hca_va ||
	    offset_in_page(request->start) != offset_in_page(request->hca_va))
		return -EINVAL;
	return 0;
}

int ib_uverbs_reg_mr(struct uverbs_call *call)
{
	const struct ib_uverbs_reg_mr *request = UVERBS_REQUEST(call);
	struct ib_uverbs_reg_mr_resp *response = UVERBS_RESPONSE(call);
	struct uverbs_object *pd = ib_uverbs_find(call->file, UVERBS_PD, request->pd_handle), *mr;
	int err = pd ? ib_uverbs_check_reg_mr(request) : -EINVAL;

	if (err)
		return err;
	mr = ib_uverbs_alloc_object(call->file, UVERBS_MR, 0);
	if (IS_ERR(mr))
		return PTR_ERR(mr);
	err = ib_uverbs_commit_object(call->file, mr,
				      ib_user_reg_mr(pd->pd, request->start, request->length,
						     request->hca_va,
						     request->access_flags & ACCESS_SUPPORTED,
						     ib_uverbs_udata(call)));
	if (err)
		return err;

	response->mr_handle = mr->handle;
	response->lkey = mr->mr->lkey;
	response->rkey = mr->mr->rkey;
	return 0;
}

int ib_uverbs_dereg_mr(struct uverbs_call *call)
{
	const struct ib_uverbs_dereg_mr *request = UVERBS_REQUEST(call);

	return ib_uverbs_destroy(call->file, UVERBS_MR, request->mr_handle, NULL, NULL);
}
