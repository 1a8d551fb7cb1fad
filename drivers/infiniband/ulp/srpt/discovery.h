/* SPDX-License-Identifier: GPL-2.0 */
/* The device management agent, through which initiators find the target */
#ifndef SRPT_DISCOVERY_H
#define SRPT_DISCOVERY_H

#include "device.h"

void srpt_start_discovery(struct srpt_port *port);
void srpt_stop_discovery(struct srpt_port *port);

#endif
