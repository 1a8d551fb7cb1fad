/* SPDX-License-Identifier: GPL-2.0 */
/* A port's multicast groups */
#ifndef IB_CORE_SA_MULTICAST_H
#define IB_CORE_SA_MULTICAST_H

#include "port.h"

#define SA_MAX_GROUPS		8192
/* So many joins and leaves of a port are outstanding at most, to spare the SA. */
#define SA_MAX_GROUP_REQUESTS	32

void ib_sa_rejoin_groups(struct sa_port *port);

#endif
