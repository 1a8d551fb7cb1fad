// SPDX-License-Identifier: GPL-2.0
/* Connections, and their counterpart for UD, which only learns the peer's QP */

#include <rdma/ib_cache.h>

#include "connect.h"
#include "header.h"
#include "id.h"
#include "multicast.h"

/* About 4 s, as 4.096 us * 2^n */
#define CMA_RESPONSE_TIMEOUT	20
#define CMA_RESPONSE_TIMEOUT_MS	4096
#define CMA_MAX_CM_RETRIES	15
#define CMA_MAX_RETRY_COUNT	7

static void rdma_cm_describe_rep(const struct ib_cm_event *cm_event, struct rdma_conn_param *conn)
{
	const struct ib_cm_rep_event_param *rep = &cm_event->param.rep_rcvd;

	*conn = (struct rdma_conn_param){
		.private_data = cm_event->private_data,
		.private_data_len = IB_CM_REP_PRIVATE_DATA_SIZE,
		.responder_resources = rep->responder_resources,
		.initiator_depth = rep->initiator_depth,
		.flow_control = rep->flow_control,
		.rnr_retry_count = rep->rnr_retry_count,
		.srq = rep->srq,
		.qp_num = rep->remote_qpn,
	};
}

static void rdma_cm_describe_sidr_rep(struct cma_id *id, const struct ib_cm_event *cm_event,
				      struct rdma_cm_event *event)
{
	const struct ib_cm_sidr_rep_event_param *rep = &cm_event->param.sidr_rep_rcvd;
	struct rdma_ud_param *ud = &event->param.ud;

	ud->private_data = cm_event->private_data;
	ud->private_data_len = IB_CM_SIDR_REP_PRIVATE_DATA_SIZE;
	if (rep->status != IB_SIDR_SUCCESS) {
		event->event = RDMA_CM_EVENT_UNREACHABLE;
		event->status = rep->status;
		return;
	}
	ud->qp_num = rep->qpn;
	ud->qkey = rep->qkey;
	event->status = rdma_cm_settle_qkey(id, rep->qkey) ?:
			ib_init_ah_attr_from_path(id->pub.device, id->pub.port_num, &id->path,
						  &ud->ah_attr, NULL);
	event->event = event->status ? RDMA_CM_EVENT_ADDR_ERROR : RDMA_CM_EVENT_ESTABLISHED;
}

/* Returns whether the consumer gets an event. */
static bool rdma_cm_translate_event(struct cma_id *id, const struct ib_cm_event *cm_event,
				    struct rdma_cm_event *event)
{
	guard(mutex)(&id->mutex);
	if (cm_event->event == IB_CM_TIMEWAIT_EXIT) {
		event->event = RDMA_CM_EVENT_TIMEWAIT_EXIT;
		return id->pub.state == RDMA_CM_DISCONNECT;
	}
	if (id->pub.state != RDMA_CM_CONNECT)
		return false;

	switch (cm_event->event) {
	case IB_CM_REQ_ERROR:
	case IB_CM_REP_ERROR:
	case IB_CM_SIDR_REQ_ERROR:
		event->event = RDMA_CM_EVENT_UNREACHABLE;
		event->status = -ETIMEDOUT;
		return true;
	case IB_CM_REP_RECEIVED:
		ib_prepare_cm_mra(id->cm_id);
		event->event = RDMA_CM_EVENT_CONNECT_RESPONSE;
		rdma_cm_describe_rep(cm_event, &event->param.conn);
		return true;
	case IB_CM_SIDR_REP_RECEIVED:
		rdma_cm_describe_sidr_rep(id, cm_event, event);
		return true;
	case IB_CM_RTU_RECEIVED:
	case IB_CM_USER_ESTABLISHED:
		event->event = RDMA_CM_EVENT_ESTABLISHED;
		return true;
	case IB_CM_REJ_RECEIVED:
		event->event = RDMA_CM_EVENT_REJECTED;
		event->status = cm_event->param.rej_rcvd.reason;
		event->param.conn.private_data = cm_event->private_data;
		event->param.conn.private_data_len = IB_CM_REJ_PRIVATE_DATA_SIZE;
		return true;
	case IB_CM_DREQ_ERROR:
	case IB_CM_DREQ_RECEIVED:
	case IB_CM_DREP_RECEIVED:
		event->event = RDMA_CM_EVENT_DISCONNECTED;
		event->status = cm_event->event == IB_CM_DREQ_ERROR ? -ETIMEDOUT : 0;
		return rdma_cm_set_state(id, RDMA_CM_DISCONNECT);
	default:
		return false;
	}
}

