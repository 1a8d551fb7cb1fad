// SPDX-License-Identifier: GPL-2.0
/* Commands for shared receive queues */

#include "object.h"
#include "srq.h"

int ib_uverbs_create_srq(struct uverbs_call *call)
{
	const struct ib_uverbs_create_srq *request = UVERBS_REQUEST(call);
	struct ib_uverbs_create_srq_resp *response = UVERBS_RESPONSE(call);
	struct uverbs_object *pd = ib_uverbs_find(call->file, UVERBS_PD, request->pd_handle), *srq;
	struct ib_srq_init_attr init = {
		.attr = { .max_wr = request->max_wr, .max_sge = request->max_sge },
		.event_handler = ib_uverbs_object_event,
	};
	int err;

	if (!pd)
		return -EINVAL;
	srq = ib_uverbs_alloc_object(call->file, UVERBS_SRQ, request->user_handle);
	if (IS_ERR(srq))
		return PTR_ERR(srq);
	init.srq_context = srq;
	response->srq_handle = srq->handle;

	err = ib_uverbs_commit_object(call->file, srq,
				      ib_user_create_srq(pd->pd, &init, ib_uverbs_udata(call)));
	response->max_wr = init.attr.max_wr;
	response->max_sge = init.attr.max_sge;
	return err;
}

int ib_uverbs_modify_srq(struct uverbs_call *call)
{
	const struct ib_uverbs_modify_srq *request = UVERBS_REQUEST(call);
	struct uverbs_object *srq = ib_uverbs_find(call->file, UVERBS_SRQ, request->srq_handle);
	struct ib_srq_attr attr = { .max_wr = request->max_wr, .srq_limit = request->srq_limit };

	if (!srq || request->attr_mask & ~(IB_SRQ_MAX_WR | IB_SRQ_LIMIT))
		return -EINVAL;
	return call->device->ops.modify_srq(srq->srq, &attr, request->attr_mask,
					    ib_uverbs_udata(call));
}

int ib_uverbs_query_srq(struct uverbs_call *call)
{
	const struct ib_uverbs_query_srq *request = UVERBS_REQUEST(call);
	struct ib_uverbs_query_srq_resp *response = UVERBS_RESPONSE(call);
	struct uverbs_object *srq = ib_uverbs_find(call->file, UVERBS_SRQ, request->srq_handle);
	struct ib_srq_attr attr = {};
	int err = srq ? call->device->ops.query_srq(srq->srq, &attr) : -EINVAL;

	response->max_wr = attr.max_wr;
	response->max_sge = attr.max_sge;
	response->srq_limit = attr.srq_limit;
	return err;
}

int ib_uverbs_destroy_srq(struct uverbs_call *call)
{
	const struct ib_uverbs_destroy_srq *request = UVERBS_REQUEST(call);
	struct ib_uverbs_destroy_srq_resp *response = UVERBS_RESPONSE(call);

	return ib_uverbs_destroy(call->file, UVERBS_SRQ, request->srq_handle,
				 &response->events_reported, NULL);
}
