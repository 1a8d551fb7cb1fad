// SPDX-License-Identifier: GPL-2.0
/* Opening and closing a port's client of the SA */

#include <linux/slab.h>

#include "../port.h"
#include "agent.h"
#include "multicast.h"
#include "query.h"

/*
 * After any event of a port the SA may have dropped its memberships: a new manager knows
 * none, and need not ask for reregistration. A join that was not needed does no harm.
 */
static void ib_sa_port_event(struct ib_event_handler *handler, struct ib_event *event)
{
	struct sa_port *port = container_of(handler, struct sa_port, events);

	if (event->element.port_num == port->num)
		ib_sa_rejoin_groups(port);
}

static int ib_sa_open_port(struct ib_core_port *owner)
{
	struct sa_port *port __free(kfree) = kzalloc(sizeof(*port), GFP_KERNEL);

	if (!port)
		return -ENOMEM;
	port->device = owner->device;
	port->num = owner->num;
	init_rwsem(&port->agent_rwsem);
	spin_lock_init(&port->groups_lock);

	port->groups_wq = alloc_workqueue("ib_mcast%u", WQ_UNBOUND, SA_MAX_GROUP_REQUESTS,
					  port->num);
	if (!port->groups_wq)
		return -ENOMEM;
	port->agent = ib_register_mad_agent(port->device, port->num, IB_QPT_GSI, NULL, 0,
					    ib_sa_send_handler, ib_sa_recv_handler, port, 0);
	if (IS_ERR(port->agent)) {
		destroy_workqueue(port->groups_wq);
		return PTR_ERR(port->agent);
	}

	INIT_IB_EVENT_HANDLER(&port->events, port->device, ib_sa_port_event);
	ib_register_event_handler(&port->events);
	owner->sa = no_free_ptr(port);
	return 0;
}

/* The clients have gone, so the remaining groups only leave. The SM sees the link drop anyway. */
static void ib_sa_close_port(struct sa_port *port)
{
	ib_unregister_event_handler(&port->events);
	ib_sa_stop_queries(port);
	destroy_workqueue(port->groups_wq);
	kfree(port);
}

int ib_open_sa_ports(struct ib_device *device)
{
	struct ib_core_port *owner;

	for (owner = device->ports; owner < ib_ports_end(device); owner++) {
		int err = owner->mad ? ib_sa_open_port(owner) : 0;

		if (err) {
			ib_close_sa_ports(device);
			return err;
		}
	}
	return 0;
}

void ib_close_sa_ports(struct ib_device *device)
{
	struct ib_core_port *owner;

	for (owner = device->ports; owner < ib_ports_end(device); owner++) {
		if (owner->sa)
			ib_sa_close_port(owner->sa);
		owner->sa = NULL;
	}
}
