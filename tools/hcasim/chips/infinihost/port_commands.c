// SPDX-License-Identifier: GPL-2.0
/* INIT_IB, SET_IB and CONF_SPECIAL_QP. */
#include "agents/sma.h"
#include "chips/common/object.h"
#include "transport/port.h"

#include "port_commands.h"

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

static const char *init_ib_problem(const struct hcasim *hca, const u8 *in)
{
	u32 vls = get(in, INIT_IB_VLS), widths = get(in, INIT_IB_WIDTHS);

	if (!get(in, INIT_IB_MTU) || get(in, INIT_IB_MTU) > hca->chip->mtu_code)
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
		return command_reject(hca, cmd, STATUS_BAD_PARAM, "%s", problem);

	if (get(cmd->in, INIT_IB_SET_SYSTEM_GUID))
		hca->system_guid = get64(cmd->in, INIT_IB_SYSTEM_GUID);
	if (get(cmd->in, INIT_IB_SET_NODE_GUID))
		hca->node_guid = get64(cmd->in, INIT_IB_NODE_GUID);
	if (get(cmd->in, INIT_IB_SET_PORT_GUID))
		put64(port->guids, 0, get64(cmd->in, INIT_IB_PORT_GUID));

	put(port->info, PORTINFO_MTU_CAP, get(cmd->in, INIT_IB_MTU));
	put(port->info, PORTINFO_WIDTH_SUPPORTED, widths);
	put(port->info, PORTINFO_WIDTH_ENABLED, widths);
	put(port->info, PORTINFO_WIDTH_ACTIVE, widths & WIDTH_4X ? WIDTH_4X : WIDTH_1X);
	put(port->info, PORTINFO_VL_CAP, __builtin_ffs((int)get(cmd->in, INIT_IB_VLS)));
	put(port->info, PORTINFO_OPERATIONAL_VLS, get(port->info, PORTINFO_VL_CAP));

	port->enabled = true;
	port_update_link(port);
	return STATUS_OK;
}

enum status cmd_set_ib(struct hcasim *hca, struct command *cmd)
{
	struct port *port = port_find(hca, cmd->modifier);

	if (!port)
		return command_reject(hca, cmd, STATUS_BAD_PARAM, "there is no such port");

	if (get(cmd->in, SET_IB_SET_SYSTEM_GUID))
		hca->system_guid = get64(cmd->in, SET_IB_SYSTEM_GUID);
	if (get(cmd->in, SET_IB_RESET_QKEY_COUNT))
		put(port->info, PORTINFO_QKEY_VIOLATIONS, 0);
	sma_set_capability_mask(port, get(cmd->in, SET_IB_CAPABILITIES));
	return STATUS_OK;
}

enum status cmd_conf_special_qp(struct hcasim *hca, struct command *cmd)
{
	enum status status = STATUS_OK;

	if (cmd->modifier % 2)
		status = command_reject(hca, cmd, STATUS_BAD_PARAM, "the QP number is odd");
	else if (cmd->modifier)
		status = object_check_number(hca, cmd, OBJECT_QP, cmd->modifier);
	if (!status)
		init_state(hca)->special_qpn[cmd->opcode_modifier] = cmd->modifier;
	return status || cmd->modifier ? status : command_teardown_status(hca);
}
