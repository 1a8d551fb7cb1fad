// SPDX-License-Identifier: GPL-2.0
/* Port state, and the commands that open, close and describe a port. */
#include "hca.h"

enum {
	INIT_IB_SET_SYSTEM_GUID	= FLAG(0x00, 18),
	INIT_IB_SET_NODE_GUID	= FLAG(0x00, 17),
	INIT_IB_SET_PORT_GUID	= FLAG(0x00, 16),
	INIT_IB_MTU		= FIELD(0x00, 15, 12),
	INIT_IB_WIDTHS		= FIELD(0x00, 11, 8),
	INIT_IB_VLS		= FIELD(0x00, 7, 4),
	INIT_IB_GUIDS		= FIELD(0x04, 15, 0),
	INIT_IB_PKEYS		= FIELD(0x08, 15, 0),
	INIT_IB_PORT_GUID	= 0x10,
	INIT_IB_NODE_GUID	= 0x18,
	INIT_IB_SYSTEM_GUID	= 0x20,

	SET_IB_SET_SYSTEM_GUID	= FLAG(0x00, 18),
	SET_IB_RESET_QKEY_COUNT	= FLAG(0x00, 0),
	SET_IB_CAPABILITIES	= WORD(0x04),
	SET_IB_SYSTEM_GUID	= 0x08,
};

enum {
	ARBITRATION_ENTRIES	= 8,
	INITIAL_CAPABILITIES	= 0x02500a68,
};

static void announce_down(struct port *port)
{
	port->link->owes_down |= port->link->announced_up;
	port->link->announced_up = false;
}

void port_init(struct hcasim *hca, unsigned int number)
{
	struct port *port = &hca->state.ports[number - 1];
	const u32 initial[][2] = {
		{ PORTINFO_CAPABILITIES, INITIAL_CAPABILITIES },
		{ PORTINFO_PHYSICAL_STATE, PHYSICAL_DISABLED },
		{ PORTINFO_VL_CAP, hca->chip->log_data_vls + 1 },
		{ PORTINFO_OPERATIONAL_VLS, hca->chip->log_data_vls + 1 },
		{ PORTINFO_ARBITRATION_HIGH, ARBITRATION_ENTRIES },
		{ PORTINFO_ARBITRATION_LOW, ARBITRATION_ENTRIES },
		{ PORTINFO_GUID_CAP, PORT_GUIDS },
	};

	*port = (struct port) {
		.hca = hca,
		.link = &hca->links[number - 1],
		.number = number,
		.pkeys = { 0xff, 0xff },
		.mkey_lease_end = HCASIM_NEVER,
	};
	port_info_init(port->info);
	for (size_t i = 0; i < ARRAY_SIZE(initial); i++)
		put(port->info, initial[i][0], initial[i][1]);
	put64(port->guids, 0, hca->flash_guid + number);
	trap_cancel_all(port);
	announce_down(port);
}

struct port *port_find(struct hcasim *hca, unsigned int number)
{
	return number && number <= hca->chip->ports ? &hca->state.ports[number - 1] : NULL;
}

void port_set_state(struct port *port, enum port_state state)
{
	if (state == port_state(port))
		return;
	put(port->info, PORTINFO_STATE, state);

	if (state == PORT_DOWN) {
		port->counters[COUNT_LINK_DOWNED]++;
		port->frame_length = 0;
		trap_cancel_all(port);
	}
	if (state == PORT_DOWN || state == PORT_ACTIVE)
		event_port(port->hca, port->number, state == PORT_ACTIVE);
}

bool port_wants_link(const struct port *port)
{
	return port->opened && !port->disabled && !port->hca->faults.unplugged &&
	       !port->hca->state.dead;
}

