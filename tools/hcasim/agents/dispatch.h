/* SPDX-License-Identifier: GPL-2.0 */
/* The entry to an adapter's management agents. */
#ifndef HCASIM_AGENTS_DISPATCH_H
#define HCASIM_AGENTS_DISPATCH_H

#include "transport/port.h"

/* Turns a request into its response.  Returns false if it fails the M_Key check. */
bool agents_process_mad(struct port *port, u8 *mad, bool check_mkey, u16 source_lid);

#endif
