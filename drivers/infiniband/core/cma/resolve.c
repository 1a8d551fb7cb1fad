// SPDX-License-Identifier: GPL-2.0
/*
 * Resolving an ID's address and its route. Either starts in the caller, and is ended and
 * reported by the ID's work item alone, so each gets exactly one event.
 */

#include <net/ipv6.h>
#include <rdma/ib_cache.h>

#include "bind.h"
#include "device.h"
#include "id.h"
#include "ip.h"
#include "resolve.h"

/* A neighbour that does not answer is given up without notice, and must be asked for again. */
#define CMA_PROBE_INTERVAL	((long)HZ)
#define CMA_MAX_TIMEOUT_MS	(600 * MSEC_PER_SEC)

/* No interface is involved, so an ID that is not bound to a port gets the likeliest. */
static struct cma_device *rdma_cm_resolve_without_ip(struct cma_id *id, struct rdma_dev_addr *link,
						     union cma_address *source, u32 *port_num)
{
	const union cma_address *peer = rdma_cm_destination(id);
	bool is_loopback = rdma_cm_is_unspecific(peer);
	struct cma_device *adapter = id->adapter;

	if (!is_loopback)
		link->dgid = peer->ib.sib_addr;
	if (!adapter) {
		link->pkey = is_loopback ? 0 : be16_to_cpu(peer->ib.sib_pkey);
		adapter = rdma_cm_choose_adapter(link, !link->pkey, port_num);
	}
	if (is_loopback)
		link->dgid = link->sgid;

	if (source->sa.sa_family == AF_IB) {
		source->ib.sib_addr = link->sgid;
		source->ib.sib_pkey = cpu_to_be16(link->pkey);
	} else if (rdma_cm_is_wildcard(source) && source->sa.sa_family == AF_INET) {
		source->in.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	} else if (rdma_cm_is_wildcard(source)) {
		source->in6.sin6_addr = (struct in6_addr)IN6ADDR_LOOPBACK_INIT;
	}
	return adapter;
}

/* Returns CMA_PENDING while the neighbour is unknown. Only success changes the ID. */
static int rdma_cm_try_address(struct cma_id *id)
{
	const union cma_address *peer = rdma_cm_destination(id);
	bool needs_ip = peer->sa.sa_family != AF_IB && !rdma_cm_is_unspecific(peer);
	union cma_address source = *rdma_cm_source(id);
	struct rdma_dev_addr link = *rdma_cm_link(id);
	u32 port_num = id->pub.port_num;
	struct cma_device *adapter;
	int err = needs_ip ? rdma_cm_find_peer(&link, &source, peer) : 0;

	if (err)
		return err == -EAGAIN ? CMA_PENDING : err;

	guard(mutex)(&rdma_cm_mutex);
	adapter = needs_ip ? rdma_cm_find_adapter(&link, &port_num) :
			     rdma_cm_resolve_without_ip(id, &link, &source, &port_num);
	if (!adapter || (id->adapter && adapter != id->adapter))
		return -ENODEV;
	*rdma_cm_source(id) = source;
	*rdma_cm_link(id) = link;
	id->pub.port_num = port_num;
	if (!id->adapter)
		rdma_cm_attach(id, adapter, port_num);
	return 0;
}

/* This and the next return whether there is an event. */
static bool rdma_cm_finish_address(struct cma_id *id, struct rdma_cm_event *event)
{
	long left = id->deadline - jiffies;

	if (id->status == CMA_PENDING) {
		rdma_cm_set_waiting(id, true);
		id->status = rdma_cm_try_address(id);
		if (id->status == CMA_PENDING && left > 0) {
			queue_delayed_work(rdma_cm_wq, &id->work, min(left, CMA_PROBE_INTERVAL));
			return false;
		}
		rdma_cm_set_waiting(id, false);
	}
	event->status = id->status == CMA_PENDING ? -ETIMEDOUT : id->status;
	event->event = event->status ? RDMA_CM_EVENT_ADDR_ERROR : RDMA_CM_EVENT_ADDR_RESOLVED;
	return rdma_cm_set_state(id, event->status ? RDMA_CM_ADDR_BOUND : RDMA_CM_ADDR_RESOLVED);
}

