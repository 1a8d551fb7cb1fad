// SPDX-License-Identifier: GPL-2.0
/*
 * MADs for the firmware's management agents. The agents never use the wire: the
 * host passes requests in through MAD_IFC, and sends the responses.
 */

#include "../../iba/attributes.h"
#include "../dev.h"
#include "../fw/commands.h"
#include "mad.h"
#include "port.h"
#include "trap.h"

#define MTHCA_VENDOR_CLASS_1	0x09
#define MTHCA_VENDOR_CLASS_2	0x0a

static bool mthca_fw_handles_mad(const struct ib_mad_hdr *hdr)
{
	bool get_or_set = hdr->method == IB_MGMT_METHOD_GET || hdr->method == IB_MGMT_METHOD_SET;

	if (iba_is_smp(hdr))
		return (get_or_set || hdr->method == IB_MGMT_METHOD_TRAP_REPRESS) &&
		       hdr->attr_id != IB_SMP_ATTR_SM_INFO &&
		       (hdr->attr_id & IB_SMP_ATTR_VENDOR_MASK) != IB_SMP_ATTR_VENDOR_MASK;

	return get_or_set && (hdr->mgmt_class == IB_MGMT_CLASS_PERF_MGMT ||
			      hdr->mgmt_class == MTHCA_VENDOR_CLASS_1 ||
			      hdr->mgmt_class == MTHCA_VENDOR_CLASS_2);
}

/* Firmware raises no event for an SM's Set, and does not have the host's NodeDescription. */
static void mthca_snoop_smp(struct mthca_dev *dev, u32 port, const struct ib_smp *request,
			    struct ib_smp *response)
{
	if (request->attr_id == IB_SMP_ATTR_NODE_DESC) {
		spin_lock(&dev->node_desc_lock);
		memcpy(response->data, dev->ib.node_desc, sizeof(response->data));
		spin_unlock(&dev->node_desc_lock);
	}
	if (request->method != IB_MGMT_METHOD_SET)
		return;

	mthca_invalidate_table_block(dev, port);
	if (request->attr_id == IB_SMP_ATTR_PORT_INFO)
		mthca_port_info_set(dev, be32_to_cpu(request->attr_mod) ?: port, request->data,
				    response->data);
	else if (request->attr_id == IB_SMP_ATTR_PKEY_TABLE)
		mthca_dispatch_port_event(dev, port, IB_EVENT_PKEY_CHANGE);
	else if (request->attr_id == IB_SMP_ATTR_GUID_INFO)
		mthca_dispatch_port_event(dev, port, IB_EVENT_GID_CHANGE);
}

int mthca_process_mad(struct ib_device *ibdev, int flags, u32 port, const struct ib_wc *wc,
		      const struct ib_grh *grh, const struct ib_mad *in, struct ib_mad *out,
		      size_t *out_size, u16 *out_pkey_index)
{
	struct mthca_dev *dev = to_mthca_dev(ibdev);
	const struct ib_mad_hdr *request = &in->mad_hdr;
	int err;

	/* Firmware delivers its own traps to QP0 with an SLID of 0. */
	if (wc && !wc->slid && request->method == IB_MGMT_METHOD_TRAP &&
	    request->mgmt_class == IB_MGMT_CLASS_SUBN_LID_ROUTED) {
		mthca_forward_trap(&dev->ports[port - 1], in);
		return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_CONSUMED;
	}
	if (!mthca_fw_handles_mad(request))
		return IB_MAD_RESULT_SUCCESS;

	err = mthca_MAD_IFC(&dev->hcr, port, flags, wc, grh, in, out);
	if (err && err != -EBADMSG)
		return IB_MAD_RESULT_FAILURE;
	if (err || request->method == IB_MGMT_METHOD_TRAP_REPRESS)
		return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_CONSUMED;

	if (iba_is_smp(request) && !(out->mad_hdr.status & ~IB_SMP_DIRECTION))
		mthca_snoop_smp(dev, port, (const struct ib_smp *)in, (struct ib_smp *)out);
	if (request->mgmt_class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE)
		out->mad_hdr.status |= IB_SMP_DIRECTION;
	return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
}
