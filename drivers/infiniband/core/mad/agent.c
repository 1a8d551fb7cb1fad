// SPDX-License-Identifier: GPL-2.0
/* A port's list of agents, and which of them receives a MAD */

#include "../shared/mad_format.h"
#include "agent.h"

static bool claims_overlap(const struct ib_mad_reg_req *a, const struct ib_mad_reg_req *b)
{
	return a->mgmt_class == b->mgmt_class && a->mgmt_class_version == b->mgmt_class_version &&
	       (!mad_has_oui(a->mgmt_class) || !memcmp(a->oui, b->oui, sizeof(a->oui))) &&
	       bitmap_intersects(a->method_mask, b->method_mask, IB_MGMT_MAX_METHODS);
}

static struct mad_agent *find_claim(struct mad_port *port, const struct ib_mad_reg_req *claim)
{
	struct mad_agent *agent;

	lockdep_assert_held(&port->lock);
	list_for_each_entry(agent, &port->agents, node)
		if (claims_overlap(&agent->claim, claim))
			return agent;
	return NULL;
}

static struct mad_agent *find_claimant(struct mad_port *port, const struct ib_mad *request)
{
	struct ib_mad_reg_req wanted = {
		.mgmt_class = request->mad_hdr.mgmt_class,
		.mgmt_class_version = request->mad_hdr.class_version,
	};

	memcpy(wanted.oui, ((const struct mad_segment *)request)->oui, sizeof(wanted.oui));
	__set_bit(request->mad_hdr.method % IB_MGMT_MAX_METHODS, wanted.method_mask);
	return find_claim(port, &wanted);
}

static struct mad_agent *find_requester(struct mad_port *port, const struct ib_mad_hdr *response)
{
	struct mad_agent *agent;

	lockdep_assert_held(&port->lock);
	list_for_each_entry(agent, &port->agents, node)
		if (agent->pub.hi_tid == be64_to_cpu(response->tid) >> 32)
			return agent;
	return NULL;
}

/* The agent stays valid until the port's present work item ends. */
struct mad_agent *mad_find_receiver(struct mad_port *port, const struct ib_mad *mad)
{
	const struct ib_mad_hdr *hdr = &mad->mad_hdr;
	struct mad_agent *agent;

	spin_lock_irq(&port->lock);
	agent = mad_is_response(hdr) ? find_requester(port, hdr) : find_claimant(port, mad);
	spin_unlock_irq(&port->lock);
	return agent;
}

/* Returns false if another agent has registered for one of its methods. */
bool add_agent(struct mad_port *port, struct mad_agent *agent)
{
	bool unclaimed;

	spin_lock_irq(&port->lock);
	unclaimed = !find_claim(port, &agent->claim);
	if (unclaimed)
		list_add_tail(&agent->node, &port->agents);
	spin_unlock_irq(&port->lock);
	return unclaimed;
}
