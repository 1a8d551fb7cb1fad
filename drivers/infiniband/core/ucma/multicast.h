/* SPDX-License-Identifier: GPL-2.0 */
/* The commands for multicast groups */
#ifndef RDMA_UCM_MULTICAST_H
#define RDMA_UCM_MULTICAST_H

#include "ucma.h"

int rdma_ucm_join_ip_mcast(struct ucma_call *call);
int rdma_ucm_join_mcast(struct ucma_call *call);
int rdma_ucm_leave_mcast(struct ucma_call *call);

#endif
