/* SPDX-License-Identifier: GPL-2.0 */
/* The state of the switch's links. */
#ifndef HCASIM_SWITCH_LINK_H
#define HCASIM_SWITCH_LINK_H

#include "state.h"

void switch_update_link(struct switch_port *port);
void switch_retrain(struct switch_port *port);

#endif
