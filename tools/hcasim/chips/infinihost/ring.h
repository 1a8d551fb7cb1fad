/* SPDX-License-Identifier: GPL-2.0 */
/* The region in which a QP has its WQEs. */
#ifndef HCASIM_INFINIHOST_RING_H
#define HCASIM_INFINIHOST_RING_H

#include "qp_context.h"

bool qp_read_ring(struct chip_qp *qp, u32 address, u8 *data, size_t length);

#endif
