// SPDX-License-Identifier: GPL-2.0
/* The module: a client of the core, and of the network stack's notifiers */

#include <linux/if_arp.h>
#include <linux/module.h>
#include <linux/netdevice.h>
#include <linux/nsproxy.h>
#include <net/neighbour.h>
#include <net/netevent.h>

#include "id.h"
#include "listen.h"
#include "resolve.h"

static struct ib_client rdma_cm_client;

static bool rdma_cm_suits_space(enum rdma_ucm_port_space ps, enum ib_qp_type type)
{
	if (ps == RDMA_PS_UDP || ps == RDMA_PS_IPOIB)
		return type == IB_QPT_UD;
	if (ps == RDMA_PS_TCP)
		return type == IB_QPT_RC;
	return ps == RDMA_PS_IB && (type == IB_QPT_RC || type == IB_QPT_UC || type == IB_QPT_UD);
}

/**
 * __rdma_create_kernel_id() - create an ID; consumers call rdma_create_id()
 * @net: the namespace of its addresses and its port
 * @handler: gets its events
 * @context: the caller's own
 * @ps: its port space
 * @qp_type: RC for RDMA_PS_TCP, any for RDMA_PS_IB, and else UD
 * @owner: the name of the caller's module, or NULL for the calling process
 *
 * Return: the ID, or an ERR_PTR().
 */
struct rdma_cm_id *__rdma_create_kernel_id(struct net *net, rdma_cm_event_handler handler,
					   void *context, enum rdma_ucm_port_space ps,
					   enum ib_qp_type qp_type, const char *owner)
{
	struct rdma_cm_id model = {
		.event_handler = handler, .context = context, .ps = ps, .qp_type = qp_type,
	};
	struct cma_id *id;

	if (!rdma_cm_suits_space(ps, qp_type))
		return ERR_PTR(-EINVAL);
	id = rdma_cm_alloc_id(&model, net);
	if (!id)
		return ERR_PTR(-ENOMEM);
	INIT_DELAYED_WORK(&id->work, rdma_cm_work);
	ib_set_object_owner(&id->object.object, owner);
	return &id->pub;
}
EXPORT_SYMBOL_GPL(__rdma_create_kernel_id);

/**
 * rdma_create_user_id() - create an ID for the calling process, in its namespace
 * @handler: gets its events
 * @context: the caller's own
 * @ps: its port space
 * @qp_type: as for __rdma_create_kernel_id()
 *
 * Return: the ID, or an ERR_PTR().
 */
struct rdma_cm_id *rdma_create_user_id(rdma_cm_event_handler handler, void *context,
				       enum rdma_ucm_port_space ps, enum ib_qp_type qp_type)
{
	return __rdma_create_kernel_id(current->nsproxy->net_ns, handler, context, ps, qp_type,
				       NULL);
}
EXPORT_SYMBOL_GPL(rdma_create_user_id);

static struct cma_id *rdma_cm_get_first_id(struct cma_device *adapter)
{
	struct cma_id *id;

	guard(mutex)(&rdma_cm_mutex);
	id = list_first_entry_or_null(&adapter->ids, struct cma_id, adapter_node);
	if (id)
		refcount_inc(&id->refcount);
	return id;
}

static void rdma_cm_remove_one(struct ib_device *device, void *client_data)
{
	struct cma_device *adapter = client_data;
	struct cma_id *id;

	scoped_guard(mutex, &rdma_cm_mutex)
		list_del(&adapter->node);
	rdma_cm_stop_listens(&adapter->listens, true);
	while ((id = rdma_cm_get_first_id(adapter))) {
		rdma_cm_report_removal(id);
		rdma_cm_put_id(id);
	}
	rdma_cm_put_adapter(adapter);
	wait_for_completion(&adapter->released);
	kfree(adapter);
}

static int rdma_cm_step_failed(struct ib_device *device, const char *step, int err)
{
	dev_err(&device->dev, "the RDMA CM failed while %s: %pe\n", step, ERR_PTR(err));
	return err;
}

