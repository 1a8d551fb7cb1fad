// SPDX-License-Identifier: GPL-2.0
/*
 * Listeners, and the requests that they get. All listeners on a port share the CM's ID for
 * its service, so a request finds its own by the table of ports.
 */

#include <linux/slab.h>
#include <net/net_namespace.h>
#include <rdma/ib_cache.h>

#include "bind.h"
#include "connect.h"
#include "header.h"
#include "id.h"
#include "ip.h"
#include "listen.h"
#include "ports.h"
#include "resolve.h"

static LIST_HEAD(rdma_cm_wildcards);

/* A REQ or a SIDR_REQ */
struct cma_request {
	struct ib_cm_id *cm_id;
	enum ib_qp_type qp_type;
	u32 port_num;
	struct sa_path_rec *path;	/* NULL for UD */
	struct rdma_dev_addr link;
	const char *fault;		/* why no listener takes it */
	bool has_ip;
	union cma_address local, peer;
	struct rdma_cm_event event;
};

static void rdma_cm_read_req(struct cma_request *request, const struct ib_cm_req_event_param *req)
{
	request->qp_type = req->qp_type;
	request->port_num = req->port;
	request->path = req->primary_path;
	request->link.sgid = req->primary_path->sgid;
	request->link.dgid = req->primary_path->dgid;
	request->link.pkey = be16_to_cpu(req->primary_path->pkey);
	request->event.param.conn = (struct rdma_conn_param){
		.private_data_len = IB_CM_REQ_PRIVATE_DATA_SIZE,
		.responder_resources = req->responder_resources,
		.initiator_depth = req->initiator_depth,
		.flow_control = req->flow_control,
		.retry_count = req->retry_count,
		.rnr_retry_count = req->rnr_retry_count,
		.srq = req->srq,
		.qp_num = req->remote_qpn,
	};
}

/* Both kinds of event have their private data in the same place. */
static void rdma_cm_read_request(struct cma_request *request, const struct ib_cm_event *cm_event)
{
	if (cm_event->event == IB_CM_REQ_RECEIVED) {
		rdma_cm_read_req(request, &cm_event->param.req_rcvd);
	} else {
		request->qp_type = IB_QPT_UD;
		request->port_num = cm_event->param.sidr_req_rcvd.port;
		request->link.pkey = cm_event->param.sidr_req_rcvd.pkey;
		rdma_query_gid(request->cm_id->device, request->port_num, 0, &request->link.sgid);
		request->event.param.ud.private_data_len = IB_CM_SIDR_REQ_PRIVATE_DATA_SIZE;
	}
	request->event.event = RDMA_CM_EVENT_CONNECT_REQUEST;
	request->event.param.conn.private_data = cm_event->private_data;
	request->fault = rdma_cm_parse_header(cm_event->private_data, &request->peer,
					      &request->local);
	request->has_ip = !request->fault;
	request->fault = request->fault ?: "nothing listens at its address";
	rdma_cm_set_port(&request->local, be64_to_cpu(request->cm_id->service_id));
}

static bool rdma_cm_takes_ip_request(struct cma_id *listener, struct cma_request *request)
{
	const union cma_address *bound = rdma_cm_source(listener);
	bool is_wildcard = rdma_cm_is_wildcard(bound);

	if (!request->has_ip || (bound->sa.sa_family != request->local.sa.sa_family &&
				 (listener->afonly || !is_wildcard)))
		return false;
	request->link.net = rdma_cm_link(listener)->net;
	if (rdma_cm_find_arrival(&request->link, request->cm_id->device, request->port_num,
				 &request->local, &request->peer)) {
		request->fault = "no IPoIB interface there has its address and a route back";
		return false;
	}
	return is_wildcard || rdma_cm_is_same_host(bound, &request->local);
}