int rdma_cm_connection_handler(struct ib_cm_id *cm_id, const struct ib_cm_event *cm_event)
{
	struct cma_id *id = cm_id->context;
	struct rdma_cm_event event = {};

	guard(rwsem_write)(&id->handler_rwsem);
	if (rdma_cm_translate_event(id, cm_event, &event))
		rdma_cm_call_handler(id, &event);
	return 0;
}

/* Returns the length of the private data, which for IP starts with the addresses; or -EINVAL. */
static int rdma_cm_format_request(struct cma_id *id, const struct rdma_conn_param *param,
				  void *data, size_t room)
{
	size_t start = rdma_cm_source(id)->sa.sa_family == AF_IB ? 0 : sizeof(struct cma_header);
	size_t len = param->private_data ? param->private_data_len : 0;

	if (start + len > room)
		return -EINVAL;
	if (start)
		rdma_cm_format_header(data, rdma_cm_source(id), rdma_cm_destination(id));
	if (len)
		memcpy(data + start, param->private_data, len);
	return start + len;
}

static int rdma_cm_send_req(struct cma_id *id, struct ib_cm_id *cm_id,
			    const struct rdma_conn_param *param)
{
	u8 data[IB_CM_REQ_PRIVATE_DATA_SIZE] __aligned(4);
	int len = rdma_cm_format_request(id, param, data, sizeof(data));
	struct ib_cm_req_param req = {
		.primary_path = &id->path,
		.service_id = rdma_get_service_id(&id->pub, &rdma_cm_destination(id)->sa),
		.qp_num = param->qp_num,
		.qp_type = id->pub.qp_type,
		.starting_psn = id->starting_psn,
		.private_data = data,
		.private_data_len = len,
		.responder_resources = param->responder_resources,
		.initiator_depth = param->initiator_depth,
		.flow_control = param->flow_control,
		.retry_count = min_t(u8, param->retry_count, CMA_MAX_RETRY_COUNT),
		.rnr_retry_count = min_t(u8, param->rnr_retry_count, CMA_MAX_RETRY_COUNT),
		.remote_cm_response_timeout = CMA_RESPONSE_TIMEOUT,
		.local_cm_response_timeout = CMA_RESPONSE_TIMEOUT,
		.max_cm_retries = CMA_MAX_CM_RETRIES,
		.srq = param->srq,
	};

	return len < 0 ? len : ib_send_cm_req(cm_id, &req);
}

static int rdma_cm_send_sidr_req(struct cma_id *id, struct ib_cm_id *cm_id,
				 const struct rdma_conn_param *param)
{
	u8 data[IB_CM_SIDR_REQ_PRIVATE_DATA_SIZE] __aligned(4);
	int len = rdma_cm_format_request(id, param, data, sizeof(data));
	struct ib_cm_sidr_req_param req = {
		.path = &id->path,
		.service_id = rdma_get_service_id(&id->pub, &rdma_cm_destination(id)->sa),
		.timeout_ms = CMA_RESPONSE_TIMEOUT_MS,
		.private_data = data,
		.private_data_len = len,
		.max_cm_retries = CMA_MAX_CM_RETRIES,
	};

	return len < 0 ? len : ib_send_cm_sidr_req(cm_id, &req);
}

