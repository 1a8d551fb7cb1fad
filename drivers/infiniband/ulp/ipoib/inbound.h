/* SPDX-License-Identifier: GPL-2.0 */
/* Connected mode: the connections on which peers send. The caller has the mutex. */
#ifndef IPOIB_INBOUND_H
#define IPOIB_INBOUND_H

#include "interface.h"

int ipoib_listen(struct ipoib_interface *iface);
void ipoib_stop_listening(struct ipoib_interface *iface);
void ipoib_expire_inbound(struct ipoib_interface *iface);
void ipoib_free_ended_inbound(struct ipoib_interface *iface);
void ipoib_free_all_inbound(struct ipoib_interface *iface);

#endif
