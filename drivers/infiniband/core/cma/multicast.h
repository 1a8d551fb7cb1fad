/* SPDX-License-Identifier: GPL-2.0 */
/* The Q_Key of a UD ID */
#ifndef RDMA_CM_MULTICAST_H
#define RDMA_CM_MULTICAST_H

#include "state.h"

int rdma_cm_settle_qkey(struct cma_id *id, u32 qkey);

#endif
