// SPDX-License-Identifier: GPL-2.0
/* Commands for queue pairs. The driver checks the values. A process cannot create QP0 or QP1. */

#include <linux/capability.h>

#include "multicast.h"
#include "object.h"
#include "partition.h"
#include "qp.h"

#define QKEY_IS_PRIVILEGED	BIT(31)

static int ib_uverbs_find_queues(struct uverbs_file *file,
				 const struct ib_uverbs_ex_create_qp *request,
				 struct ib_qp_init_attr *init)
{
	struct uverbs_object *send = ib_uverbs_find(file, UVERBS_CQ, request->send_cq_handle);
	struct uverbs_object *recv = ib_uverbs_find(file, UVERBS_CQ, request->recv_cq_handle);
	struct uverbs_object *srq = ib_uverbs_find(file, UVERBS_SRQ, request->srq_handle);

	if (!send || !recv || (request->is_srq && !srq))
		return -EINVAL;
	init->send_cq = send->cq;
	init->recv_cq = recv->cq;
	init->srq = request->is_srq ? srq->srq : NULL;
	return 0;
}

static int ib_uverbs_check_qp_type(u8 type)
{
	if (type == IB_QPT_RC || type == IB_QPT_UC || type == IB_QPT_UD)
		return 0;
	if (type == IB_UVERBS_QPT_DRIVER ||
	    (type >= IB_UVERBS_QPT_RAW_PACKET && type <= IB_UVERBS_QPT_XRC_TGT))
		return -EOPNOTSUPP;
	return -EINVAL;
}

/* These members have the same names in the kernel's structure and in three of the ABI's. */
#define COPY_CAPACITIES(to, from) do {				\
	typeof(to) __to = (to);					\
	typeof(from) __from = (from);				\
								\
	__to->max_send_wr = __from->max_send_wr;		\
	__to->max_send_sge = __from->max_send_sge;		\
	__to->max_inline_data = __from->max_inline_data;	\
	__to->max_recv_wr = __from->max_recv_wr;		\
	__to->max_recv_sge = __from->max_recv_sge;		\
} while (0)

/* These members have the same names in ib_qp_attr and in the ABI's structures. */
#define COPY_ATTRIBUTES(to, from) do {					\
	typeof(to) __to = (to);						\
	typeof(from) __from = (from);					\
									\
	__to->qp_state = __from->qp_state;				\
	__to->cur_qp_state = __from->cur_qp_state;			\
	__to->port_num = __from->port_num;				\
	__to->pkey_index = __from->pkey_index;				\
	__to->qkey = __from->qkey;					\
	__to->qp_access_flags = __from->qp_access_flags;		\
	__to->path_mtu = __from->path_mtu;				\
	__to->dest_qp_num = __from->dest_qp_num;			\
	__to->rq_psn = __from->rq_psn;					\
	__to->max_dest_rd_atomic = __from->max_dest_rd_atomic;		\
	__to->min_rnr_timer = __from->min_rnr_timer;			\
	__to->sq_psn = __from->sq_psn;					\
	__to->max_rd_atomic = __from->max_rd_atomic;			\
	__to->timeout = __from->timeout;				\
	__to->retry_cnt = __from->retry_cnt;				\
	__to->rnr_retry = __from->rnr_retry;				\
	__to->path_mig_state = __from->path_mig_state;			\
	__to->alt_port_num = __from->alt_port_num;			\
	__to->alt_pkey_index = __from->alt_pkey_index;			\
	__to->alt_timeout = __from->alt_timeout;			\
} while (0)

/* Reads only the members before comp_mask, which the plain request has too. */
static int ib_uverbs_add_qp(struct uverbs_call *call, const struct ib_uverbs_ex_create_qp *request)
{
	struct ib_uverbs_create_qp_resp *response = UVERBS_RESPONSE(call);
	struct uverbs_object *pd = ib_uverbs_find(call->file, UVERBS_PD, request->pd_handle), *qp;
	struct ib_qp_init_attr init = {
		.qp_type = request->qp_type,
		.sq_sig_type = request->sq_sig_all ? IB_SIGNAL_ALL_WR : IB_SIGNAL_REQ_WR,
		.event_handler = ib_uverbs_object_event,
	};
	int err;

	if (!pd)
		return -EINVAL;
	err = ib_uverbs_check_qp_type(request->qp_type) ?:
	      ib_uverbs_find_queues(call->file, request, &init);
	if (err)
		return err;
	qp = ib_uverbs_alloc_object(call->file, UVERBS_QP, request->user_handle);
	if (IS_ERR(qp))
		return PTR_ERR(qp);
	init.qp_context = qp;
	COPY_CAPACITIES(&init.cap, request);

	err = ib_uverbs_commit_object(call->file, qp,
				      ib_user_create_qp(pd->pd, &init, ib_uverbs_udata(call)));
	if (err)
		return err;
	response->qp_handle = qp->handle;
	response->qpn = qp->qp->qp_num;
	COPY_CAPACITIES(response, &init.cap);
	return 0;
}

static_assert(sizeof(struct ib_uverbs_create_qp) ==
	      offsetof(struct ib_uverbs_create_qp, user_handle) +
	      offsetof(struct ib_uverbs_ex_create_qp, comp_mask));

int ib_uverbs_create_qp(struct uverbs_call *call)
{
	return ib_uverbs_add_qp(call, UVERBS_REQUEST(call) +
				      offsetof(struct ib_uverbs_create_qp, user_handle));
}