static bool rdma_cm_takes_request(struct cma_id *listener, struct cma_request *request)
{
	struct ib_device *device = request->cm_id->device;

	if (!listener->is_listening || rdma_cm_is_dead(listener) ||
	    (listener->pub.device && listener->pub.device != device) ||
	    !rdma_dev_access_netns(device, rdma_cm_link(listener)->net))
		return false;
	if (listener->pub.qp_type != request->qp_type) {
		request->fault = "its transport service type is not the listener's";
		return false;
	}
	if (rdma_cm_source(listener)->sa.sa_family != AF_IB)
		return rdma_cm_takes_ip_request(listener, request);
	return !listener->pub.device || listener->pub.port_num == request->port_num;
}

static struct cma_id *rdma_cm_get_listener(struct cma_request *request)
{
	u64 service = be64_to_cpu(request->cm_id->service_id);
	struct cma_id *listener = NULL;

	guard(mutex)(&rdma_cm_mutex);
	while ((listener = rdma_cm_next_on_port(service, listener))) {
		if (rdma_cm_takes_request(listener, request)) {
			refcount_inc(&listener->refcount);
			return listener;
		}
	}
	return NULL;
}

static void rdma_cm_address_new_id(struct cma_id *id, struct cma_id *listener,
				   struct cma_request *request)
{
	struct rdma_conn_param *param = &request->event.param.conn;
	struct sockaddr_ib ib = {
		.sib_family = AF_IB,
		.sib_pkey = cpu_to_be16(request->link.pkey),
		.sib_addr = request->link.dgid,
	};

	request->link.net = rdma_cm_link(id)->net;
	*rdma_cm_link(id) = request->link;
	if (request->path) {
		id->path = *request->path;
		id->pub.route.path_rec = &id->path;
	}
	if (rdma_cm_source(listener)->sa.sa_family != AF_IB) {
		*rdma_cm_source(id) = request->local;
		*rdma_cm_destination(id) = request->peer;
		param->private_data += sizeof(struct cma_header);
		param->private_data_len -= sizeof(struct cma_header);
		return;
	}
	rdma_cm_destination(id)->ib = ib;
	ib.sib_addr = request->link.sgid;
	ib.sib_sid = request->cm_id->service_id;
	ib.sib_sid_mask = cpu_to_be64(U64_MAX);
	rdma_cm_source(id)->ib = ib;
}

/* The new ID's handler_rwsem is held, so that the request is its first event. */
static int rdma_cm_start_new_id(struct cma_id *id, struct cma_request *request)
{
	struct cma_device *adapter;
	u32 port_num;

	guard(mutex)(&id->mutex);
	scoped_guard(mutex, &rdma_cm_mutex) {
		adapter = rdma_cm_find_adapter(rdma_cm_link(id), &port_num);
		if (!adapter || adapter->ib != request->cm_id->device)
			return -ENODEV;
		rdma_cm_attach(id, adapter, request->port_num);
	}
	id->cm_id = request->cm_id;
	id->cm_id->context = id;
	id->cm_id->cm_handler = rdma_cm_connection_handler;
	rdma_cm_set_state(id, RDMA_CM_CONNECT);
	if (request->qp_type != IB_QPT_UD)
		ib_prepare_cm_mra(id->cm_id);
	return 0;
}

static int rdma_cm_offer_request(struct cma_id *listener, struct cma_request *request)
{
	struct cma_id *id;
	int err;

	guard(rwsem_read)(&listener->handler_rwsem);
	if (rdma_cm_is_dead(listener))
		return -ECONNABORTED;
	id = rdma_cm_alloc_id(&listener->pub, rdma_cm_link(listener)->net);
	if (!id)
		return -ENOMEM;
	INIT_DELAYED_WORK(&id->work, rdma_cm_work);
	id->object.object = listener->object.object;
	id->ack_timeout = listener->ack_timeout;
	id->has_ack_timeout = listener->has_ack_timeout;
	rdma_cm_address_new_id(id, listener, request);

	/* The consumer may destroy it from another thread as soon as it knows it. */
	refcount_inc(&id->refcount);
	down_write_nested(&id->handler_rwsem, SINGLE_DEPTH_NESTING);
	err = rdma_cm_start_new_id(id, request) ?: id->pub.event_handler(&id->pub, &request->event);
	if (err) {
		/* The CM destroys its own ID, and knows which errors to keep quiet about. */
		scoped_guard(spinlock_irq, &id->notify_lock)
			id->cm_id = NULL;
		rdma_cm_destroy_later(id);
	}
	up_write(&id->handler_rwsem);
	rdma_cm_put_id(id);
	return err;
}