/**
 * rdma_connect() - ask the peer for a connection, or for the QP of its UD service
 * @id: one whose route is resolved
 * @param: the local QP; and up to 56 bytes of private data, or 180 for UD
 *
 * RDMA_CM_EVENT_CONNECT_RESPONSE, RDMA_CM_EVENT_REJECTED or RDMA_CM_EVENT_UNREACHABLE
 * follows; for UD, RDMA_CM_EVENT_ESTABLISHED or RDMA_CM_EVENT_UNREACHABLE.
 *
 * Return: 0, or an error, and then the call can be repeated.
 */
int rdma_connect(struct rdma_cm_id *id, struct rdma_conn_param *param)
{
	struct cma_id *priv = to_cma_id(id);
	struct ib_cm_id *cm_id;
	int err;

	guard(mutex)(&priv->mutex);
	if (id->state != RDMA_CM_ROUTE_RESOLVED)
		return -EINVAL;
	cm_id = ib_create_cm_id(id->device, rdma_cm_connection_handler, priv);
	if (IS_ERR(cm_id))
		return PTR_ERR(cm_id);
	err = id->qp_type == IB_QPT_UD ? rdma_cm_send_sidr_req(priv, cm_id, param) :
					 rdma_cm_send_req(priv, cm_id, param);
	if (err) {
		ib_destroy_cm_id(cm_id);
		return err;
	}
	WRITE_ONCE(priv->cm_id, cm_id);
	rdma_cm_set_state(priv, RDMA_CM_CONNECT);
	return 0;
}
EXPORT_SYMBOL_GPL(rdma_connect);

static bool rdma_cm_has_connection(const struct cma_id *id)
{
	return id->pub.state == RDMA_CM_CONNECT || id->pub.state == RDMA_CM_DISCONNECT;
}

static int rdma_cm_send_rep(struct cma_id *id, const struct rdma_conn_param *param)
{
	struct ib_cm_rep_param rep = {
		.qp_num = param->qp_num,
		.starting_psn = id->starting_psn,
		.private_data = param->private_data,
		.private_data_len = param->private_data_len,
		.responder_resources = param->responder_resources,
		.initiator_depth = param->initiator_depth,
		.flow_control = param->flow_control,
		.rnr_retry_count = min_t(u8, param->rnr_retry_count, CMA_MAX_RETRY_COUNT),
		.srq = param->srq,
	};

	return ib_send_cm_rep(id->cm_id, &rep);
}

static int rdma_cm_send_sidr_rep(struct cma_id *id, const struct rdma_conn_param *param)
{
	struct ib_cm_sidr_rep_param rep = {
		.qp_num = param->qp_num,
		.private_data = param->private_data,
		.private_data_len = param->private_data_len,
	};
	int err = rdma_cm_settle_qkey(id, param->qkey);

	rep.qkey = id->qkey;
	return err ?: ib_send_cm_sidr_rep(id->cm_id, &rep);
}

/**
 * rdma_accept() - accept a request, or confirm the peer's response
 * @id: from RDMA_CM_EVENT_CONNECT_REQUEST, or after RDMA_CM_EVENT_CONNECT_RESPONSE
 * @param: the local QP, which is ready; NULL to confirm, after which no event follows
 *
 * Return: 0 or an error.
 */
int rdma_accept(struct rdma_cm_id *id, struct rdma_conn_param *param)
{
	struct cma_id *priv = to_cma_id(id);

	guard(mutex)(&priv->mutex);
	if (!rdma_cm_has_connection(priv))
		return -EINVAL;
	if (!param)
		return ib_send_cm_rtu(priv->cm_id, NULL, 0);
	return id->qp_type == IB_QPT_UD ? rdma_cm_send_sidr_rep(priv, param) :
					  rdma_cm_send_rep(priv, param);
}
EXPORT_SYMBOL_GPL(rdma_accept);

/**
 * rdma_reject() - reject a request, or the peer's response
 * @id: one that is not established
 * @private_data: for the peer's consumer, or NULL
 * @private_data_len: its size
 * @reason: from &enum ib_cm_rej_reason
 *
 * Return: 0 or an error.
 */
