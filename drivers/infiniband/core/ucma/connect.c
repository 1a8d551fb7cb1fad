// SPDX-License-Identifier: GPL-2.0
/* The commands that take an ID from its creation to a connection's end */

#include <linux/uaccess.h>
#include <rdma/ib_cm.h>

#include "connect.h"

/* ibacm gives a few records for one path, of which one will do. */
#define UCMA_MAX_PATHS		8
#define UCMA_USABLE_PATH	(IB_PATH_GMP | IB_PATH_PRIMARY | IB_PATH_BIDIRECTIONAL)

unsigned int rdma_ucm_max_backlog = 1024;

/* A failed resolution can be repeated at will, and each leaves an event. */
static int rdma_ucm_check_unread(const struct ucma_id *id)
{
	return READ_ONCE(id->unread) >= UCMA_MAX_UNREAD ? -ENOBUFS : 0;
}

static int rdma_ucm_set_path(struct ucma_id *id, const struct rdma_ucm_set_option *request)
{
	const struct ib_path_rec_data __user *paths = u64_to_user_ptr(request->optval);
	struct ib_path_rec_data data;
	struct sa_path_rec path;

	if (request->optlen % sizeof(data) || request->optlen > UCMA_MAX_PATHS * sizeof(data))
		return -EINVAL;
	for (unsigned int i = 0; i < request->optlen / sizeof(data); i++) {
		if (copy_from_user(&data, paths + i, sizeof(data)))
			return -EFAULT;
		if (data.flags != UCMA_USABLE_PATH)
			continue;
		ib_sa_unpack_path(data.path_rec, &path);
		return rdma_set_ib_path(id->cm_id, &path);
	}
	return -EINVAL;
}

int rdma_ucm_set_option(struct ucma_call *call)
{
	const struct rdma_ucm_set_option *request = &call->request.set_option;
	bool is_byte = request->optname == RDMA_OPTION_ID_TOS ||
		       request->optname == RDMA_OPTION_ID_ACK_TIMEOUT;
	struct rdma_cm_id *cm_id = call->id->cm_id;
	union { u8 byte; int word; } value;

	if (request->level == RDMA_OPTION_IB && request->optname == RDMA_OPTION_IB_PATH)
		return rdma_ucm_set_path(call->id, request);
	if (request->level != RDMA_OPTION_ID || request->optname > RDMA_OPTION_ID_ACK_TIMEOUT)
		return UCMA_NO_SUCH_OPTION;
	if (request->optlen != (is_byte ? sizeof(value.byte) : sizeof(value.word)))
		return -EINVAL;
	if (copy_from_user(&value, u64_to_user_ptr(request->optval),
			   is_byte ? sizeof(value.byte) : sizeof(value.word)))
		return -EFAULT;

	switch (request->optname) {
	case RDMA_OPTION_ID_REUSEADDR:
		return rdma_set_reuseaddr(cm_id, value.word);
	case RDMA_OPTION_ID_AFONLY:
		return rdma_set_afonly(cm_id, value.word);
	case RDMA_OPTION_ID_ACK_TIMEOUT:
		return rdma_set_ack_timeout(cm_id, value.byte);
	default:
		rdma_set_service_type(cm_id, value.byte);
		return 0;
	}
}

int rdma_ucm_bind_ip(struct ucma_call *call)
{
	struct sockaddr_in6 *address = &call->request.bind_ip.addr;

	if (!rdma_ucm_is_ip(address))
		return -EINVAL;
	return rdma_bind_addr(call->id->cm_id, (struct sockaddr *)address);
}

int rdma_ucm_bind(struct ucma_call *call)
{
	struct rdma_ucm_bind *request = &call->request.bind;

	if (request->reserved || !rdma_ucm_has_size(&request->addr, request->addr_size))
		return -EINVAL;
	return rdma_bind_addr(call->id->cm_id, (struct sockaddr *)&request->addr);
}

int rdma_ucm_listen(struct ucma_call *call)
{
	unsigned int limit = READ_ONCE(rdma_ucm_max_backlog);
	unsigned int backlog = min_not_zero(call->request.listen.backlog, limit);

	if (READ_ONCE(call->id->cm_id->state) == RDMA_CM_LISTEN)
		return -EINVAL;
	scoped_guard(spinlock, &rdma_ucm_lock)
		call->id->backlog = backlog;
	return rdma_listen(call->id->cm_id, backlog);
}