static int rdma_cm_request_handler(struct ib_cm_id *cm_id, const struct ib_cm_event *cm_event)
{
	struct cma_request request = { .cm_id = cm_id };
	struct cma_id *listener;
	int err;

	rdma_cm_read_request(&request, cm_event);
	listener = rdma_cm_get_listener(&request);
	if (!listener) {
		dev_notice_ratelimited(&cm_id->device->dev,
				       "port %u: rejected a request for RDMA CM port %u: %s\n",
				       request.port_num, (u16)be64_to_cpu(cm_id->service_id),
				       request.fault);
		return -ECONNREFUSED;
	}
	err = rdma_cm_offer_request(listener, &request);
	rdma_cm_put_id(listener);
	return err;
}

static int rdma_cm_listen_on(struct cma_id *id, struct cma_device *adapter)
{
	struct cma_listen *listen __free(kfree) = kzalloc(sizeof(*listen), GFP_KERNEL);

	lockdep_assert_held(&rdma_cm_mutex);
	if (!listen)
		return -ENOMEM;
	listen->cm_id = ib_cm_insert_listen(adapter->ib, rdma_cm_request_handler,
					    cpu_to_be64(rdma_cm_bound_service(id)));
	if (IS_ERR(listen->cm_id))
		return PTR_ERR(listen->cm_id);

	refcount_inc(&adapter->refcount);
	listen->adapter = adapter;
	if (!id->adapter && rdma_dev_access_netns(adapter->ib, rdma_cm_link(id)->net)) {
		listen->object = id->object;
		ib_list_cm_id(adapter->ib, &listen->object);
	}
	list_add_tail(&listen->adapter_node, &adapter->listens);
	list_add_tail(&no_free_ptr(listen)->id_node, &id->listens);
	return 0;
}

/* For a new adapter. After a failure the caller stops the adapter's listens. */
int rdma_cm_extend_wildcards(struct cma_device *adapter)
{
	struct cma_id *id;
	int err = 0;

	list_for_each_entry(id, &rdma_cm_wildcards, wildcard_node)
		err = err ?: rdma_cm_listen_on(id, adapter);
	return err;
}

static int rdma_cm_start_listening(struct cma_id *id)
{
	struct sockaddr_in any = { .sin_family = AF_INET };
	struct cma_device *adapter;
	int err = 0;

	guard(mutex)(&id->mutex);
	if (id->pub.state == RDMA_CM_IDLE)
		err = rdma_cm_bind(id, (struct sockaddr *)&any);
	if (err || id->pub.state != RDMA_CM_ADDR_BOUND)
		return err ?: -EINVAL;

	guard(mutex)(&rdma_cm_mutex);
	if (id->reuseaddr)
		err = rdma_cm_check_port(id, rdma_cm_source(id), false);
	list_for_each_entry(adapter, &rdma_cm_devices, node)
		if (!err && (!id->adapter || id->adapter == adapter))
			err = rdma_cm_listen_on(id, adapter);
	if (err)
		return err;

	if (!id->adapter)
		list_add_tail(&id->wildcard_node, &rdma_cm_wildcards);
	id->is_listening = true;
	rdma_cm_set_state(id, RDMA_CM_LISTEN);
	return 0;
}

/**
 * rdma_listen() - take requests at an ID's address
 * @id: a bound one, or a new one, which gets a free port on every IPv4 address. At a
 *	wildcard it also listens on adapters that come later.
 * @backlog: unused; the CM queues the requests while the handler is busy
 *
 * Return: 0, or an error, and then it listens nowhere.
 */
int rdma_listen(struct rdma_cm_id *id, int backlog)
{
	struct cma_id *priv = to_cma_id(id);
	int err;

	guard(mutex)(&priv->teardown_mutex);
	err = rdma_cm_start_listening(priv);
	if (err && !priv->is_listening)
		rdma_cm_stop_listens(&priv->listens, false);
	return err;
}
EXPORT_SYMBOL_GPL(rdma_listen);