int rdma_reject(struct rdma_cm_id *id, const void *private_data, u8 private_data_len, u8 reason)
{
	struct cma_id *priv = to_cma_id(id);
	struct ib_cm_sidr_rep_param rep = {
		.status = IB_SIDR_REJECT,
		.private_data = private_data,
		.private_data_len = private_data_len,
	};

	guard(mutex)(&priv->mutex);
	if (!rdma_cm_has_connection(priv))
		return -EINVAL;
	if (id->qp_type == IB_QPT_UD)
		return ib_send_cm_sidr_rep(priv->cm_id, &rep);
	return ib_send_cm_rej(priv->cm_id, reason, NULL, 0, private_data, private_data_len);
}
EXPORT_SYMBOL_GPL(rdma_reject);

/**
 * rdma_notify() - ib_cm_notify() for an ID
 * @id: an accepted one
 * @event: must be IB_EVENT_COMM_EST
 *
 * Context: Any.
 * Return: 0, -EISCONN if it is established already, or -EINVAL.
 */
int rdma_notify(struct rdma_cm_id *id, enum ib_event_type event)
{
	struct cma_id *priv = to_cma_id(id);
	struct ib_cm_id *cm_id;

	guard(spinlock_irqsave)(&priv->notify_lock);
	cm_id = READ_ONCE(priv->cm_id);
	return cm_id ? ib_cm_notify(cm_id, event) : -EINVAL;
}
EXPORT_SYMBOL_GPL(rdma_notify);

/**
 * rdma_disconnect() - send a DREQ, or the DREP that the peer is owed
 * @id: one that has connected or been accepted
 *
 * Return: 0, also if neither is due; or an error.
 */
int rdma_disconnect(struct rdma_cm_id *id)
{
	struct cma_id *priv = to_cma_id(id);
	int err;

	guard(mutex)(&priv->mutex);
	if (!rdma_cm_has_connection(priv))
		return -EINVAL;
	err = ib_send_cm_dreq(priv->cm_id, NULL, 0);
	if (err == -EINVAL)
		err = ib_send_cm_drep(priv->cm_id, NULL, 0);
	return err == -EINVAL ? 0 : err;
}
EXPORT_SYMBOL_GPL(rdma_disconnect);

/* A connected QP allows no remote access until it has a connection. */
static int rdma_cm_init_unconnected_qp(struct cma_id *id, struct ib_qp_attr *attr, int *mask)
{
	bool is_ud = id->pub.qp_type == IB_QPT_UD;
	int err = is_ud ? rdma_cm_settle_qkey(id, 0) : 0;

	*attr = (struct ib_qp_attr){
		.qp_state = attr->qp_state,
		.port_num = id->pub.port_num,
		.qkey = id->qkey,
	};
	*mask = IB_QP_STATE | IB_QP_PKEY_INDEX | IB_QP_PORT |
		(is_ud ? IB_QP_QKEY : IB_QP_ACCESS_FLAGS);
	return err ?: ib_find_cached_pkey(id->pub.device, id->pub.port_num, rdma_cm_link(id)->pkey,
					  &attr->pkey_index);
}

/**
 * rdma_init_qp_attr() - fill in the attributes for a state transition of an ID's QP
 * @id: one that has an adapter
 * @attr: its qp_state is INIT; or RTR or RTS, once the peer's request or response is there
 * @mask: gets the attributes that were filled in
 *
 * Return: 0 or an error.
 */
int rdma_init_qp_attr(struct rdma_cm_id *id, struct ib_qp_attr *attr, int *mask)
{
	struct cma_id *priv = to_cma_id(id);
	int err;

	guard(mutex)(&priv->mutex);
	if (!id->device || rdma_cm_is_dead(priv))
		return -EINVAL;
	if (id->qp_type == IB_QPT_UD || !rdma_cm_has_connection(priv))
		return rdma_cm_init_unconnected_qp(priv, attr, mask);

	err = ib_cm_init_qp_attr(priv->cm_id, attr, mask);
	attr->rq_psn = priv->starting_psn;
	if (priv->has_ack_timeout)
		attr->timeout = priv->ack_timeout;
	return err;
}
EXPORT_SYMBOL_GPL(rdma_init_qp_attr);
