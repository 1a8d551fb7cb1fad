/* SPDX-License-Identifier: GPL-2.0 */
/* What the IP stack knows of IPoIB interfaces, routes and neighbours */
#ifndef RDMA_CM_IP_H
#define RDMA_CM_IP_H

#include <rdma/rdma_cm.h>

#include "address.h"

int rdma_cm_find_local(struct rdma_dev_addr *link, const union cma_address *address);
int rdma_cm_find_peer(struct rdma_dev_addr *link, union cma_address *source,
		      const union cma_address *destination);
int rdma_cm_find_arrival(struct rdma_dev_addr *link, struct ib_device *device, u32 port_num,
			 union cma_address *local, union cma_address *peer);

#endif
