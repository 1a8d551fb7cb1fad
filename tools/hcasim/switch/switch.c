// SPDX-License-Identifier: GPL-2.0
/* The switch's entry points. */
#include <stdlib.h>
#include <string.h>

#include "agents/attribute.h"
#include "wire/packet.h"

#include "agent.h"
#include "link.h"
#include "output.h"
#include "route.h"
#include "state.h"
#include "switch.h"

enum {
	HAS_TRAPS	= 0x008,
	HAS_SYSTEM_GUID	= 0x800,
	ONE_DATA_VL	= 1,
};

static void init_port(struct ibswitch *sw, unsigned int number)
{
	struct switch_port *port = &sw->ports[number];

	port->sw = sw;
	port->number = number;
	port->head_expires = HCASIM_NEVER;
	memset(port->pkeys, 0xff, sizeof(u16));
	port_info_init(port->info, MTU_4096);
	put(port->info, PORTINFO_PHYSICAL_STATE, PHYSICAL_POLLING);
	put(port->info, PORTINFO_VL_CAP, ONE_DATA_VL);
	put(port->info, PORTINFO_OPERATIONAL_VLS, ONE_DATA_VL);
}

struct ibswitch *switch_create(uint64_t guid, unsigned int ports, const struct switch_host *host,
			       void *opaque)
{
	struct ibswitch *sw;

	if (!ports || ports > SWITCH_MAX_PORTS)
		return NULL;
	sw = calloc(1, sizeof(*sw) + (ports + 1) * sizeof(sw->ports[0]));
	if (!sw)
		return NULL;

	sw->host = host;
	sw->opaque = opaque;
	sw->guid = guid;
	sw->last_port = ports;
	sw->trap_due = HCASIM_NEVER;
	put(sw->info, SWITCHINFO_LINEAR_FDB_CAP, FORWARDING_LIDS);
	put(sw->info, SWITCHINFO_MULTICAST_FDB_CAP, MULTICAST_LIDS);
	put(sw->info, SWITCHINFO_ENFORCEMENT_CAP, sizeof(sw->ports[0].pkeys) / sizeof(u16));
	put(sw->info, SWITCHINFO_INBOUND_ENFORCEMENT, 1);
	put(sw->info, SWITCHINFO_OUTBOUND_ENFORCEMENT, 1);
	memset(sw->forwarding, NO_PORT, sizeof(sw->forwarding));

	for (unsigned int number = 0; number <= ports; number++)
		init_port(sw, number);
	put(sw->ports[0].info, PORTINFO_CAPABILITY_MASK, HAS_TRAPS | HAS_SYSTEM_GUID);
	put(sw->ports[0].info, PORTINFO_STATE, PORT_ACTIVE);
	put(sw->ports[0].info, PORTINFO_PHYSICAL_STATE, PHYSICAL_LINK_UP);
	put(sw->ports[0].info, PORTINFO_GUID_CAP, 1);
	return sw;
}

void switch_destroy(struct ibswitch *sw)
{
	free(sw);
}

bool switch_has_room(const struct ibswitch *sw, unsigned int port)
{
	return !sw->ports[port].waits_for;
}

void switch_plug(struct ibswitch *sw, unsigned int port)
{
	sw->ports[port].announced_up = false;
}

void switch_receive(struct ibswitch *sw, unsigned int number, const void *frame, size_t length)
{
	struct switch_port *port = &sw->ports[number];

	if (length == 1) {
		port->peer_wants_up = *(const u8 *)frame == HCASIM_LINK_UP;
		switch_update_link(port);
	} else if (switch_port_state(port) != PORT_DOWN) {
		port->counters[PORT_RCV_PKTS]++;
		port->counters[PORT_RCV_DATA] += length / 4;
		route_frame(port, frame, length);
	}
}

uint64_t switch_run(struct ibswitch *sw, uint64_t now)
{
	u8 trap[MAD_SIZE];
	u32 full = 0;
	u64 next;

	if (agent_next_trap(sw, now, trap))
		route_trap(sw, trap);
	next = sw->trap_due;

	for (unsigned int number = 1; number <= sw->last_port; number++) {
		next = min(next, output_run(&sw->ports[number], now));
		if (sw->ports[number].data.length >= QUEUE_LIMIT)
			full |= 1U << number;
	}

	/* All ports that wait for one queue resume together, so that none starves. */
	for (unsigned int number = 1; number <= sw->last_port; number++)
		sw->ports[number].waits_for &= full;
	return next;
}
