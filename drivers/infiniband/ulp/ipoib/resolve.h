/* SPDX-License-Identifier: GPL-2.0 */
/* The work items that look after destinations */
#ifndef IPOIB_RESOLVE_H
#define IPOIB_RESOLVE_H

#include "interface.h"

#define IPOIB_EXPIRY_INTERVAL	(60 * HZ)

void ipoib_init_resolving(struct ipoib_interface *iface);
void ipoib_end_resolving(struct ipoib_interface *iface);
void ipoib_serve_dests(struct ipoib_interface *iface);
void ipoib_check_paths(struct ipoib_interface *iface);
void ipoib_forget_neighbours(struct ipoib_interface *iface);
void ipoib_forget_address(struct ipoib_interface *iface, const struct ipoib_address *address);

#endif