static int rdma_cm_add_one(struct ib_device *device)
{
	struct cma_device *adapter = kzalloc(sizeof(*adapter), GFP_KERNEL);
	struct ib_cm_id *probe;
	int err;

	if (!adapter)
		return rdma_cm_step_failed(device, "allocating its state", -ENOMEM);
	adapter->ib = device;
	INIT_LIST_HEAD(&adapter->node);
	INIT_LIST_HEAD(&adapter->ids);
	INIT_LIST_HEAD(&adapter->listens);
	refcount_set(&adapter->refcount, 1);
	init_completion(&adapter->released);

	/* If the CM has not attached, this client is tried again after it. */
	probe = ib_create_cm_id(device, NULL, NULL);
	err = PTR_ERR_OR_ZERO(probe);
	if (!err) {
		ib_destroy_cm_id(probe);
		guard(mutex)(&rdma_cm_mutex);
		list_add_tail(&adapter->node, &rdma_cm_devices);
		err = rdma_cm_extend_wildcards(adapter);
	}
	if (err) {
		rdma_cm_remove_one(device, adapter);
		return rdma_cm_step_failed(device, "creating its listeners", err);
	}
	ib_set_client_data(device, &rdma_cm_client, adapter);
	return 0;
}

static struct ib_client rdma_cm_client = {
	.name = KBUILD_MODNAME,
	.add = rdma_cm_add_one,
	.remove = rdma_cm_remove_one,
};

static int rdma_cm_neighbour_event(struct notifier_block *block, unsigned long event, void *data)
{
	struct neighbour *neighbour = data;

	if (event == NETEVENT_NEIGH_UPDATE && neighbour->dev->type == ARPHRD_INFINIBAND &&
	    READ_ONCE(neighbour->nud_state) & NUD_VALID)
		rdma_cm_wake_waiting();
	return NOTIFY_DONE;
}

static struct notifier_block rdma_cm_neighbour_notifier = {
	.notifier_call = rdma_cm_neighbour_event,
};

static int rdma_cm_netdev_event(struct notifier_block *block, unsigned long event, void *info)
{
	struct net_device *bond = netdev_notifier_info_to_dev(info);
	struct cma_device *adapter;
	struct cma_id *id;

	if (event != NETDEV_BONDING_FAILOVER)
		return NOTIFY_DONE;
	guard(mutex)(&rdma_cm_mutex);
	list_for_each_entry(adapter, &rdma_cm_devices, node) {
		list_for_each_entry(id, &adapter->ids, adapter_node) {
			if (rdma_cm_link(id)->bound_dev_if != bond->ifindex ||
			    !net_eq(rdma_cm_link(id)->net, dev_net(bond)))
				continue;
			WRITE_ONCE(id->has_failed_over, 1);
			mod_delayed_work(rdma_cm_wq, &id->work, 0);
		}
	}
	return NOTIFY_DONE;
}

static struct notifier_block rdma_cm_netdev_notifier = { .notifier_call = rdma_cm_netdev_event };

static int __init rdma_cm_init(void)
{
	int err;

	rdma_cm_wq = alloc_workqueue(KBUILD_MODNAME, WQ_UNBOUND, 0);
	err = rdma_cm_wq ? register_netdevice_notifier(&rdma_cm_netdev_notifier) : -ENOMEM;
	if (err) {
		pr_err("cannot start watching the network's interfaces: %pe\n", ERR_PTR(err));
		if (rdma_cm_wq)
			destroy_workqueue(rdma_cm_wq);
		return err;
	}
	register_netevent_notifier(&rdma_cm_neighbour_notifier);
	ib_sa_register_client(&rdma_cm_sa_client);
	return ib_register_client(&rdma_cm_client);
}
module_init(rdma_cm_init);

static void __exit rdma_cm_exit(void)
{
	ib_unregister_client(&rdma_cm_client);
	ib_sa_unregister_client(&rdma_cm_sa_client);
	unregister_netevent_notifier(&rdma_cm_neighbour_notifier);
	unregister_netdevice_notifier(&rdma_cm_netdev_notifier);
	destroy_workqueue(rdma_cm_wq);
}
module_exit(rdma_cm_exit);

MODULE_IMPORT_NS("IB_CORE_INTERNAL");
MODULE_DESCRIPTION("ibstack RDMA connection manager");
MODULE_LICENSE("GPL");
MODULE_VERSION(IBSTACK_VERSION);
