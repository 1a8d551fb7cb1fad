/* SPDX-License-Identifier: GPL-2.0 */
/* Delivery of a device's asynchronous events */
#ifndef IB_CORE_EVENT_H
#define IB_CORE_EVENT_H

#include "port.h"

void ib_schedule_cache_update(struct ib_core_port *port);
void ib_init_events(struct ib_device *device);
int ib_open_events(struct ib_device *device);
void ib_close_events(struct ib_device *device);

#endif
