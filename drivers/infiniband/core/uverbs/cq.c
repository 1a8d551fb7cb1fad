// SPDX-License-Identifier: GPL-2.0
/* Commands for completion queues */

#include "cq.h"
#include "object.h"

static struct ib_cq *ib_uverbs_new_cq(struct uverbs_call *call, struct uverbs_object *object)
{
	const struct ib_uverbs_create_cq *request = UVERBS_REQUEST(call);
	struct ib_cq_init_attr attr = { .cqe = request->cqe, .comp_vector = request->comp_vector };
	struct ib_cq model = {
		.device = call->device,
		.cq_context = object,
		.comp_handler = ib_uverbs_comp_handler,
		.event_handler = ib_uverbs_object_event,
	};
	int err = 0;

	if (request->comp_channel >= 0)
		err = ib_uverbs_attach_to_channel(&object->completions, call->file,
						  request->comp_channel, request->user_handle);
	return err ? ERR_PTR(err) : ib_user_create_cq(&model, &attr, &call->attrs);
}

int ib_uverbs_create_cq(struct uverbs_call *call)
{
	const struct ib_uverbs_create_cq *request = UVERBS_REQUEST(call);
	struct ib_uverbs_create_cq_resp *response = UVERBS_RESPONSE(call);
	struct uverbs_object *cq = ib_uverbs_alloc_object(call->file, UVERBS_CQ,
							  request->user_handle);
	int err = PTR_ERR_OR_ZERO(cq) ?:
		  ib_uverbs_commit_object(call->file, cq, ib_uverbs_new_cq(call, cq));

	if (err)
		return err;
	response->cq_handle = cq->handle;
	response->cqe = cq->cq->cqe;
	return 0;
}

int ib_uverbs_resize_cq(struct uverbs_call *call)
{
	const struct ib_uverbs_resize_cq *request = UVERBS_REQUEST(call);
	struct ib_uverbs_resize_cq_resp *response = UVERBS_RESPONSE(call);
	struct uverbs_object *cq = ib_uverbs_find(call->file, UVERBS_CQ, request->cq_handle);
	int err;

	if (!cq)
		return -EINVAL;
	err = call->device->ops.resize_user_cq(cq->cq, request->cqe, ib_uverbs_udata(call));
	response->cqe = cq->cq->cqe;
	return err;
}

int ib_uverbs_destroy_cq(struct uverbs_call *call)
{
	const struct ib_uverbs_destroy_cq *request = UVERBS_REQUEST(call);
	struct ib_uverbs_destroy_cq_resp *response = UVERBS_RESPONSE(call);

	return ib_uverbs_destroy(call->file, UVERBS_CQ, request->cq_handle,
				 &response->async_events_reported, &response->comp_events_reported);
}
