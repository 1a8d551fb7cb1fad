/* SPDX-License-Identifier: GPL-2.0 */
/* Forwarding the firmware's traps to the subnet manager (SM) */
#ifndef MTHCA_VERBS_TRAP_H
#define MTHCA_VERBS_TRAP_H

#include <rdma/ib_verbs.h>

struct ib_mad;
struct mthca_dev;
struct mthca_port;

void mthca_forward_trap(struct mthca_port *port, const struct ib_mad *trap);
int mthca_start_trap_agents(struct mthca_dev *dev);
void mthca_stop_trap_agents(struct mthca_dev *dev);

#endif
