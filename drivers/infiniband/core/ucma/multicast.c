// SPDX-License-Identifier: GPL-2.0
/* The commands for multicast groups */

#include "id.h"
#include "multicast.h"

static int rdma_ucm_join(struct ucma_call *call, const void *address, u64 uid,
			 enum ib_sa_mc_join_states state)
{
	struct ucma_group *group = rdma_ucm_alloc_group(call->id);
	int err;

	if (IS_ERR(group))
		return PTR_ERR(group);
	group->uid = uid;
	memcpy(&group->address, address, rdma_addr_size(address));
	call->response.number = group->handle;
	err = rdma_join_multicast(call->id->cm_id, (struct sockaddr *)&group->address, BIT(state),
				  group);
	if (err)
		rdma_ucm_free_group(group);
	return err;
}

int rdma_ucm_join_ip_mcast(struct ucma_call *call)
{
	const struct rdma_ucm_join_ip_mcast *request = &call->request.join_ip_mcast;

	if (!rdma_ucm_is_ip(&request->addr))
		return -EINVAL;
	return rdma_ucm_join(call, &request->addr, request->uid, FULLMEMBER_JOIN);
}

int rdma_ucm_join_mcast(struct ucma_call *call)
{
	const struct rdma_ucm_join_mcast *request = &call->request.join_mcast;

	if (!rdma_ucm_has_size(&request->addr, request->addr_size) ||
	    request->join_flags >= RDMA_MC_JOIN_FLAG_RESERVED)
		return -EINVAL;
	return rdma_ucm_join(call, &request->addr, request->uid,
			     request->join_flags == RDMA_MC_JOIN_FLAG_FULLMEMBER ?
			     FULLMEMBER_JOIN : SENDONLY_FULLMEMBER_JOIN);
}

int rdma_ucm_leave_mcast(struct ucma_call *call)
{
	struct ucma_group *group;
	struct ucma_id *id;

	id = rdma_ucm_lock_id_of_group(call->file, call->request.destroy_id.id, &group);
	if (IS_ERR(id))
		return PTR_ERR(id);
	rdma_leave_multicast(id->cm_id, (struct sockaddr *)&group->address);
	call->response.number = rdma_ucm_free_group(group);
	rdma_ucm_unlock_id(id);
	return 0;
}