int ib_uverbs_create_qp_ex(struct uverbs_call *call)
{
	const struct ib_uverbs_ex_create_qp *request = UVERBS_REQUEST(call);
	struct ib_uverbs_ex_create_qp_resp *response = UVERBS_RESPONSE(call);

	if (request->comp_mask || request->create_flags)
		return -EOPNOTSUPP;
	response->response_length = sizeof(*response);
	return ib_uverbs_add_qp(call, request);
}

static void ib_uverbs_ah_attr_from_user(struct rdma_ah_attr *to,
					const struct ib_uverbs_qp_dest *from)
{
	*to = (struct rdma_ah_attr){
		.type = RDMA_AH_ATTR_TYPE_IB,
		.port_num = from->port_num,
		.ib = { .dlid = from->dlid, .src_path_bits = from->src_path_bits },
		.sl = from->sl,
		.static_rate = from->static_rate,
		.ah_flags = from->is_global ? IB_AH_GRH : 0,
		.grh = {
			.flow_label = from->flow_label,
			.sgid_index = from->sgid_index,
			.hop_limit = from->hop_limit,
			.traffic_class = from->traffic_class,
		},
	};
	memcpy(to->grh.dgid.raw, from->dgid, sizeof(from->dgid));
}

static void ib_uverbs_ah_attr_to_user(struct ib_uverbs_qp_dest *to, const struct rdma_ah_attr *from)
{
	*to = (struct ib_uverbs_qp_dest){
		.port_num = from->port_num,
		.dlid = from->ib.dlid,
		.src_path_bits = from->ib.src_path_bits,
		.sl = from->sl,
		.static_rate = from->static_rate,
		.is_global = from->ah_flags & IB_AH_GRH,
		.flow_label = from->grh.flow_label,
		.sgid_index = from->grh.sgid_index,
		.hop_limit = from->grh.hop_limit,
		.traffic_class = from->grh.traffic_class,
	};
	memcpy(to->dgid, from->grh.dgid.raw, sizeof(to->dgid));
}

int ib_uverbs_modify_qp(struct uverbs_call *call)
{
	const struct ib_uverbs_modify_qp *request = UVERBS_REQUEST(call);
	struct uverbs_object *qp = ib_uverbs_find(call->file, UVERBS_QP, request->qp_handle);
	struct ib_qp_attr attr = { .en_sqd_async_notify = request->en_sqd_async_notify };
	u32 mask = request->attr_mask;

	if (!qp || (mask & IB_QP_AV && !rdma_is_port_valid(call->device, request->dest.port_num)))
		return -EINVAL;
	/* A controlled Q_Key would let the process send to QP1 of any port. */
	if (mask & IB_QP_QKEY && request->qkey & QKEY_IS_PRIVILEGED && !capable(CAP_NET_RAW))
		return -EPERM;

	COPY_ATTRIBUTES(&attr, request);
	ib_uverbs_ah_attr_from_user(&attr.ah_attr, &request->dest);
	ib_uverbs_ah_attr_from_user(&attr.alt_ah_attr, &request->alt_dest);
	return ib_uverbs_modify_checked(call->file, qp, &attr, mask);
}

int ib_uverbs_query_qp(struct uverbs_call *call)
{
	const struct ib_uverbs_query_qp *request = UVERBS_REQUEST(call);
	struct ib_uverbs_query_qp_resp *response = UVERBS_RESPONSE(call);
	struct uverbs_object *qp = ib_uverbs_find(call->file, UVERBS_QP, request->qp_handle);
	struct ib_qp_init_attr init = {};
	struct ib_qp_attr attr = {};
	int err;

	err = qp ? call->device->ops.query_qp(qp->qp, &attr, request->attr_mask, &init) : -EINVAL;
	if (err)
		return err;

	COPY_ATTRIBUTES(response, &attr);
	COPY_CAPACITIES(response, &init.cap);
	ib_uverbs_ah_attr_to_user(&response->dest, &attr.ah_attr);
	ib_uverbs_ah_attr_to_user(&response->alt_dest, &attr.alt_ah_attr);
	response->sq_draining = attr.sq_draining;
	response->sq_sig_all = init.sq_sig_type == IB_SIGNAL_ALL_WR;
	return 0;
}

int ib_uverbs_destroy_qp(struct uverbs_call *call)
{
	const struct ib_uverbs_destroy_qp *request = UVERBS_REQUEST(call);
	struct ib_uverbs_destroy_qp_resp *response = UVERBS_RESPONSE(call);

	return ib_uverbs_destroy(call->file, UVERBS_QP, request->qp_handle,
				 &response->events_reported, NULL);
}

int ib_uverbs_attach_mcast(struct uverbs_call *call)
{
	const struct ib_uverbs_attach_mcast *request = UVERBS_REQUEST(call);
	struct uverbs_object *qp = ib_uverbs_find(call->file, UVERBS_QP, request->qp_handle);

	if (!qp)
		return -EINVAL;
	return ib_uverbs_mcast_attach(qp->qp, &qp->groups, request->gid, request->mlid);
}

int ib_uverbs_detach_mcast(struct uverbs_call *call)
{
	const struct ib_uverbs_detach_mcast *request = UVERBS_REQUEST(call);
	struct uverbs_object *qp = ib_uverbs_find(call->file, UVERBS_QP, request->qp_handle);

	if (!qp)
		return -EINVAL;
	return ib_uverbs_mcast_detach(qp->qp, &qp->groups, request->gid, request->mlid);
}
