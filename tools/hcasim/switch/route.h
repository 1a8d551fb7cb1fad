/* SPDX-License-Identifier: GPL-2.0 */
/* Forwarding. */
#ifndef HCASIM_SWITCH_ROUTE_H
#define HCASIM_SWITCH_ROUTE_H

#include "state.h"

void route_frame(struct switch_port *in, const u8 *frame, size_t length);
void route_trap(struct ibswitch *sw, const u8 *mad);

#endif
