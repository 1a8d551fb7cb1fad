/* SPDX-License-Identifier: GPL-2.0 */
/* Listeners. The caller holds rdma_cm_mutex. */
#ifndef RDMA_CM_LISTEN_H
#define RDMA_CM_LISTEN_H

#include "device.h"

int rdma_cm_extend_wildcards(struct cma_device *adapter);

#endif
