// SPDX-License-Identifier: GPL-2.0
/* Commands that query the adapter and its ports */

#include "query.h"

#define LINK_LAYER_INFINIBAND	1
#define LINK_LAYER_ETHERNET	2

int ib_uverbs_query_device(struct uverbs_call *call)
{
	struct ib_uverbs_query_device_resp *response = UVERBS_RESPONSE(call);
	const struct ib_device_attr *limits = &call->device->attrs;

	*response = (struct ib_uverbs_query_device_resp){
		.node_guid = call->device->node_guid,
		.phys_port_cnt = call->device->phys_port_cnt,
		.sys_image_guid = limits->sys_image_guid,
		.vendor_id = limits->vendor_id,
		.vendor_part_id = limits->vendor_part_id,
		.hw_ver = limits->hw_ver,
		.fw_ver = limits->fw_ver,
		.device_cap_flags = lower_32_bits(limits->device_cap_flags),
		.atomic_cap = limits->atomic_cap,
		.local_ca_ack_delay = limits->local_ca_ack_delay,
		.max_pkeys = limits->max_pkeys,

		.max_pd = limits->max_pd,
		.max_ah = limits->max_ah,
		.max_mr = limits->max_mr,
		.max_mr_size = limits->max_mr_size,
		.page_size_cap = limits->page_size_cap,
		.max_cq = limits->max_cq,
		.max_cqe = limits->max_cqe,
		.max_srq = limits->max_srq,
		.max_srq_wr = limits->max_srq_wr,
		.max_srq_sge = limits->max_srq_sge,

		.max_qp = limits->max_qp,
		.max_qp_wr = limits->max_qp_wr,
		.max_sge = min(limits->max_send_sge, limits->max_recv_sge),
		.max_sge_rd = limits->max_sge_rd,
		.max_qp_rd_atom = limits->max_qp_rd_atom,
		.max_qp_init_rd_atom = limits->max_qp_init_rd_atom,
		.max_res_rd_atom = limits->max_res_rd_atom,
		.max_mcast_grp = limits->max_mcast_grp,
		.max_mcast_qp_attach = limits->max_mcast_qp_attach,
		.max_total_mcast_qp_attach = limits->max_total_mcast_qp_attach,
	};
	return 0;
}

/* The adapter has none of the newer features. */
int ib_uverbs_query_device_ex(struct uverbs_call *call)
{
	const struct ib_uverbs_ex_query_device *request = UVERBS_REQUEST(call);
	struct ib_uverbs_ex_query_device_resp *response = UVERBS_RESPONSE(call);

	static_assert(sizeof(*response) <= sizeof(call->response));
	if (request->comp_mask || request->reserved)
		return -EINVAL;
	response->response_length = min(sizeof(*response), call->response_len);
	response->device_cap_flags_ex = call->device->attrs.device_cap_flags;
	return ib_uverbs_query_device(call);
}

int ib_uverbs_query_port(struct uverbs_call *call)
{
	const struct ib_uverbs_query_port *request = UVERBS_REQUEST(call);
	struct ib_uverbs_query_port_resp *response = UVERBS_RESPONSE(call);
	struct ib_port_attr port;
	int err = ib_query_port(call->device, request->port_num, &port);

	if (err)
		return err;
	*response = (struct ib_uverbs_query_port_resp){
		.link_layer = rdma_protocol_ib(call->device, request->port_num) ?
			      LINK_LAYER_INFINIBAND : LINK_LAYER_ETHERNET,
		.state = port.state,
		.phys_state = port.phys_state,
		.active_width = port.active_width,
		.active_speed = port.active_speed,
		.active_mtu = port.active_mtu,
		.lid = port.lid,
		.lmc = port.lmc,
		.sm_lid = port.sm_lid,
		.sm_sl = port.sm_sl,
		.subnet_timeout = port.subnet_timeout,
		.init_type_reply = port.init_type_reply,
		.bad_pkey_cntr = port.bad_pkey_cntr,
		.qkey_viol_cntr = port.qkey_viol_cntr,

		.port_cap_flags = port.port_cap_flags,
		.max_mtu = port.max_mtu,
		.max_msg_sz = port.max_msg_sz,
		.max_vl_num = port.max_vl_num,
		.gid_tbl_len = port.gid_tbl_len,
		.pkey_tbl_len = port.pkey_tbl_len,
	};
	return 0;
}