int rdma_ucm_resolve_ip(struct ucma_call *call)
{
	struct rdma_ucm_resolve_ip *request = &call->request.resolve_ip;

	if ((request->src_addr.sin6_family && !rdma_ucm_is_ip(&request->src_addr)) ||
	    !rdma_ucm_is_ip(&request->dst_addr))
		return -EINVAL;
	return rdma_ucm_check_unread(call->id) ?:
	       rdma_resolve_addr(call->id->cm_id, (struct sockaddr *)&request->src_addr,
				 (struct sockaddr *)&request->dst_addr, request->timeout_ms);
}

int rdma_ucm_resolve_addr(struct ucma_call *call)
{
	struct rdma_ucm_resolve_addr *request = &call->request.resolve_addr;

	if (request->reserved || !rdma_ucm_has_size(&request->dst_addr, request->dst_size) ||
	    (request->src_size && !rdma_ucm_has_size(&request->src_addr, request->src_size)))
		return -EINVAL;
	return rdma_ucm_check_unread(call->id) ?:
	       rdma_resolve_addr(call->id->cm_id,
				 request->src_size ? (struct sockaddr *)&request->src_addr : NULL,
				 (struct sockaddr *)&request->dst_addr, request->timeout_ms);
}

int rdma_ucm_resolve_route(struct ucma_call *call)
{
	return rdma_ucm_check_unread(call->id) ?:
	       rdma_resolve_route(call->id->cm_id, call->request.resolve_route.timeout_ms);
}

/* Only AF_IB lets a process choose its Q_Key. */
static struct rdma_conn_param rdma_ucm_import_conn(const struct rdma_cm_id *cm_id,
						   const struct rdma_ucm_conn_param *from)
{
	return (struct rdma_conn_param){
		.private_data = from->private_data,
		.private_data_len = from->private_data_len,
		.responder_resources = from->responder_resources,
		.initiator_depth = from->initiator_depth,
		.flow_control = from->flow_control,
		.retry_count = from->retry_count,
		.rnr_retry_count = from->rnr_retry_count,
		.srq = from->srq,
		.qp_num = from->qp_num & GENMASK(23, 0),
		.qkey = cm_id->route.addr.src_addr.ss_family == AF_IB ? from->qkey : 0,
	};
}

int rdma_ucm_connect(struct ucma_call *call)
{
	const struct rdma_ucm_conn_param *given = &call->request.connect.conn_param;
	struct rdma_conn_param param = rdma_ucm_import_conn(call->id->cm_id, given);

	return given->valid ? rdma_connect(call->id->cm_id, &param) : -EINVAL;
}

/* The uid is set first, since the peer's answer can come before rdma_accept() returns. */
int rdma_ucm_accept(struct ucma_call *call)
{
	const struct rdma_ucm_accept *request = &call->request.accept;
	struct ucma_id *id = call->id;
	struct rdma_conn_param param = rdma_ucm_import_conn(id->cm_id, &request->conn_param);

	if (!request->conn_param.valid)
		return rdma_accept(id->cm_id, NULL);
	scoped_guard(spinlock, &rdma_ucm_lock) {
		id->uid = id->has_uid ? id->uid : request->uid;
		id->has_uid = true;
	}
	return rdma_accept(id->cm_id, &param);
}

int rdma_ucm_reject(struct ucma_call *call)
{
	const struct rdma_ucm_reject *request = &call->request.reject;
	u8 reason = request->reason ?: IB_CM_REJ_CONSUMER_DEFINED;

	if (reason != IB_CM_REJ_CONSUMER_DEFINED && reason != IB_CM_REJ_VENDOR_OPTION_NOT_SUPPORTED)
		return -EINVAL;
	return rdma_reject(call->id->cm_id, request->private_data, request->private_data_len,
			   reason);
}

int rdma_ucm_notify(struct ucma_call *call)
{
	return rdma_notify(call->id->cm_id, call->request.notify.event);
}

int rdma_ucm_disconnect(struct ucma_call *call)
{
	return rdma_disconnect(call->id->cm_id);
}
