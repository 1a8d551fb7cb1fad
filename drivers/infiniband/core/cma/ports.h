/* SPDX-License-Identifier: GPL-2.0 */
/* The port numbers that IDs are bound to. The caller holds rdma_cm_mutex. */
#ifndef RDMA_CM_PORTS_H
#define RDMA_CM_PORTS_H

#include "state.h"

static inline u64 rdma_cm_bound_service(struct cma_id *id)
{
	return CMA_SERVICE_ID(id->bound_ps, rdma_cm_port_of(rdma_cm_source(id)));
}

struct cma_id *rdma_cm_next_on_port(u64 service, struct cma_id *previous);
int rdma_cm_check_port(struct cma_id *id, const union cma_address *address, bool may_share);
int rdma_cm_take_port(struct cma_id *id, union cma_address *address);

#endif
