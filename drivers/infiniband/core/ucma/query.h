/* SPDX-License-Identifier: GPL-2.0 */
/* The commands that read what an ID has resolved */
#ifndef RDMA_UCM_QUERY_H
#define RDMA_UCM_QUERY_H

#include "ucma.h"

int rdma_ucm_query_route(struct ucma_call *call);
int rdma_ucm_query(struct ucma_call *call);
int rdma_ucm_init_qp_attr(struct ucma_call *call);

#endif
