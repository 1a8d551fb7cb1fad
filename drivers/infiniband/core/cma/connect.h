/* SPDX-License-Identifier: GPL-2.0 */
/* The events of a connection */
#ifndef RDMA_CM_CONNECT_H
#define RDMA_CM_CONNECT_H

#include "state.h"

int rdma_cm_connection_handler(struct ib_cm_id *cm_id, const struct ib_cm_event *cm_event);

#endif