static bool rdma_cm_finish_route(struct cma_id *id, struct rdma_cm_event *event)
{
	event->status = READ_ONCE(id->status);
	if (event->status == CMA_PENDING)
		return false;
	if (id->is_querying)
		wait_for_completion(&id->query_done);
	id->is_querying = false;
	if (!event->status)
		WRITE_ONCE(id->pub.route.path_rec, &id->path);
	event->event = event->status ? RDMA_CM_EVENT_ROUTE_ERROR : RDMA_CM_EVENT_ROUTE_RESOLVED;
	return rdma_cm_set_state(id, event->status ? RDMA_CM_ADDR_RESOLVED :
						     RDMA_CM_ROUTE_RESOLVED);
}

void rdma_cm_work(struct work_struct *work)
{
	struct cma_id *id = container_of(work, struct cma_id, work.work);
	struct rdma_cm_event event = {};
	bool has_event = false;

	guard(rwsem_write)(&id->handler_rwsem);
	scoped_guard(mutex, &id->mutex) {
		if (id->pub.state == RDMA_CM_ADDR_QUERY)
			has_event = rdma_cm_finish_address(id, &event);
		else if (id->pub.state == RDMA_CM_ROUTE_QUERY)
			has_event = rdma_cm_finish_route(id, &event);
	}
	if (has_event)
		rdma_cm_call_handler(id, &event);

	event = (struct rdma_cm_event){ .event = RDMA_CM_EVENT_ADDR_CHANGE };
	if (xchg(&id->has_failed_over, 0) && !rdma_cm_is_dead(id))
		rdma_cm_call_handler(id, &event);
}

static int rdma_cm_bind_for_peer(struct cma_id *id, const struct sockaddr *source,
				 const union cma_address *peer)
{
	union cma_address any = { .sa.sa_family = peer->sa.sa_family };

	if (id->pub.state != RDMA_CM_IDLE)
		source = &rdma_cm_source(id)->sa;
	else if (!source || !source->sa_family)
		source = &any.sa;
	if (source->sa_family != peer->sa.sa_family)
		return -EINVAL;
	return id->pub.state == RDMA_CM_ADDR_BOUND ? 0 : rdma_cm_bind(id, source);
}

/**
 * rdma_resolve_addr() - find the adapter that leads to an address, and the peer's GID
 * @id: one that is new or only bound
 * @src_addr: what a new ID is bound to; NULL or family 0 for the wildcard
 * @dst_addr: the peer, with its port; or a multicast group
 * @timeout_ms: how long to wait for ARP or neighbour discovery, up to 10 minutes
 *
 * RDMA_CM_EVENT_ADDR_RESOLVED or RDMA_CM_EVENT_ADDR_ERROR follows. After an error the
 * ID is bound, and the call can be repeated.
 *
 * Return: 0, or an error, such as -ENETUNREACH, and then there is no event.
 */
int rdma_resolve_addr(struct rdma_cm_id *id, struct sockaddr *src_addr,
		      const struct sockaddr *dst_addr, unsigned long timeout_ms)
{
	struct cma_id *priv = to_cma_id(id);
	union cma_address peer;
	int err;

	guard(mutex)(&priv->mutex);
	err = rdma_cm_copy_address(&peer, dst_addr) ?: rdma_cm_bind_for_peer(priv, src_addr, &peer);
	if (err)
		return err;
	*rdma_cm_destination(priv) = peer;

	/* Programs take ENODEV in an event to mean that they should fall back on TCP. */
	err = rdma_cm_try_address(priv);
	if (err < 0 && err != -ENODEV)
		return err;
	priv->status = err;
	priv->deadline = jiffies + msecs_to_jiffies(umin(timeout_ms, CMA_MAX_TIMEOUT_MS));
	rdma_cm_set_state(priv, RDMA_CM_ADDR_QUERY);
	mod_delayed_work(rdma_cm_wq, &priv->work, 0);
	return 0;
}
EXPORT_SYMBOL_GPL(rdma_resolve_addr);

