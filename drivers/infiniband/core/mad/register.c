// SPDX-License-Identifier: GPL-2.0
/* Registering and unregistering MAD agents */

#include <linux/slab.h>

#include "../cq.h"
#include "../log.h"
#include "../object.h"
#include "../port.h"
#include "../shared/mad_format.h"
#include "agent.h"
#include "send.h"

/**
 * __ib_register_mad_agent() - start sending and receiving MADs
 * @device: the adapter
 * @port_num: its port
 * @qp_type: IB_QPT_SMI for subnet management, else IB_QPT_GSI
 * @reg_req: the class and methods of the requests that it takes, or NULL for none
 * @rmpp_version: must be 0; every message is one MAD
 * @send_handler: NULL if it never sends
 * @recv_handler: NULL if it never receives
 * @context: the caller's own
 * @flags: 0 or IB_MAD_USER_RMPP
 * @owner: the name of the caller's module
 *
 * Return: the agent, or an ERR_PTR(), which is -EINVAL if another agent has one of the methods.
 */
struct ib_mad_agent *__ib_register_mad_agent(struct ib_device *device, u32 port_num,
					     enum ib_qp_type qp_type,
					     struct ib_mad_reg_req *reg_req, u8 rmpp_version,
					     ib_mad_send_handler send_handler,
					     ib_mad_recv_handler recv_handler, void *context,
					     u32 flags, const char *owner)
{
	static atomic_t last_hi_tid;
	struct mad_agent *agent __free(kfree) = kzalloc(sizeof(*agent), GFP_KERNEL);
	struct ib_core_port *port = ib_port(device, port_num);

	if (rmpp_version || flags & ~IB_MAD_USER_RMPP)
		return ERR_PTR(-EOPNOTSUPP);
	if (!port || !port->mad || (qp_type != IB_QPT_SMI && qp_type != IB_QPT_GSI))
		return ERR_PTR(-EINVAL);
	if (reg_req && (!recv_handler || ib_mad_qp_type(reg_req->mgmt_class) != qp_type))
		return ERR_PTR(-EINVAL);
	if (!agent)
		return ERR_PTR(-ENOMEM);

	agent->qp = &port->mad->qps[qp_type];
	agent->pub = (struct ib_mad_agent){
		.device = device,
		.port_num = port_num,
		.qp = agent->qp->ib,
		.send_handler = send_handler,
		.recv_handler = recv_handler,
		.context = context,
		.hi_tid = atomic_inc_return(&last_hi_tid),
	};
	if (reg_req)
		agent->reg_req = *reg_req;
	agent->user_rmpp = flags;
	INIT_LIST_HEAD(&agent->sends);

	if (!ib_mad_add_agent(port->mad, agent))
		return ERR_PTR(-EINVAL);
	ib_add_object(device, &agent->object, IB_OBJECT_MAD_AGENT, owner);
	return &no_free_ptr(agent)->pub;
}
EXPORT_SYMBOL_GPL(__ib_register_mad_agent);

static bool ib_mad_wait_for_sends(struct mad_agent *agent, long timeout)
{
	return wait_event_timeout(agent->qp->port->sends_done, list_empty_careful(&agent->sends),
				  timeout);
}

/* Whether sends are posted, and none has completed since *@completed was stored */
static bool ib_mad_sq_is_stalled(struct mad_qp *qp, unsigned int *completed)
{
	bool stalled;

	ib_flush_cq(qp->port->cq);
	spin_lock_irq(&qp->port->lock);
	stalled = qp->nr_posted && qp->nr_completed == *completed;
	*completed = qp->nr_completed;
	spin_unlock_irq(&qp->port->lock);
	return stalled;
}

/*
 * The driver may not have noticed yet that its adapter is dead. One query can fail by
 * chance, so it takes two failures.
 */
static bool ib_mad_adapter_is_dead(struct mad_port *port)
{
	struct ib_port_attr attr;

	for (int tries = 0; tries < 2; tries++) {
		int err = ib_query_port(port->device, port->num, &attr);

		if (!err || err == -ENOMEM)
			return false;
	}
	return true;
}

/*
 * Waits for the agent's sends, and returns false if the QP must be reset. Resetting QP0
 * drops the link, so only a send queue that has stalled in the adapter counts, and not a
 * host that is slow to poll the CQ.
 */
static bool ib_mad_drain_sends(struct mad_agent *agent)
{
	unsigned int completed = READ_ONCE(agent->qp->nr_completed), polls = 0;

	while (!ib_mad_wait_for_sends(agent, MAD_SQ_STALL_POLL)) {
		if (!ib_mad_sq_is_stalled(agent->qp, &completed))
			polls = 0;
		else if (++polls > MAD_SQ_STALL_TIMEOUT / MAD_SQ_STALL_POLL ||
			 ib_mad_adapter_is_dead(agent->qp->port))
			return false;
	}
	return true;
}

/**
 * ib_unregister_mad_agent() - cancel an agent's sends, and wait for its handlers
 * @pub: the agent
 *
 * Context: Sleeps; for a stuck adapter, some seconds. Not from a handler of the same port.
 */
void ib_unregister_mad_agent(struct ib_mad_agent *pub)
{
	struct mad_agent *agent = to_mad_agent(pub);
	struct mad_port *port = agent->qp->port;

	spin_lock_irq(&port->lock);
	list_del(&agent->node);
	agent->closing = true;
	ib_mad_cancel_sends(agent);
	spin_unlock_irq(&port->lock);

	if (!ib_mad_drain_sends(agent)) {
		ib_warn(port->device, "port %u: QP%u does not complete its sends; resetting it\n",
			port->num, pub->qp->qp_num);
		ib_mad_schedule_restart(agent->qp);
		wait_event(port->sends_done, list_empty_careful(&agent->sends));
	}

	/* A handler that found the agent earlier may still be running. */
	flush_workqueue(port->wq);
	ib_remove_object(port->device, &agent->object);
	kfree(agent);
}
EXPORT_SYMBOL_GPL(ib_unregister_mad_agent);
