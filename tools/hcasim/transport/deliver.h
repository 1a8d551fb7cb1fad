/* SPDX-License-Identifier: GPL-2.0 */
/* Delivery of received packets to their QPs. */
#ifndef HCASIM_TRANSPORT_DELIVER_H
#define HCASIM_TRANSPORT_DELIVER_H

#include "port.h"

void deliver_packet(struct port *port, const struct packet *packet);

#endif
