/* SPDX-License-Identifier: GPL-2.0 */
/* The output queues of a switch port. */
#ifndef HCASIM_SWITCH_OUTPUT_H
#define HCASIM_SWITCH_OUTPUT_H

#include "state.h"

void output_add(struct switch_port *in, struct switch_port *out, const u8 *frame, size_t length);
void output_discard(struct switch_port *port);
u64 output_run(struct switch_port *port, u64 now);

#endif
