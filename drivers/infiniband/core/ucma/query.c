// SPDX-License-Identifier: GPL-2.0
/*
 * The commands that read what an ID has resolved. A resolution that ends meanwhile can give
 * a mixture of old and new, but the library asks only after its event.
 */

#include "query.h"

static void rdma_ucm_export_path(struct ib_user_path_rec *to, const struct sa_path_rec *from)
{
	*to = (struct ib_user_path_rec){
		.dlid = from->ib.dlid,
		.slid = from->ib.slid,
		.flow_label = from->flow_label,
		.reversible = from->reversible,
		.mtu = from->mtu,
		.pkey = from->pkey,
		.hop_limit = from->hop_limit,
		.traffic_class = from->traffic_class,
		.numb_path = from->numb_path,
		.sl = from->sl,
		.mtu_selector = from->mtu_selector,
		.rate_selector = from->rate_selector,
		.rate = from->rate,
		.packet_life_time_selector = from->packet_life_time_selector,
		.packet_life_time = from->packet_life_time,
		.preference = from->preference,
	};
	memcpy(to->dgid, &from->dgid, sizeof(to->dgid));
	memcpy(to->sgid, &from->sgid, sizeof(to->sgid));
}

/* The old form of QUERY. Without a path it still gives the GIDs and the P_Key. */
int rdma_ucm_query_route(struct ucma_call *call)
{
	struct rdma_ucm_query_route_resp *response = &call->response.route;
	const struct rdma_cm_id *id = call->id->cm_id;
	const struct sa_path_rec *path = READ_ONCE(id->route.path_rec);
	const struct rdma_dev_addr *link = &id->route.addr.dev_addr;
	const struct ib_device *device = READ_ONCE(id->device);
	struct sa_path_rec ends = {
		.dgid = link->dgid, .sgid = link->sgid, .pkey = cpu_to_be16(link->pkey),
	};

	memcpy(&response->src_addr, &id->route.addr.src_addr, sizeof(response->src_addr));
	memcpy(&response->dst_addr, &id->route.addr.dst_addr, sizeof(response->dst_addr));
	if (!device)
		return 0;
	response->node_guid = (__force u64)device->node_guid;
	response->ibdev_index = device->index;
	response->port_num = id->port_num;
	response->num_paths = !!path;
	rdma_ucm_export_path(response->ib_route, path ?: &ends);
	return 0;
}

static u16 rdma_ucm_export_address(struct __kernel_sockaddr_storage *to, struct rdma_cm_id *id,
				   struct sockaddr_storage *from, const union ib_gid *gid)
{
	struct sockaddr *address = (struct sockaddr *)from;

	if (!gid || address->sa_family == AF_IB) {
		*to = *from;
		return rdma_addr_size(address);
	}
	*(struct sockaddr_ib *)to = (struct sockaddr_ib){
		.sib_family = AF_IB,
		.sib_pkey = cpu_to_be16(id->route.addr.dev_addr.pkey),
		.sib_addr = *gid,
		.sib_sid = rdma_get_service_id(id, address),
	};
	return sizeof(struct sockaddr_ib);
}

static int rdma_ucm_query_addresses(struct ucma_call *call, bool as_gids)
{
	struct rdma_ucm_query_addr_resp *response = &call->response.addr;
	struct rdma_cm_id *id = call->id->cm_id;
	const struct ib_device *device = READ_ONCE(id->device);
	struct rdma_addr *addr = &id->route.addr;

	if (call->response_len < offsetof(struct rdma_ucm_query_addr_resp, ibdev_index))
		return -ENOSPC;
	response->src_size = rdma_ucm_export_address(&response->src_addr, id, &addr->src_addr,
						     as_gids ? &addr->dev_addr.sgid : NULL);
	response->dst_size = rdma_ucm_export_address(&response->dst_addr, id, &addr->dst_addr,
						     as_gids ? &addr->dev_addr.dgid : NULL);
	if (!device)
		return 0;
	response->node_guid = (__force u64)device->node_guid;
	response->ibdev_index = device->index;
	response->port_num = id->port_num;
	response->pkey = (__force u16)cpu_to_be16(addr->dev_addr.pkey);
	return 0;
}

static int rdma_ucm_query_paths(struct ucma_call *call)
{
	struct sa_path_rec *path = READ_ONCE(call->id->cm_id->route.path_rec);

	call->response.paths.count = !!path;
	if (path && call->response_len >= sizeof(call->response.paths)) {
		call->response.paths.primary.flags = IB_PATH_GMP | IB_PATH_PRIMARY |
						     IB_PATH_BIDIRECTIONAL;
		ib_sa_pack_path(path, call->response.paths.primary.path_rec);
	}
	return 0;
}

int rdma_ucm_query(struct ucma_call *call)
{
	u32 option = call->request.query.option;

	if (option == RDMA_USER_CM_QUERY_PATH)
		return rdma_ucm_query_paths(call);
	if (option == RDMA_USER_CM_QUERY_ADDR || option == RDMA_USER_CM_QUERY_GID)
		return rdma_ucm_query_addresses(call, option == RDMA_USER_CM_QUERY_GID);
	return UCMA_NO_SUCH_OPTION;
}

int rdma_ucm_init_qp_attr(struct ucma_call *call)
{
	struct ib_qp_attr attr = { .qp_state = call->request.init_qp_attr.qp_state };
	int mask, err;

	if (call->request.init_qp_attr.qp_state > IB_QPS_ERR)
		return -EINVAL;
	err = rdma_init_qp_attr(call->id->cm_id, &attr, &mask);
	if (err)
		return err;

	call->response.qp_attr.qp_attr_mask = mask;
	call->response.qp_attr.qp_state = attr.qp_state;
	call->response.qp_attr.qp_access_flags = attr.qp_access_flags;
	call->response.qp_attr.pkey_index = attr.pkey_index;
	call->response.qp_attr.port_num = attr.port_num;
	call->response.qp_attr.qkey = attr.qkey;
	call->response.qp_attr.path_mtu = attr.path_mtu;
	call->response.qp_attr.dest_qp_num = attr.dest_qp_num;
	call->response.qp_attr.rq_psn = attr.rq_psn;
	call->response.qp_attr.sq_psn = attr.sq_psn;
	call->response.qp_attr.max_dest_rd_atomic = attr.max_dest_rd_atomic;
	call->response.qp_attr.max_rd_atomic = attr.max_rd_atomic;
	call->response.qp_attr.timeout = attr.timeout;
	call->response.qp_attr.retry_cnt = attr.retry_cnt;
	call->response.qp_attr.rnr_retry = attr.rnr_retry;
	rdma_ucm_export_ah_attr(&call->response.qp_attr.ah_attr, &attr.ah_attr);
	return 0;
}
