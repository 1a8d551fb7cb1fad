/* SPDX-License-Identifier: GPL-2.0 */
/* The commands that take an ID from its creation to a connection's end */
#ifndef RDMA_UCM_CONNECT_H
#define RDMA_UCM_CONNECT_H

#include "ucma.h"

extern unsigned int rdma_ucm_max_backlog;

int rdma_ucm_set_option(struct ucma_call *call);
int rdma_ucm_bind_ip(struct ucma_call *call);
int rdma_ucm_bind(struct ucma_call *call);
int rdma_ucm_listen(struct ucma_call *call);
int rdma_ucm_resolve_ip(struct ucma_call *call);
int rdma_ucm_resolve_addr(struct ucma_call *call);
int rdma_ucm_resolve_route(struct ucma_call *call);
int rdma_ucm_connect(struct ucma_call *call);
int rdma_ucm_accept(struct ucma_call *call);
int rdma_ucm_reject(struct ucma_call *call);
int rdma_ucm_notify(struct ucma_call *call);
int rdma_ucm_disconnect(struct ucma_call *call);

#endif
