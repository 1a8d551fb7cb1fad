/* SPDX-License-Identifier: GPL-2.0 */
/* The step of a device's registration that gives each port a client of the SA */
#ifndef IB_CORE_SA_AGENT_H
#define IB_CORE_SA_AGENT_H

#include <rdma/ib_verbs.h>

int ib_open_sa_ports(struct ib_device *device);
void ib_close_sa_ports(struct ib_device *device);

#endif
