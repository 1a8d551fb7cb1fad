/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a port's PortCounters attribute */
#ifndef IB_CORE_COUNTERS_H
#define IB_CORE_COUNTERS_H

#include "port.h"

/* Selects a counter by its offset in the attribute and its width in bits */
#define IB_COUNTER(byte, bit, width)	((8 * (byte) + (bit)) << 8 | (width))

int ib_read_counter(struct ib_core_port *port, int which, u32 *value);

#endif
