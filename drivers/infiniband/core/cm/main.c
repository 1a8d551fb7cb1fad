// SPDX-License-Identifier: GPL-2.0
/* The module: a client of the core, with an agent on every port */

#include <linux/module.h>
#include <linux/random.h>
#include <linux/slab.h>

#include "id.h"
#include "recv.h"
#include "send.h"
#include "sysfs.h"
#include "table.h"

/* Consumers registered after the CM and so were removed first, with all their IDs. */
static void ib_cm_remove_one(struct ib_device *device, void *client_data)
{
	struct ib_port_modify clear_cap = { .clr_port_cap_mask = IB_PORT_CM_SUP };
	struct cm_device *cm = client_data;
	struct cm_port *ports = cm->ports;

	/* An ID whose handler has asked for its destruction may have yet to tell its peer. */
	flush_workqueue(cm->wq);
	for (u32 i = 0; i < device->phys_port_cnt; i++) {
		if (!ports[i].agent)
			continue;
		if (ports[i].has_sysfs)
			ib_port_unregister_client_groups(device, i + 1, ib_cm_counter_groups);
		ib_modify_port(device, i + 1, 0, &clear_cap);
		ib_unregister_mad_agent(ports[i].agent);
	}
	destroy_workqueue(cm->wq);
	kvfree(cm);
}

static int ib_cm_step_failed(struct ib_device *device, const char *step, int err)
{
	dev_err(&device->dev, "connection management failed while %s: %pe\n", step, ERR_PTR(err));
	return err;
}

static int ib_cm_open_port(struct ib_device *device, u32 port_num, struct cm_port *port)
{
	struct ib_port_modify set_cap = { .set_port_cap_mask = IB_PORT_CM_SUP };
	struct ib_mad_reg_req reg_req = {
		.mgmt_class = IB_MGMT_CLASS_CM,
		.mgmt_class_version = CM_CLASS_VERSION,
		.method_mask = { BIT(IB_MGMT_METHOD_SEND) },
	};
	struct ib_mad_agent *agent;
	int err;

	agent = ib_register_mad_agent(device, port_num, IB_QPT_GSI, &reg_req, 0, ib_cm_send_handler,
				      ib_cm_recv_handler, port, 0);
	if (IS_ERR(agent))
		return ib_cm_step_failed(device, "registering an agent", PTR_ERR(agent));
	scoped_guard(mutex, &port->cm->mutex)
		port->agent = agent;
	err = ib_port_register_client_groups(device, port_num, ib_cm_counter_groups);
	if (err)
		return ib_cm_step_failed(device, "adding its counters", err);
	port->has_sysfs = true;
	err = ib_modify_port(device, port_num, 0, &set_cap);
	return err ? ib_cm_step_failed(device, "advertising itself", err) : 0;
}

static int ib_cm_add_one(struct ib_device *device)
{
	struct cm_device *cm = kvzalloc(struct_size(cm, ports, device->phys_port_cnt), GFP_KERNEL);

	if (!cm)
		return ib_cm_step_failed(device, "allocating its ports", -ENOMEM);
	cm->hash_seed = get_random_u32();
	mutex_init(&cm->mutex);
	cm->wq = alloc_workqueue("ib_cm%u", WQ_UNBOUND, 0, device->dev.id);
	if (!cm->wq) {
		kvfree(cm);
		return ib_cm_step_failed(device, "creating its workqueue", -ENOMEM);
	}

	for (u32 i = 0; i < device->phys_port_cnt; i++) {
		int err;

		if (!rdma_protocol_ib(device, i + 1))
			continue;
		cm->ports[i].cm = cm;
		err = ib_cm_open_port(device, i + 1, &cm->ports[i]);
		if (err) {
			ib_cm_remove_one(device, cm);
			return err;
		}
	}
	ib_set_client_data(device, &ib_cm_client, cm);
	return 0;
}

struct ib_client ib_cm_client = {
	.name = KBUILD_MODNAME,
	.add = ib_cm_add_one,
	.remove = ib_cm_remove_one,
};

/**
 * ib_create_cm_id() - create an ID for listening or connecting
 * @device: the adapter; the caller is its client, and destroys the ID before it detaches
 * @handler: gets its events
 * @context: the caller's own
 *
 * Return: the ID, or an ERR_PTR(), which is -ENODEV if the connection manager
 * is not attached to @device. A client whose add() then fails is tried again after it.
 */
struct ib_cm_id *ib_create_cm_id(struct ib_device *device, ib_cm_handler handler, void *context)
{
	struct cm_device *cm = ib_get_client_data(device, &ib_cm_client);
	struct ib_cm_id id = { .device = device, .cm_handler = handler, .context = context };
	struct cm_conn *conn;

	if (!cm)
		return ERR_PTR(-ENODEV);
	conn = ib_cm_alloc_conn(cm, &id);
	return conn ? &conn->id : ERR_PTR(-ENOMEM);
}
EXPORT_SYMBOL_GPL(ib_create_cm_id);

/**
 * ib_cm_insert_listen() - listen for a service, together with the handler's other users
 * @device: the adapter, as for ib_create_cm_id()
 * @handler: gets the requests; their IDs have no context
 * @service_id: the service
 *
 * Return: the listener, which each user destroys once; or an ERR_PTR(), which is -EBUSY
 * if the service has a listener that is not shared, or has another handler.
 */
struct ib_cm_id *ib_cm_insert_listen(struct ib_device *device, ib_cm_handler handler,
				     __be64 service_id)
{
	struct ib_cm_id *id = ib_create_cm_id(device, handler, NULL);
	struct cm_conn *conn, *listener;

	if (IS_ERR(id))
		return id;
	conn = to_cm_conn(id);
	guard(mutex)(&conn->cm->mutex);
	if (!ib_cm_start_listening(conn, service_id)) {
		conn->sharers = 1;
		return id;
	}

	listener = ib_cm_find_listener(conn->cm, service_id);
	kfree(conn);
	if (!listener->sharers || listener->id.cm_handler != handler)
		return ERR_PTR(-EBUSY);
	listener->sharers++;
	return &listener->id;
}
EXPORT_SYMBOL_GPL(ib_cm_insert_listen);

static int __init ib_cm_init(void)
{
	ib_cm_init_counter_groups();
	return ib_register_client(&ib_cm_client);
}
module_init(ib_cm_init);

static void __exit ib_cm_exit(void)
{
	ib_unregister_client(&ib_cm_client);
}
module_exit(ib_cm_exit);

MODULE_DESCRIPTION("ibstack InfiniBand connection manager");
MODULE_LICENSE("GPL");
MODULE_VERSION(IBSTACK_VERSION);
