/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What stands behind an rdma_cm_id.
 *
 * Locks, outermost first:
 *   cma_id.teardown_mutex	held while waiting for the CM's and the SA's callbacks
 *   cma_id.handler_rwsem	held across the consumer's handler: for reading on a listener,
 *				and inside that for writing on the request's new ID
 *   cma_id.mutex		its state, and all that its calls change
 *   rdma_cm_mutex		the adapters, the ports in use, and listeners
 *
 * All IDs share the last, so it is never held across a handler or a wait.
 */
#ifndef RDMA_CM_STATE_H
#define RDMA_CM_STATE_H

#include <rdma/ib_cm.h>

#include "../shared/cm_id.h"
#include "address.h"

/* The status of a resolution that is under way */
#define CMA_PENDING	1

struct cma_id {
	struct rdma_cm_id pub;
	refcount_t refcount;
	struct mutex teardown_mutex;	/* see above */
	struct rw_semaphore handler_rwsem;
	struct mutex mutex;		/* see above */
	struct work_struct destroy_work;

	/* Under rdma_cm_mutex too */
	struct cma_device *adapter;	/* NULL again once that has been removed */
	struct list_head adapter_node;
	struct ib_cm_id_object object;
	struct hlist_node port_node;
	enum rdma_ucm_port_space bound_ps;	/* AF_IB can name another than the ID's */
	bool reuseaddr;
	bool afonly;
	bool has_afonly;
	bool is_listening;
	struct list_head wildcard_node;
	struct list_head listens;

	/* Resolving, and events that have no other context */
	struct delayed_work work;
	unsigned long has_failed_over;
	int status;
	unsigned long deadline;
	struct list_head waiting_node;
	bool is_querying;
	int query_id;
	struct ib_sa_query *query;
	struct completion query_done;
	struct sa_path_rec path;

	struct ib_cm_id *cm_id;
	spinlock_t notify_lock;		/* keeps it from going while an interrupt uses it */
	u32 starting_psn;
	u32 qkey;			/* 0 until it is needed */
	u8 tos;
	u8 ack_timeout;
	bool has_ack_timeout;
	struct list_head groups;
};

#define to_cma_id(ptr)	container_of(ptr, struct cma_id, pub)

extern struct mutex rdma_cm_mutex;
extern struct ib_sa_client rdma_cm_sa_client;
extern struct workqueue_struct *rdma_cm_wq;

static inline union cma_address *rdma_cm_source(struct cma_id *id)
{
	return to_cma_address(&id->pub.route.addr.src_addr);
}

static inline union cma_address *rdma_cm_destination(struct cma_id *id)
{
	return to_cma_address(&id->pub.route.addr.dst_addr);
}

static inline struct rdma_dev_addr *rdma_cm_link(struct cma_id *id)
{
	return &id->pub.route.addr.dev_addr;
}

/* The one place where a state changes. Returns false, and changes nothing, if it may not. */
static inline bool rdma_cm_set_state(struct cma_id *id, enum rdma_cm_state next)
{
	static const u16 may_follow[] = {
		[RDMA_CM_ADDR_BOUND]	 = BIT(RDMA_CM_IDLE) | BIT(RDMA_CM_ADDR_QUERY),
		[RDMA_CM_LISTEN]	 = BIT(RDMA_CM_ADDR_BOUND),
		[RDMA_CM_ADDR_QUERY]	 = BIT(RDMA_CM_ADDR_BOUND),
		[RDMA_CM_ADDR_RESOLVED]	 = BIT(RDMA_CM_ADDR_QUERY) | BIT(RDMA_CM_ROUTE_QUERY),
		[RDMA_CM_ROUTE_QUERY]	 = BIT(RDMA_CM_ADDR_RESOLVED),
		[RDMA_CM_ROUTE_RESOLVED] = BIT(RDMA_CM_ROUTE_QUERY),
		[RDMA_CM_CONNECT]	 = BIT(RDMA_CM_IDLE) | BIT(RDMA_CM_ROUTE_RESOLVED),
		[RDMA_CM_DISCONNECT]	 = BIT(RDMA_CM_CONNECT),
		[RDMA_CM_DEVICE_REMOVAL] = BIT(RDMA_CM_DEVICE_REMOVAL) - 1,
		[RDMA_CM_DESTROYING]	 = BIT(RDMA_CM_DESTROYING) - 1,
	};

	lockdep_assert_held(&id->mutex);
	if (!(may_follow[next] & BIT(id->pub.state)))
		return false;
	WRITE_ONCE(id->pub.state, next);
	return true;
}

static inline bool rdma_cm_is_dead(const struct cma_id *id)
{
	return READ_ONCE(id->pub.state) >= RDMA_CM_DEVICE_REMOVAL;
}

#endif
