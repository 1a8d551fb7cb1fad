/* SPDX-License-Identifier: GPL-2.0 */
/* An interface's share of its adapter, and the link that runs on it */
#ifndef IPOIB_LINK_H
#define IPOIB_LINK_H

#include "interface.h"

void ipoib_link_work(struct work_struct *work);
int ipoib_attach(struct ipoib_interface *iface, struct ib_device *ca);
void ipoib_detach(struct ipoib_interface *iface);
void ipoib_set_open(struct ipoib_interface *iface, bool is_open);

#endif
