// SPDX-License-Identifier: GPL-2.0
/* Commands for protection domains and memory regions */

#include <linux/mm.h>

#include "memory.h"
#include "object.h"

#define REMOTE_CHANGE	(IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_ATOMIC)
#define RIGHTS		(IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_READ | REMOTE_CHANGE)
/* These ask for nothing that a region must do. */
#define HINTS		(IB_UVERBS_ACCESS_MW_BIND | IB_UVERBS_ACCESS_HUGETLB | \
			 IB_UVERBS_ACCESS_OPTIONAL_RANGE)
#define NOT_OFFERED	(IB_UVERBS_ACCESS_ON_DEMAND | IB_UVERBS_ACCESS_FLUSH_GLOBAL | \
			 IB_UVERBS_ACCESS_FLUSH_PERSISTENT)

int uverbs_alloc_pd(struct uverbs_call *call)
{
	struct ib_uverbs_alloc_pd_resp *response = UVERBS_RESPONSE(call);
	struct uverbs_object *pd = uverbs_begin_object(call->file, UVERBS_PD, 0);

	if (!pd)
		return -ENOMEM;
	response->pd_handle = pd->handle;
	return uverbs_complete_object(call->file, pd,
				      ib_alloc_pd_user(call->device, uverbs_udata(call)));
}

int uverbs_dealloc_pd(struct uverbs_call *call)
{
	const struct ib_uverbs_dealloc_pd *request = UVERBS_REQUEST(call);

	return uverbs_destroy(call->file, UVERBS_PD, request->pd_handle, NULL, NULL);
}

static int check_region(const struct ib_uverbs_reg_mr *request)
{
	u32 access = request->access_flags;

	if (access & NOT_OFFERED)
		return -EOPNOTSUPP;
	if (access & ~(RIGHTS | HINTS | IB_UVERBS_ACCESS_ZERO_BASED) ||
	    (access & REMOTE_CHANGE && !(access & IB_ACCESS_LOCAL_WRITE)))
		return -EINVAL;
	if (request->start > ULONG_MAX || request->length > SIZE_MAX ||
	    request->hca_va + request->length < request->hca_va ||
	    offset_in_page(request->start) != offset_in_page(request->hca_va))
		return -EINVAL;
	return 0;
}

int uverbs_reg_mr(struct uverbs_call *call)
{
	const struct ib_uverbs_reg_mr *request = UVERBS_REQUEST(call);
	struct ib_uverbs_reg_mr_resp *response = UVERBS_RESPONSE(call);
	struct uverbs_object *pd = uverbs_find(call->file, UVERBS_PD, request->pd_handle), *mr;
	int err = pd ? check_region(request) : -EINVAL;

	if (err)
		return err;
	mr = uverbs_begin_object(call->file, UVERBS_MR, 0);
	if (!mr)
		return -ENOMEM;
	err = uverbs_complete_object(call->file, mr,
				     ib_reg_mr_user(pd->pd, request->start, request->length,
						    request->hca_va, request->access_flags & RIGHTS,
						    uverbs_udata(call)));
	if (err)
		return err;

	response->mr_handle = mr->handle;
	response->lkey = mr->mr->lkey;
	response->rkey = mr->mr->rkey;
	return 0;
}

int uverbs_dereg_mr(struct uverbs_call *call)
{
	const struct ib_uverbs_dereg_mr *request = UVERBS_REQUEST(call);

	return uverbs_destroy(call->file, UVERBS_MR, request->mr_handle, NULL, NULL);
}
