// SPDX-License-Identifier: GPL-2.0
/* The module: a client of the core, with an agent on every port */

#include <linux/module.h>
#include <linux/slab.h>

#include "id.h"
#include "recv.h"

static struct ib_client ib_cm_client;

struct cm_recv {
	struct work_struct work;
	struct cm_port *port;
	struct ib_mad_recv_wc *received;
};

static void ib_cm_recv_work(struct work_struct *work)
{
	struct cm_recv *recv = container_of(work, struct cm_recv, work);

	ib_cm_handle_message(recv->port, recv->received);
	ib_free_recv_mad(recv->received);
	atomic_dec(&recv->port->cm->backlog);
	kfree(recv);
}

static void ib_cm_recv_handler(struct ib_mad_agent *agent, struct ib_mad_send_buf *unused,
			       struct ib_mad_recv_wc *received)
{
	struct cm_recv *recv = kmalloc(sizeof(*recv), GFP_KERNEL);
	struct cm_port *port = agent->context;

	if (!recv || !atomic_add_unless(&port->cm->backlog, 1, CM_MAX_BACKLOG)) {
		cm_notice(agent->device, "port %u: dropped a CM message from LID %u: %s\n",
			  agent->port_num, received->wc->slid,
			  recv ? "too many are queued" : "out of memory");
		kfree(recv);
		ib_free_recv_mad(received);
		return;
	}
	recv->port = port;
	recv->received = received;
	INIT_WORK(&recv->work, ib_cm_recv_work);
	queue_work(port->cm->wq, &recv->work);
}

/* Consumers registered after the CM and so were removed first, with all their IDs. */
static void ib_cm_remove_one(struct ib_device *device, void *client_data)
{
	struct ib_port_modify clear_cap = { .clr_port_cap_mask = IB_PORT_CM_SUP };
	struct cm_device *cm = client_data;
	struct cm_port *ports = cm->ports;

	for (u32 i = 0; i < device->phys_port_cnt && ports[i].agent; i++) {
		struct ib_mad_agent *agent = ports[i].agent;

		ib_modify_port(device, i + 1, 0, &clear_cap);
		scoped_guard(mutex, &cm->event_mutex)
			ports[i].agent = NULL;
		ib_unregister_mad_agent(agent);
	}
	destroy_workqueue(cm->wq);
	kfree(cm);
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
	scoped_guard(mutex, &port->cm->event_mutex)
		port->agent = agent;
	err = ib_modify_port(device, port_num, 0, &set_cap);
	return err ? ib_cm_step_failed(device, "advertising itself", err) : 0;
}

static int ib_cm_add_one(struct ib_device *device)
{
	struct cm_device *cm = kzalloc(struct_size(cm, ports, device->phys_port_cnt), GFP_KERNEL);

	if (!cm)
		return ib_cm_step_failed(device, "allocating its ports", -ENOMEM);
	mutex_init(&cm->event_mutex);
	mutex_init(&cm->mutex);
	cm->wq = alloc_ordered_workqueue("ib_cm%u", 0, device->dev.id);
	if (!cm->wq) {
		kfree(cm);
		return ib_cm_step_failed(device, "creating its workqueue", -ENOMEM);
	}

	for (u32 i = 0; i < device->phys_port_cnt; i++) {
		int err;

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

static struct ib_client ib_cm_client = {
	.name = KBUILD_MODNAME,
	.add = ib_cm_add_one,
	.remove = ib_cm_remove_one,
};

/**
 * ib_create_cm_id() - create an ID for listening
 * @device: the adapter; the caller is its client, and destroys the ID before it detaches
 * @handler: gets the requests, and the events of their connections
 * @context: the caller's own
 *
 * Return: the ID, or an ERR_PTR(), which is -ENODEV if the connection manager
 * is not attached to @device. A client whose add() then fails is tried again after it.
 */
struct ib_cm_id *ib_create_cm_id(struct ib_device *device, ib_cm_handler handler, void *context)
{
	struct cm_device *cm = ib_get_client_data(device, &ib_cm_client);
	struct cm_conn *conn;

	if (!cm)
		return ERR_PTR(-ENODEV);
	conn = ib_cm_alloc_conn(cm, device, handler, context);
	return conn ? &conn->id : ERR_PTR(-ENOMEM);
}
EXPORT_SYMBOL_GPL(ib_create_cm_id);

static int __init ib_cm_init(void)
{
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
