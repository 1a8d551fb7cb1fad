/* SPDX-License-Identifier: GPL-2.0 */
/* The link layer of an adapter's port. */
#ifndef HCASIM_TRANSPORT_LINK_H
#define HCASIM_TRANSPORT_LINK_H

#include "port.h"
#include "verbs.h"

void link_address(const struct port *port, const struct address_vector *av, struct packet *packet);
void link_send(struct port *port, const struct packet *packet);
void link_send_frame(struct port *port, const u8 *frame, size_t length);
void link_receive(struct port *port, const u8 *frame, size_t length);
bool link_announce(struct port *port);
void link_flush(struct port *port);

#endif
