// SPDX-License-Identifier: GPL-2.0
/*
 * MADs for the firmware's management agents. The agents never use the wire: the
 * host passes requests in through MAD_IFC, and sends the responses and the traps.
 */

#include <rdma/ib_cache.h>

#include "../iba/attributes.h"
#include "mad.h"
#include "port.h"
#include "sma.h"

#define MGMT_CLASS_VENDOR_1	0x09
#define MGMT_CLASS_VENDOR_2	0x0a
#define MGMT_CLASS_CONGESTION	0x21

static bool mlx4_ib_is_for_firmware(const struct ib_mad_hdr *hdr)
{
	if (iba_is_smp(hdr) && hdr->method == IB_MGMT_METHOD_TRAP_REPRESS)
		return true;
	if (hdr->method != IB_MGMT_METHOD_GET && hdr->method != IB_MGMT_METHOD_SET)
		return false;

	switch (hdr->mgmt_class) {
	case IB_MGMT_CLASS_PERF_MGMT:
	case MGMT_CLASS_CONGESTION:
	case MGMT_CLASS_VENDOR_1 ... MGMT_CLASS_VENDOR_2:
		return true;
	default:
		return iba_is_smp(hdr) && hdr->attr_id != IB_SMP_ATTR_SM_INFO;
	}
}

/* If the core's cache is behind, it has an event to come, which this one joins. */
static void mlx4_ib_report_port_info(struct mlx4_ib_dev *dev, u32 port,
				     const struct iba_port_info *asked,
				     const struct iba_port_info *result)
{
	struct ib_port_attr before, after;

	if (ib_get_cached_port_attr(&dev->ib, port, &before))
		return;
	iba_decode_port_info(result, &after);
	if (after.lid != before.lid)
		mlx4_ib_dispatch_port_event(dev, port, IB_EVENT_LID_CHANGE);
	if (after.sm_lid != before.sm_lid || after.sm_sl != before.sm_sl)
		mlx4_ib_dispatch_port_event(dev, port, IB_EVENT_SM_CHANGE);
	if (after.subnet_prefix != before.subnet_prefix)
		mlx4_ib_dispatch_port_event(dev, port, IB_EVENT_GID_CHANGE);
	if (asked->timeout & PORT_INFO_REREGISTER)
		mlx4_ib_dispatch_port_event(dev, port, IB_EVENT_CLIENT_REREGISTER);
}

/* Older firmware raises no event for an SM's Set. */
static void mlx4_ib_snoop_set(struct mlx4_ib_dev *dev, u32 port, const struct ib_smp *request,
			      const struct ib_smp *response)
{
	if (request->attr_id == IB_SMP_ATTR_SL_TO_VL_TABLE)
		mlx4_ib_set_data_vls(dev, port, request->data);
	if (dev->core->caps.flags & MLX4_DEV_CAP_FLAG_PORT_MNG_CHG_EV)
		return;

	if (request->attr_id == IB_SMP_ATTR_PORT_INFO)
		mlx4_ib_report_port_info(dev, (u8)be32_to_cpu(request->attr_mod) ?: port,
					 (const void *)request->data, (const void *)response->data);
	else if (request->attr_id == IB_SMP_ATTR_GUID_INFO)
		mlx4_ib_dispatch_port_event(dev, port, IB_EVENT_GID_CHANGE);
	else if (request->attr_id == IB_SMP_ATTR_PKEY_TABLE)
		mlx4_ib_dispatch_port_event(dev, port, IB_EVENT_PKEY_CHANGE);
}

static void mlx4_ib_snoop_smp(struct mlx4_ib_dev *dev, u32 port, const struct ib_smp *request,
			      struct ib_smp *response)
{
	if (request->method == IB_MGMT_METHOD_SET) {
		mlx4_ib_snoop_set(dev, port, request, response);
	} else if (request->attr_id == IB_SMP_ATTR_NODE_DESC) {
		/* Firmware may have refused the description. */
		spin_lock(&dev->node_desc_lock);
		memcpy(response->data, dev->ib.node_desc, IB_SMP_DATA_SIZE);
		spin_unlock(&dev->node_desc_lock);
	}
}

int mlx4_ib_process_mad(struct ib_device *ibdev, int flags, u32 port, const struct ib_wc *wc,
			const struct ib_grh *grh, const struct ib_mad *in, struct ib_mad *out,
			size_t *out_size, u16 *out_pkey_index)
{
	struct mlx4_ib_dev *dev = to_mlx4_dev(ibdev);
	struct ib_mad_hdr *response = &out->mad_hdr;

	if (!mlx4_ib_is_for_firmware(&in->mad_hdr))
		return IB_MAD_RESULT_SUCCESS;
	if (!mlx4_ib_is_ib_port(dev->core, port) ||
	    mlx4_ib_MAD_IFC(dev, port, flags, wc, grh, in, out))
		return IB_MAD_RESULT_FAILURE;
	if (in->mad_hdr.method == IB_MGMT_METHOD_TRAP_REPRESS)
		return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_CONSUMED;

	if (iba_is_smp(&in->mad_hdr) && !(response->status & ~IB_SMP_DIRECTION))
		mlx4_ib_snoop_smp(dev, port, (const void *)in, (void *)out);
	if (in->mad_hdr.mgmt_class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE)
		response->status |= IB_SMP_DIRECTION;
	return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
}