void port_update_link(struct port *port)
{
	if (!port_wants_link(port))
		announce_down(port);

	if (port_wants_link(port) && port->link->peer_wants_up) {
		put(port->info, PORTINFO_PHYSICAL_STATE, PHYSICAL_LINK_UP);
		if (port_state(port) == PORT_DOWN)
			port_set_state(port, PORT_INIT);
	} else {
		put(port->info, PORTINFO_PHYSICAL_STATE,
		    port->opened && !port->disabled ? PHYSICAL_POLLING : PHYSICAL_DISABLED);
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

static const char *init_ib_problem(const struct hcasim *hca, const u8 *in)
{
	u32 vls = get(in, INIT_IB_VLS), widths = get(in, INIT_IB_WIDTHS);

	if (!get(in, INIT_IB_MTU) || get(in, INIT_IB_MTU) > MAX_MTU_CODE)
		return "the MTU is out of range";
	if (widths != WIDTH_1X && widths != (WIDTH_1X | WIDTH_4X))
		return "the width is not 1 or 3";
	if (!vls || (vls & (vls - 1)) || vls > BIT(hca->chip->log_data_vls))
		return "the port cannot have that many VLs";
	if (get(in, INIT_IB_GUIDS) > PORT_GUIDS || get(in, INIT_IB_PKEYS) > PORT_PKEYS)
		return "the GID or P_Key table is too large";
	return NULL;
}

enum status cmd_init_ib(struct hcasim *hca, struct command *cmd)
{
	struct port *port = port_find(hca, cmd->modifier);
	const char *problem = port ? init_ib_problem(hca, cmd->in) : "there is no such port";
	u32 widths = get(cmd->in, INIT_IB_WIDTHS);

	if (problem)
		return refuse(hca, cmd, STATUS_BAD_PARAM, "%s", problem);

	if (get(cmd->in, INIT_IB_SET_SYSTEM_GUID))
		hca->state.system_guid = get64(cmd->in, INIT_IB_SYSTEM_GUID);
	if (get(cmd->in, INIT_IB_SET_NODE_GUID))
		hca->state.node_guid = get64(cmd->in, INIT_IB_NODE_GUID);
	if (get(cmd->in, INIT_IB_SET_PORT_GUID))
		put64(port->guids, 0, get64(cmd->in, INIT_IB_PORT_GUID));

	put(port->info, PORTINFO_MTU_CAP, get(cmd->in, INIT_IB_MTU));
	put(port->info, PORTINFO_WIDTH_SUPPORTED, widths);
	put(port->info, PORTINFO_WIDTH_ENABLED, widths);
	put(port->info, PORTINFO_WIDTH_ACTIVE, widths & WIDTH_4X ? WIDTH_4X : WIDTH_1X);
	put(port->info, PORTINFO_VL_CAP, __builtin_ffs((int)get(cmd->in, INIT_IB_VLS)));
	put(port->info, PORTINFO_OPERATIONAL_VLS, get(port->info, PORTINFO_VL_CAP));

	port->opened = true;
	port_update_link(port);
	return STATUS_OK;
}

enum status cmd_close_ib(struct hcasim *hca, struct command *cmd)
{
	struct port *port = port_find(hca, cmd->modifier);

	if (!port)
		return refuse(hca, cmd, STATUS_BAD_PARAM, "there is no such port");
	port->opened = false;
	port_update_link(port);
	return STATUS_OK;
}

enum status cmd_set_ib(struct hcasim *hca, struct command *cmd)
{
	struct port *port = port_find(hca, cmd->modifier);
	u32 capabilities = get(cmd->in, SET_IB_CAPABILITIES);

	if (!port)
		return refuse(hca, cmd, STATUS_BAD_PARAM, "there is no such port");

	if (get(cmd->in, SET_IB_SET_SYSTEM_GUID))
		hca->state.system_guid = get64(cmd->in, SET_IB_SYSTEM_GUID);
	if (get(cmd->in, SET_IB_RESET_QKEY_COUNT))
		put(port->info, PORTINFO_QKEY_VIOLATIONS, 0);
	if (capabilities != get(port->info, PORTINFO_CAPABILITIES)) {
		put(port->info, PORTINFO_CAPABILITIES, capabilities);
		trap_capabilities_changed(port);
	}
	return STATUS_OK;
}
