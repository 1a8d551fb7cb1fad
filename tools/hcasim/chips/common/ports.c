// SPDX-License-Identifier: GPL-2.0
/* Closing a port, and MAD_IFC. */
#include <string.h>

#include "agents/dispatch.h"

#include "ports.h"

enum {
	MODIFIER_PORT_MASK	= 0xff,
	MODIFIER_LID_SHIFT	= 16,
	SKIP_MKEY_CHECK		= 1,
};

struct port *port_of_mad_ifc(struct hcasim *hca, const struct command *cmd)
{
	return port_find(hca, cmd->modifier & MODIFIER_PORT_MASK);
}

enum status cmd_close_port(struct hcasim *hca, struct command *cmd)
{
	struct port *port = port_find(hca, cmd->modifier);

	if (!port)
		return command_reject(hca, cmd, STATUS_BAD_PARAM, "there is no such port");
	port->enabled = false;
	port_update_link(port);
	return command_teardown_status(hca);
}

enum status cmd_mad_ifc(struct hcasim *hca, struct command *cmd)
{
	u32 number = cmd->modifier & MODIFIER_PORT_MASK;
	struct port *port = port_of_mad_ifc(hca, cmd);

	/* iPXE asks every chip about two ports. */
	if (!port && number == HCASIM_MAX_PORTS) {
		note(hca, "MAD_IFC names port %u, which this chip lacks", number);
		return STATUS_BAD_PARAM;
	}
	if (!port)
		return command_reject(hca, cmd, STATUS_BAD_PARAM, "there is no such port");

	memcpy(cmd->out, cmd->in, MAD_SIZE);
	if (!agents_process_mad(port, cmd->out, !(cmd->opcode_modifier & SKIP_MKEY_CHECK),
				cmd->modifier >> MODIFIER_LID_SHIFT))
		return STATUS_BAD_PKT;
	return STATUS_OK;
}
