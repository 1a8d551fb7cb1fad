// SPDX-License-Identifier: GPL-2.0
/* A port's list of agents, and which of them receives a MAD */

#include "../shared/mad_format.h"
#include "agent.h"

static bool ib_mad_methods_overlap(const struct ib_mad_reg_req *a, const struct ib_mad_reg_req *b)
{
	return a->mgmt_class == b->mgmt_class && a->mgmt_class_version == b->mgmt_class_version &&
	       (!ib_mad_has_oui(a->mgmt_class) || !memcmp(a->oui, b->oui, sizeof(a->oui))) &&
	       bitmap_intersects(a->method_mask, b->method_mask, IB_MGMT_MAX_METHODS);
}

static struct mad_agent *ib_mad_find_overlap(struct mad_port *port,
					     const struct ib_mad_reg_req *reg_req)
{
	struct mad_agent *agent;

	lockdep_assert_held(&port->lock);
	list_for_each_entry(agent, &port->agents, node)
		if (ib_mad_methods_overlap(&agent->reg_req, reg_req))
			return agent;
	return NULL;
}

static struct mad_agent *ib_mad_find_request_agent(struct mad_port *port,
						   const struct ib_mad *request)
{
	struct ib_mad_reg_req key = {
		.mgmt_class = request->mad_hdr.mgmt_class,
		.mgmt_class_version = request->mad_hdr.class_version,
	};

	memcpy(key.oui, ((const struct rmpp_mad *)request)->oui, sizeof(key.oui));
	__set_bit(request->mad_hdr.method % IB_MGMT_MAX_METHODS, key.method_mask);
	return ib_mad_find_overlap(port, &key);
}

static struct mad_agent *ib_mad_find_response_agent(struct mad_port *port,
						    const struct ib_mad_hdr *response)
{
	struct mad_agent *agent;

	lockdep_assert_held(&port->lock);
	list_for_each_entry(agent, &port->agents, node)
		if (agent->pub.hi_tid == be64_to_cpu(response->tid) >> 32)
			return agent;
	return NULL;
}

/* The agent stays valid until the caller's work item on the port's workqueue ends. */
struct mad_agent *ib_mad_find_agent(struct mad_port *port, const struct ib_mad *mad)
{
	const struct ib_mad_hdr *hdr = &mad->mad_hdr;
	struct mad_agent *agent;

	spin_lock_irq(&port->lock);
	if (ib_mad_is_response(hdr))
		agent = ib_mad_find_response_agent(port, hdr);
	else
		agent = ib_mad_find_request_agent(port, mad);
	spin_unlock_irq(&port->lock);
	return agent;
}

/* Returns false if another agent has registered for one of its methods. */
bool ib_mad_add_agent(struct mad_port *port, struct mad_agent *agent)
{
	bool added;

	spin_lock_irq(&port->lock);
	added = !ib_mad_find_overlap(port, &agent->reg_req);
	if (added)
		list_add_tail(&agent->node, &port->agents);
	spin_unlock_irq(&port->lock);
	return added;
}
