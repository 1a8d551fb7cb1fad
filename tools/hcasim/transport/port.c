// SPDX-License-Identifier: GPL-2.0
/* The logical and physical state of a port. */
#include "core/hca.h"

#include "ops.h"
#include "port.h"

static void announce_down(struct port *port)
{
	port->link.down_pending |= port->link.announced_up;
	port->link.announced_up = false;
}

void port_init(struct hcasim *hca, unsigned int number, const struct port_client *client)
{
	struct port *port = &hca->ports[number - 1];
	struct link link = port->link;

	*port = (struct port) {
		.hca = hca,
		.client = client,
		.number = number,
		.link = link,
		.pkeys = { 0xff, 0xff },
	};
	put64(port->guids, 0, hca->flash_guid + number);
	announce_down(port);
}

struct port *port_find(struct hcasim *hca, unsigned int number)
{
	return number && number <= hca->chip->ports ? &hca->ports[number - 1] : NULL;
}

void port_set_state(struct port *port, enum port_state state)
{
	if (state == port_state(port))
		return;
	put(port->info, PORTINFO_STATE, state);

	if (state == PORT_DOWN) {
		port->counters[LINK_DOWNED_COUNTER]++;
		port->frame_length = 0;
		port->client->link_down(port);
	}
	if (state == PORT_DOWN || state == PORT_ACTIVE)
		port->hca->ops->port_event(port, state == PORT_ACTIVE);
}

bool port_wants_link(const struct port *port)
{
	return port->enabled && !port->disabled && !port->hca->faults.unplugged &&
	       !port->hca->catastrophic_error;
}

void port_update_link(struct port *port)
{
	if (!port_wants_link(port))
		announce_down(port);

	if (port_wants_link(port) && port->link.peer_wants_up) {
		put(port->info, PORTINFO_PHYSICAL_STATE, PHYSICAL_LINK_UP);
		if (port_state(port) == PORT_DOWN)
			port_set_state(port, PORT_INIT);
	} else {
		put(port->info, PORTINFO_PHYSICAL_STATE,
		    port->enabled && !port->disabled ? PHYSICAL_POLLING : PHYSICAL_DISABLED);
		port_set_state(port, PORT_DOWN);
	}
	hca_wake(port->hca);
}

/* Takes both ends down, after which they come up again by themselves. */
void port_retrain(struct port *port)
{
	announce_down(port);
	port_set_state(port, PORT_DOWN);
	port_update_link(port);
}

void port_count_violation(struct port *port, u32 counter)
{
	put(port->info, counter, min(get(port->info, counter) + 1, UINT16_MAX));
}
