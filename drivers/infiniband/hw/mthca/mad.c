// SPDX-License-Identifier: GPL-2.0
/*
 * The firmware's management agents. They never touch the wire: the host brings
 * them requests, sends their answers, and passes their traps on.
 */

#include "mthca.h"

#define MTHCA_VENDOR_CLASS_1	0x09
#define MTHCA_VENDOR_CLASS_2	0x0a

struct mthca_mad_box {
	struct ib_mad mad;
	struct mthca_mad_source source;
};

/* Returns -EBADMSG if firmware drops the request. @wc is NULL for one that was not received. */
static int ask_firmware(struct mthca_dev *dev, u32 port, int flags, const struct ib_wc *wc,
			const struct ib_grh *grh, const void *request, void *response)
{
	struct mthca_mad_box box = {};
	struct mthca_cmd cmd = {
		.op = MTHCA_OP_MAD_IFC,
		.modifier = port,
		.op_modifier = (!wc || flags & IB_MAD_IGNORE_MKEY ? MAD_IFC_SKIP_MKEY : 0) |
			       (!wc || flags & IB_MAD_IGNORE_BKEY ? MAD_IFC_SKIP_BKEY : 0),
		MTHCA_IN(box),
		.has_output = true,
		.out = response,
		.out_len = IB_MGMT_MAD_SIZE,
		.purpose = wc ? "serving a management datagram" : "reading a port attribute",
		.routine_status = MTHCA_STATUS_BAD_PACKET,
	};

	memcpy(&box.mad, request, sizeof(box.mad));
	if (wc) {
		cmd.modifier |= FIELD_PREP(MAD_IFC_SLID, wc->slid);
		cmd.op_modifier |= MAD_IFC_HAS_SOURCE;
		box.source.qpn = cpu_to_be32(wc->qp->qp_num);
		box.source.source_qpn = cpu_to_be32(wc->src_qp);
		box.source.address = cpu_to_be32(FIELD_PREP(CQE_SL, wc->sl) |
						 FIELD_PREP(CQE_PATH_BITS, wc->dlid_path_bits) |
						 FIELD_PREP(CQE_SLID, wc->slid) |
						 (wc->wc_flags & IB_WC_GRH ? CQE_GRH : 0));
		box.source.pkey_index = cpu_to_be32(wc->pkey_index);
		if (grh && wc->wc_flags & IB_WC_GRH)
			memcpy(box.source.grh, grh, sizeof(box.source.grh));
	}
	return mthca_cmd(dev, &cmd);
}

/* Reads the IB_SMP_DATA_SIZE bytes of a subnet management attribute. */
int mthca_query_sma(struct mthca_dev *dev, u32 port, __be16 attribute, u32 modifier, void *data)
{
	struct ib_smp smp = {
		.base_version = IB_MGMT_BASE_VERSION,
		.mgmt_class = IB_MGMT_CLASS_SUBN_LID_ROUTED,
		.class_version = 1,
		.method = IB_MGMT_METHOD_GET,
		.attr_id = attribute,
		.attr_mod = cpu_to_be32(modifier),
	};
	int err;

	err = ask_firmware(dev, port, IB_MAD_IGNORE_ALL, NULL, NULL, &smp, &smp);
	if (err)
		return err;
	if (smp.status) {
		mthca_warn_limited(dev, "port %u refuses to show attribute 0x%04x: status 0x%04x\n",
				   port, be16_to_cpu(attribute), be16_to_cpu(smp.status));
		return -EIO;
	}
	memcpy(data, smp.data, sizeof(smp.data));
	return 0;
}

static void free_trap(struct ib_mad_send_buf *buf)
{
	if (!IS_ERR(buf->ah))
		rdma_destroy_ah(buf->ah, 0);
	ib_free_send_mad(buf);
}

static void trap_sent(struct ib_mad_agent *agent, struct ib_mad_send_wc *sent)
{
	free_trap(sent->send_buf);
}