static void rdma_cm_path_done(int status, struct sa_path_rec *path, unsigned int count,
			      void *context)
{
	struct cma_id *id = context;

	if (!status)
		id->path = *path;
	WRITE_ONCE(id->status, status);
	mod_delayed_work(rdma_cm_wq, &id->work, 0);
	complete(&id->query_done);
}

static int rdma_cm_query_path(struct cma_id *id, unsigned long timeout_ms)
{
	const union cma_address *source = rdma_cm_source(id);
	struct sa_path_rec path = {
		.service_id = rdma_get_service_id(&id->pub, &rdma_cm_destination(id)->sa),
		.dgid = rdma_cm_link(id)->dgid,
		.sgid = rdma_cm_link(id)->sgid,
		.pkey = cpu_to_be16(rdma_cm_link(id)->pkey),
		.numb_path = 1,
		.reversible = 1,
	};
	ib_sa_comp_mask mask = IB_SA_PATH_REC_SERVICE_ID | IB_SA_PATH_REC_DGID |
			       IB_SA_PATH_REC_SGID | IB_SA_PATH_REC_PKEY |
			       IB_SA_PATH_REC_NUMB_PATH | IB_SA_PATH_REC_REVERSIBLE;

	if (source->sa.sa_family == AF_INET) {
		path.qos_class = cpu_to_be16(id->tos);
		mask |= IB_SA_PATH_REC_QOS_CLASS;
	} else {
		/* AF_IB has its flow information in the same place. */
		path.traffic_class = ip6_tclass(source->in6.sin6_flowinfo);
		mask |= IB_SA_PATH_REC_TRAFFIC_CLASS;
	}
	return ib_sa_path_rec_get(&rdma_cm_sa_client, id->pub.device, id->pub.port_num, &path, mask,
				  timeout_ms, GFP_KERNEL, rdma_cm_path_done, id, &id->query);
}

/**
 * rdma_resolve_route() - ask the SA for the path to an ID's peer
 * @id: one whose address is resolved
 * @timeout_ms: how long to wait for the SA; not 0
 *
 * RDMA_CM_EVENT_ROUTE_RESOLVED or RDMA_CM_EVENT_ROUTE_ERROR follows. After an error the
 * call can be repeated.
 *
 * Return: 0, or an error, and then there is no event.
 */
int rdma_resolve_route(struct rdma_cm_id *id, unsigned long timeout_ms)
{
	struct cma_id *priv = to_cma_id(id);

	guard(mutex)(&priv->mutex);
	if (!timeout_ms || !rdma_cm_set_state(priv, RDMA_CM_ROUTE_QUERY))
		return -EINVAL;
	priv->status = CMA_PENDING;
	priv->query_id = rdma_cm_query_path(priv, timeout_ms);
	priv->is_querying = priv->query_id >= 0;
	if (!priv->is_querying)
		rdma_cm_set_state(priv, RDMA_CM_ADDR_RESOLVED);
	return min(priv->query_id, 0);
}
EXPORT_SYMBOL_GPL(rdma_resolve_route);

/**
 * rdma_set_ib_path() - give an ID a path in place of asking the SA
 * @id: one whose address is resolved
 * @path_rec: starts at the ID's port; copied
 *
 * RDMA_CM_EVENT_ROUTE_RESOLVED follows.
 *
 * Return: 0, or -EINVAL.
 */
int rdma_set_ib_path(struct rdma_cm_id *id, struct sa_path_rec *path_rec)
{
	struct cma_id *priv = to_cma_id(id);

	guard(mutex)(&priv->mutex);
	if (id->state != RDMA_CM_ADDR_RESOLVED ||
	    ib_find_cached_gid_index(id->device, id->port_num, &path_rec->sgid) < 0)
		return -EINVAL;
	priv->path = *path_rec;
	priv->status = 0;
	rdma_cm_set_state(priv, RDMA_CM_ROUTE_QUERY);
	mod_delayed_work(rdma_cm_wq, &priv->work, 0);
	return 0;
}
EXPORT_SYMBOL_GPL(rdma_set_ib_path);
