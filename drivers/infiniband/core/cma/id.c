// SPDX-License-Identifier: GPL-2.0
/* The lifetime of an ID, and calls to its consumer's handler */

#include <linux/hashtable.h>
#include <linux/slab.h>
#include <net/net_namespace.h>

#include "device.h"
#include "id.h"

struct ib_sa_client rdma_cm_sa_client;
struct workqueue_struct *rdma_cm_wq;

/* The IDs that wait for ARP or neighbour discovery */
static DEFINE_SPINLOCK(rdma_cm_waiting_lock);
static LIST_HEAD(rdma_cm_waiting);

void rdma_cm_set_waiting(struct cma_id *id, bool is_waiting)
{
	guard(spinlock_irqsave)(&rdma_cm_waiting_lock);
	list_del_init(&id->waiting_node);
	if (is_waiting)
		list_add_tail(&id->waiting_node, &rdma_cm_waiting);
}

void rdma_cm_wake_waiting(void)
{
	struct cma_id *id;

	guard(spinlock_irqsave)(&rdma_cm_waiting_lock);
	list_for_each_entry(id, &rdma_cm_waiting, waiting_node)
		mod_delayed_work(rdma_cm_wq, &id->work, 0);
}

void rdma_cm_put_id(struct cma_id *id)
{
	if (!refcount_dec_and_test(&id->refcount))
		return;
	if (id->pub.device)
		put_device(&id->pub.device->dev);
	put_net(rdma_cm_link(id)->net);
	kfree(id);
}

/* Waits for its callback. */
void rdma_cm_free_group(struct cma_group *group)
{
	ib_sa_free_multicast(group->membership);
	kfree(group);
}

/*
 * Gives up all that a dead ID holds, except its memory and its port. Calls on a dead ID
 * change nothing, so the mutex is not needed. A second call finds nothing left.
 */
static void rdma_cm_tear_down(struct cma_id *id)
{
	struct cma_group *group, *next;

	guard(mutex)(&id->teardown_mutex);
	disable_delayed_work_sync(&id->work);
	if (!list_empty_careful(&id->waiting_node))
		rdma_cm_set_waiting(id, false);
	if (id->is_querying) {
		ib_sa_cancel_query(id->query_id, id->query);
		wait_for_completion(&id->query_done);
		id->is_querying = false;
	}
	list_for_each_entry_safe(group, next, &id->groups, node)
		rdma_cm_free_group(group);
	INIT_LIST_HEAD(&id->groups);

	if (id->cm_id) {
		struct ib_cm_id *cm_id = id->cm_id;

		scoped_guard(spinlock_irq, &id->notify_lock)
			id->cm_id = NULL;
		ib_destroy_cm_id(cm_id);
	}
	if (id->is_listening)
		rdma_cm_stop_listens(&id->listens, false);
	rdma_cm_detach(id);
}

static void rdma_cm_free_id(struct cma_id *id)
{
	scoped_guard(mutex, &rdma_cm_mutex) {
		hash_del(&id->port_node);
		list_del_init(&id->wildcard_node);
	}
	rdma_cm_tear_down(id);
	rdma_cm_put_id(id);
}

static void rdma_cm_destroy_work(struct work_struct *work)
{
	rdma_cm_free_id(container_of(work, struct cma_id, destroy_work));
}

/* For a handler's caller, which is itself one of the things that tearing down waits for */
void rdma_cm_destroy_later(struct cma_id *id)
{
	guard(mutex)(&id->mutex);
	if (rdma_cm_set_state(id, RDMA_CM_DESTROYING))
		queue_work(rdma_cm_wq, &id->destroy_work);
}

/* The caller has taken handler_rwsem, and then found the ID to be alive. */
void rdma_cm_call_handler(struct cma_id *id, struct rdma_cm_event *event)
{
	lockdep_assert_held_write(&id->handler_rwsem);
	if (id->pub.event_handler(&id->pub, event))
		rdma_cm_destroy_later(id);
}

/* The adapter does not wait for the consumer to destroy the ID. */
void rdma_cm_report_removal(struct cma_id *id)
{
	struct rdma_cm_event event = { .event = RDMA_CM_EVENT_DEVICE_REMOVAL };
	bool was_alive;

	scoped_guard(rwsem_write, &id->handler_rwsem) {
		scoped_guard(mutex, &id->mutex)
			was_alive = rdma_cm_set_state(id, RDMA_CM_DEVICE_REMOVAL);
		if (was_alive)
			rdma_cm_call_handler(id, &event);
	}
	rdma_cm_tear_down(id);
}

/* @model has the handler, the context, the port space and the QP type. */
struct cma_id *rdma_cm_alloc_id(const struct rdma_cm_id *model, struct net *net)
{
	struct cma_id *id = kzalloc(sizeof(*id), GFP_KERNEL_ACCOUNT);

	if (!id)
		return NULL;
	id->pub.event_handler = model->event_handler;
	id->pub.context = model->context;
	id->pub.ps = model->ps;
	id->pub.qp_type = model->qp_type;
	rdma_cm_link(id)->net = get_net(net);
	id->object.id = &id->pub;
	id->starting_psn = get_random_u32_below(BIT(24));

	refcount_set(&id->refcount, 1);
	mutex_init(&id->teardown_mutex);
	init_rwsem(&id->handler_rwsem);
	mutex_init(&id->mutex);
	spin_lock_init(&id->notify_lock);
	INIT_WORK(&id->destroy_work, rdma_cm_destroy_work);
	INIT_LIST_HEAD(&id->adapter_node);
	INIT_LIST_HEAD(&id->wildcard_node);
	INIT_LIST_HEAD(&id->listens);
	INIT_LIST_HEAD(&id->waiting_node);
	INIT_LIST_HEAD(&id->groups);
	init_completion(&id->query_done);
	return id;
}

/**
 * rdma_destroy_id() - end whatever an ID is doing, and free it
 * @id: in any state
 *
 * The peer is told, groups are left, and on return no handler is running for the ID.
 */
void rdma_destroy_id(struct rdma_cm_id *id)
{
	struct cma_id *priv = to_cma_id(id);

	scoped_guard(rwsem_write, &priv->handler_rwsem) {
		guard(mutex)(&priv->mutex);
		rdma_cm_set_state(priv, RDMA_CM_DESTROYING);
	}
	rdma_cm_free_id(priv);
}
EXPORT_SYMBOL_GPL(rdma_destroy_id);
