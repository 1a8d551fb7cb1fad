/* SPDX-License-Identifier: GPL-2.0 */
/* Giving an ID its local address */
#ifndef RDMA_CM_BIND_H
#define RDMA_CM_BIND_H

#include "state.h"

int rdma_cm_bind(struct cma_id *id, const struct sockaddr *requested);

#endif
