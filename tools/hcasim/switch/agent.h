/* SPDX-License-Identifier: GPL-2.0 */
/* The switch's SMA and PMA. */
#ifndef HCASIM_SWITCH_AGENT_H
#define HCASIM_SWITCH_AGENT_H

#include "state.h"

bool agent_answer(struct switch_port *in, u8 *mad);
bool agent_next_trap(struct ibswitch *sw, u64 now, u8 *mad);

#endif