/* A trap waits while there is no agent to send it. One that is lost, firmware repeats. */
static void send_pending_trap(struct mthca_port *port)
{
	struct ib_mad_agent *agent = port->trap_agent;
	struct rdma_ah_attr manager = {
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
	manager.port_num = agent->port_num;
	buf->ah = rdma_create_ah(agent->qp->pd, &manager, 0);
	if (IS_ERR(buf->ah) || ib_post_send_mad(buf, NULL))
		free_trap(buf);
}

/* Without a manager there is nobody to tell; the first to come will see for itself. */
static void forward_trap(struct mthca_port *port, const struct ib_mad *trap)
{
	unsigned long flags;

	spin_lock_irqsave(&port->lock, flags);
	port->trap = *trap;
	port->trap_pending = port->sm_lid;
	send_pending_trap(port);
	spin_unlock_irqrestore(&port->lock, flags);
}

static bool is_subnet_management(const struct ib_mad_hdr *hdr)
{
	return hdr->mgmt_class == IB_MGMT_CLASS_SUBN_LID_ROUTED ||
	       hdr->mgmt_class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE;
}

static bool firmware_handles(const struct ib_mad_hdr *hdr)
{
	bool get_or_set = hdr->method == IB_MGMT_METHOD_GET || hdr->method == IB_MGMT_METHOD_SET;

	if (is_subnet_management(hdr))
		return (get_or_set || hdr->method == IB_MGMT_METHOD_TRAP_REPRESS) &&
		       hdr->attr_id != IB_SMP_ATTR_SM_INFO &&
		       (hdr->attr_id & IB_SMP_ATTR_VENDOR_MASK) != IB_SMP_ATTR_VENDOR_MASK;

	return get_or_set && (hdr->mgmt_class == IB_MGMT_CLASS_PERF_MGMT ||
			      hdr->mgmt_class == MTHCA_VENDOR_CLASS_1 ||
			      hdr->mgmt_class == MTHCA_VENDOR_CLASS_2);
}

/* The adapter raises no event for what a manager sets, and does not know the host's name. */
static void follow_smp(struct mthca_dev *dev, u32 port, const struct ib_smp *request,
		       struct ib_smp *response)
{
	if (request->attr_id == IB_SMP_ATTR_NODE_DESC) {
		spin_lock(&dev->node_desc_lock);
		memcpy(response->data, dev->ib.node_desc, sizeof(response->data));
		spin_unlock(&dev->node_desc_lock);
	}
	if (request->method != IB_MGMT_METHOD_SET)
		return;

	mthca_forget_block(dev, port);
	if (request->attr_id == IB_SMP_ATTR_PORT_INFO)
		mthca_port_info_set(dev, be32_to_cpu(request->attr_mod) ?: port, request->data,
				    response->data);
	else if (request->attr_id == IB_SMP_ATTR_PKEY_TABLE)
		mthca_port_event(dev, port, IB_EVENT_PKEY_CHANGE);
	else if (request->attr_id == IB_SMP_ATTR_GUID_INFO)
		mthca_port_event(dev, port, IB_EVENT_GID_CHANGE);
}

int mthca_process_mad(struct ib_device *ibdev, int flags, u32 port, const struct ib_wc *wc,
		      const struct ib_grh *grh, const struct ib_mad *in, struct ib_mad *out,
		      size_t *out_size, u16 *out_pkey_index)
{
	struct mthca_dev *dev = to_mthca_dev(ibdev);
	const struct ib_mad_hdr *request = &in->mad_hdr;
	int err;

	/* Firmware's own traps arrive from LID 0. */
	if (wc && !wc->slid && request->method == IB_MGMT_METHOD_TRAP &&
	    request->mgmt_class == IB_MGMT_CLASS_SUBN_LID_ROUTED) {
		forward_trap(&dev->ports[port - 1], in);
		return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_CONSUMED;
	}
	if (!firmware_handles(request))
		return IB_MAD_RESULT_SUCCESS;

	err = ask_firmware(dev, port, flags, wc, grh, in, out);
	if (err && err != -EBADMSG)
		return IB_MAD_RESULT_FAILURE;
	if (err || request->method == IB_MGMT_METHOD_TRAP_REPRESS)
		return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_CONSUMED;

	if (is_subnet_management(request) && !(out->mad_hdr.status & ~IB_SMP_DIRECTION))
		follow_smp(dev, port, (const struct ib_smp *)in, (struct ib_smp *)out);
	if (request->mgmt_class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE)
		out->mad_hdr.status |= IB_SMP_DIRECTION;
	return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
}

/* Returns the agent that the port had. */
static struct ib_mad_agent *swap_trap_agent(struct mthca_port *port, struct ib_mad_agent *agent)
{
	unsigned long flags;

	spin_lock_irqsave(&port->lock, flags);
	swap(port->trap_agent, agent);
	send_pending_trap(port);
	spin_unlock_irqrestore(&port->lock, flags);
	return agent;
}

int mthca_start_trap_agents(struct mthca_dev *dev)
{
	for (u32 port = 1; port <= dev->limits.ports; port++) {
		struct ib_mad_agent *agent;

		agent = ib_register_mad_agent(&dev->ib, port, IB_QPT_SMI, NULL, 0, trap_sent, NULL,
					      NULL, 0);
		if (IS_ERR(agent)) {
			mthca_stop_trap_agents(dev);
			return PTR_ERR(agent);
		}
		swap_trap_agent(&dev->ports[port - 1], agent);
	}
	return 0;
}

void mthca_stop_trap_agents(struct mthca_dev *dev)
{
	for (u32 i = 0; i < dev->limits.ports; i++) {
		struct ib_mad_agent *agent = swap_trap_agent(&dev->ports[i], NULL);

		if (agent)
			ib_unregister_mad_agent(agent);
	}
}
