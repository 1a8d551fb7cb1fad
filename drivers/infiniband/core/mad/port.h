/* SPDX-License-Identifier: GPL-2.0 */
/* Opening and closing QP0 and QP1 on all of a device's ports */
#ifndef IB_CORE_MAD_PORT_H
#define IB_CORE_MAD_PORT_H

#include <rdma/ib_verbs.h>

int ib_open_mad_ports(struct ib_device *device);
void ib_close_mad_ports(struct ib_device *device);

#endif
