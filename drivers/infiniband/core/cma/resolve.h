/* SPDX-License-Identifier: GPL-2.0 */
/* Resolving addresses and routes */
#ifndef RDMA_CM_RESOLVE_H
#define RDMA_CM_RESOLVE_H

#include "state.h"

void rdma_cm_work(struct work_struct *work);

#endif
