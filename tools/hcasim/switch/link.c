// SPDX-License-Identifier: GPL-2.0
/* The state of the switch's links. */
#include "link.h"
#include "output.h"
#include "state.h"

/* Sets PortStateChange, and makes trap 128 due. */
static void report_link_change(struct ibswitch *sw)
{
	put(sw->info, SWITCHINFO_PORT_STATE_CHANGE, 1);

	/* Without a MasterSMLID there is nowhere to send a trap. */
	if (get(sw->ports[0].info, PORTINFO_MASTER_SM_LID)) {
		sw->trap_tid++;
		sw->trap_due = 0;
	}
}

static void set_link(struct switch_port *port, bool up)
{
	if (up == (switch_port_state(port) != PORT_DOWN))
		return;

	put(port->info, PORTINFO_STATE, up ? PORT_INIT : PORT_DOWN);
	if (!up) {
		port->counters[LINK_DOWNED_COUNTER]++;
		output_discard(port);
	}
	port->sw->host->log(port->sw->opaque, port->number, up ? "link up" : "link down");
	report_link_change(port->sw);
}

void switch_update_link(struct switch_port *port)
{
	enum physical_state physical = port->peer_wants_up ? PHYSICAL_LINK_UP : PHYSICAL_POLLING;

	put(port->info, PORTINFO_PHYSICAL_STATE, port->disabled ? PHYSICAL_DISABLED : physical);
	set_link(port, port->peer_wants_up && !port->disabled);
}

/* Takes both ends down.  They come up again unless the port is disabled. */
void switch_retrain(struct switch_port *port)
{
	port->down_pending |= port->announced_up;
	port->announced_up = false;
	set_link(port, false);
	switch_update_link(port);
}
