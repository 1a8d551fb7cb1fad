/* SPDX-License-Identifier: GPL-2.0 */
/* The hop pointer rules for directed-route SMPs */
#ifndef IB_CORE_MAD_ROUTE_H
#define IB_CORE_MAD_ROUTE_H

#include <rdma/ib_smi.h>

enum mad_route {
	MAD_ROUTE_DISCARD,
	MAD_ROUTE_WIRE,
	MAD_ROUTE_LOCAL,
};

enum mad_route ib_smp_route_send(struct ib_smp *smp, u32 port);
bool ib_smp_route_recv(struct ib_smp *smp, u32 port);

#endif
