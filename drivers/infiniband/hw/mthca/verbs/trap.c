// SPDX-License-Identifier: GPL-2.0
/* Forwarding the firmware's traps to the subnet manager (SM) */

#include "../dev.h"
#include "trap.h"

static void mthca_free_trap(struct ib_mad_send_buf *buf)
{
	if (!IS_ERR(buf->ah))
		rdma_destroy_ah(buf->ah, 0);
	ib_free_send_mad(buf);
}

static void mthca_trap_send_done(struct ib_mad_agent *agent, struct ib_mad_send_wc *sent)
{
	mthca_free_trap(sent->send_buf);
}

/* The trap stays pending until the port has an agent. Firmware repeats a trap that is lost. */
static void mthca_send_pending_trap(struct mthca_port *port)
{
	struct ib_mad_agent *agent = port->trap_agent;
	struct rdma_ah_attr sm_ah = {
		.type = RDMA_AH_ATTR_TYPE_IB,
		.ib.dlid = port->sm_lid,
		.sl = port->sm_sl,
	};
	struct ib_mad_send_buf *buf;

	lockdep_assert_held(&port->lock);
	if (!agent || !port->trap_pending)
		return;
	port->trap_pending = false;

	buf = ib_create_send_mad(agent, 0, 0, 0, IB_MGMT_MAD_HDR, IB_MGMT_MAD_DATA, GFP_ATOMIC,
				 IB_MGMT_BASE_VERSION);
	if (IS_ERR(buf))
		return;
	memcpy(buf->mad, &port->trap, sizeof(port->trap));
	sm_ah.port_num = agent->port_num;
	buf->ah = rdma_create_ah(agent->qp->pd, &sm_ah, 0);
	if (IS_ERR(buf->ah) || ib_post_send_mad(buf, NULL))
		mthca_free_trap(buf);
}

/* The trap is dropped while the port has no SM LID; a new SM reads the port's state anyway. */
void mthca_forward_trap(struct mthca_port *port, const struct ib_mad *trap)
{
	unsigned long flags;

	spin_lock_irqsave(&port->lock, flags);
	port->trap = *trap;
	port->trap_pending = port->sm_lid;
	mthca_send_pending_trap(port);
	spin_unlock_irqrestore(&port->lock, flags);
}

/* Returns the previous agent. */
static struct ib_mad_agent *mthca_swap_trap_agent(struct mthca_port *port,
						  struct ib_mad_agent *agent)
{
	unsigned long flags;

	spin_lock_irqsave(&port->lock, flags);
	swap(port->trap_agent, agent);
	mthca_send_pending_trap(port);
	spin_unlock_irqrestore(&port->lock, flags);
	return agent;
}

int mthca_start_trap_agents(struct mthca_dev *dev)
{
	for (u32 port = 1; port <= dev->limits.ports; port++) {
		struct ib_mad_agent *agent;

		agent = ib_register_mad_agent(&dev->ib, port, IB_QPT_SMI, NULL, 0,
					      mthca_trap_send_done, NULL, NULL, 0);
		if (IS_ERR(agent)) {
			mthca_stop_trap_agents(dev);
			return PTR_ERR(agent);
		}
		mthca_swap_trap_agent(&dev->ports[port - 1], agent);
	}
	return 0;
}

void mthca_stop_trap_agents(struct mthca_dev *dev)
{
	for (u32 i = 0; i < dev->limits.ports; i++) {
		struct ib_mad_agent *agent = mthca_swap_trap_agent(&dev->ports[i], NULL);

		if (agent)
			ib_unregister_mad_agent(agent);
	}
}
