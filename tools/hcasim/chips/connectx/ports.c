// SPDX-License-Identifier: GPL-2.0
/* The port commands, and port management events. */
#include <string.h>

#include "agents/sma.h"
#include "chips/common/eq.h"
#include "chips/common/ports.h"
#include "chips/common/query.h"
#include "core/dma.h"

#include "ports.h"
#include "state.h"

enum {
	SET_RESET_QKEY_COUNT	= FLAG(0x00, 0),
	SET_VLS			= FIELD(0x00, 7, 4),
	SET_MTU			= FIELD(0x00, 15, 12),
	SET_APPLIES_VLS		= FLAG(0x00, 21),
	SET_APPLIES_MTU		= FLAG(0x00, 22),
	SET_CAPABILITIES	= WORD(0x04),

	CFG_GUID_HIGH		= WORD(0x14),
	CFG_GUID_LOW		= WORD(0x1c),
	CFG_SIZE		= 0x20,

	CHANGE_PORT		= FIELD(0x04, 7, 0),
	CHANGE_SM_LID		= FIELD(0x08, 31, 16),
	CHANGE_LID		= FIELD(0x08, 15, 0),
	CHANGED_SM_LID		= FLAG(0x0c, 0),
	CHANGED_PREFIX		= FLAG(0x0c, 1),
	CHANGED_LID		= FLAG(0x0c, 2),
	CHANGED_REREGISTER	= FLAG(0x0c, 3),
	CHANGED_SM_SL		= FLAG(0x0c, 4),
	CHANGED_ANYTHING	= WORD(0x0c),
	CHANGE_SM_SL		= FIELD(0x10, 3, 0),
	CHANGE_PREFIX		= 0x14,

	PORTINFO_REREGISTER	= FLAG(0x30, 7),
};

enum {
	INFINIBAND		= 1,
	ETHERNET		= 2,
	CFG_READS_GUID		= 2,
	CFG_PORT_SHIFT		= 8,
	SPECIAL_QP_NUMBERS	= 8,
};

static enum status no_such_port(struct hcasim *hca, const struct command *cmd)
{
	return command_reject(hca, cmd, STATUS_BAD_PARAM, "there is no such port");
}

static u32 protocol_of(const struct hcasim *hca, u32 port)
{
	return port == hca->faults.ethernet_port ? ETHERNET : INFINIBAND;
}

enum status cx_query_port(struct hcasim *hca, struct command *cmd)
{
	const struct port *port = port_find(hca, cmd->modifier);
	const u32 fields[][2] = {
		{ FLAG(0x00, 31), port && port_state(port) != PORT_DOWN },
		{ FIELD(0x00, 25, 24), protocol_of(hca, cmd->modifier) },
		{ FIELD(0x00, 19, 16), hca->chip->mtu_code },
		{ FIELD(0x04, 11, 8), WIDTH_1X | WIDTH_4X },
		{ FIELD(0x04, 7, 4), LOG_GUIDS },
		{ FIELD(0x04, 3, 0), LOG_PKEYS },
		{ FIELD(0x08, 15, 12), 7 },			/* log VLANs */
		{ FIELD(0x08, 11, 8), 7 },			/* log MACs */
		{ FIELD(0x08, 3, 0), 1U << hca->chip->log_data_vls },
	};

	put_all(cmd->out, fields, ARRAY_SIZE(fields));
	return port ? STATUS_OK : no_such_port(hca, cmd);
}

enum status cx_sense_port(struct hcasim *hca, struct command *cmd)
{
	const struct port *port = port_find(hca, cmd->modifier);

	cmd->out_param = port && port->link.peer_wants_up ? protocol_of(hca, cmd->modifier) : 0;
	return port ? STATUS_OK : no_such_port(hca, cmd);
}

enum status cx_set_port(struct hcasim *hca, struct command *cmd)
{
	struct port *port = port_find(hca, cmd->modifier);
	u32 mtu, vls;

	if (!port)
		return no_such_port(hca, cmd);
	mtu = get(cmd->in, SET_APPLIES_MTU) ? get(cmd->in, SET_MTU) :
					      get(port->info, PORTINFO_MTU_CAP);
	vls = get(cmd->in, SET_APPLIES_VLS) ? get(cmd->in, SET_VLS) :
					      BIT(get(port->info, PORTINFO_VL_CAP) - 1);
	if (!mtu || mtu > hca->chip->mtu_code || !vls || vls & (vls - 1))
		return command_reject(hca, cmd, STATUS_BAD_PARAM,
				      "the MTU or the number of VLs is out of range");
	/* A driver finds out by trying. */
	if (get(cmd->in, SET_APPLIES_VLS) && mtu == MTU_4096 &&
	    vls > variant_of(hca)->max_vls_at_4096)
		return STATUS_BAD_SIZE;

	put(port->info, PORTINFO_MTU_CAP, mtu);
	put(port->info, PORTINFO_VL_CAP, __builtin_ffs((int)vls));
	if (get(cmd->in, SET_APPLIES_VLS))
		put(port->info, PORTINFO_OPERATIONAL_VLS, get(port->info, PORTINFO_VL_CAP));
	if (get(cmd->in, SET_RESET_QKEY_COUNT))
		put(port->info, PORTINFO_QKEY_VIOLATIONS, 0);
	sma_set_capability_mask(port, get(cmd->in, SET_CAPABILITIES));
	return STATUS_OK;
}

enum status cx_init_port(struct hcasim *hca, struct command *cmd)
{
	struct port *port = port_find(hca, cmd->modifier);

	if (!port)
		return no_such_port(hca, cmd);
	if (protocol_of(hca, cmd->modifier) == ETHERNET)
		return command_reject(hca, cmd, STATUS_BAD_PARAM, "Ethernet links are not modelled");
	port->enabled = true;
	port_update_link(port);
	return STATUS_OK;
}

/* Its one setting that Linux uses asks for pages of 4 KiB, which the model always has. */
enum status cx_mod_stat_cfg(struct hcasim *hca, struct command *cmd)
{
	const struct port *port = port_find(hca, cmd->modifier >> CFG_PORT_SHIFT);

	if (cmd->opcode_modifier != CFG_READS_GUID)
		return STATUS_OK;
	if (!port)
		return no_such_port(hca, cmd);
	put(cmd->out, CFG_GUID_HIGH, get32(port->guids, 0));
	put(cmd->out, CFG_GUID_LOW, get32(port->guids, 4));
	return dma_write(hca, cmd->out_param, cmd->out, CFG_SIZE) ? STATUS_OK : STATUS_INTERNAL_ERR;
}

enum status cx_set_node(struct hcasim *hca, struct command *cmd)
{
	memcpy(hca->description, cmd->in, sizeof(hca->description));
	return STATUS_OK;
}

static void post_change(const struct port *port, u32 attribute, u8 *entry)
{
	put(entry, EQE_SUBTYPE, attribute);
	put(entry, CHANGE_PORT, port->number);
	event_post(port->hca, EVENT_PORT_MANAGEMENT, entry);
}

static void report_port_info(const struct port *port, const u8 *before, bool reregisters)
{
	static const u32 watched[][3] = {
		{ PORTINFO_MASTER_SM_LID, CHANGE_SM_LID, CHANGED_SM_LID },
		{ PORTINFO_LID, CHANGE_LID, CHANGED_LID },
		{ PORTINFO_MASTER_SM_SL, CHANGE_SM_SL, CHANGED_SM_SL },
	};
	u64 prefix = get64(port->info, PORTINFO_GID_PREFIX);
	u8 entry[ENTRY_SIZE] = {};

	for (size_t i = 0; i < ARRAY_SIZE(watched); i++) {
		u32 value = get(port->info, watched[i][0]);

		put(entry, watched[i][1], value);
		put(entry, watched[i][2], value != get(before, watched[i][0]));
	}
	put64(entry, CHANGE_PREFIX, prefix);
	put(entry, CHANGED_PREFIX, prefix != get64(before, PORTINFO_GID_PREFIX));
	put(entry, CHANGED_REREGISTER, reregisters);
	if (get(entry, CHANGED_ANYTHING))
		post_change(port, PORT_INFO, entry);
}

enum status cx_mad_ifc(struct hcasim *hca, struct command *cmd)
{
	const struct port *port = port_of_mad_ifc(hca, cmd);
	struct port before[HCASIM_MAX_PORTS];
	enum status status;

	if (!variant_of(hca)->has_management_events || !mad_is_smp(cmd->in) || !mad_is_set(cmd->in))
		return cmd_mad_ifc(hca, cmd);
	memcpy(before, hca->ports, hca->chip->ports * sizeof(*before));
	status = cmd_mad_ifc(hca, cmd);
	if (status || get(cmd->out, MAD_STATUS))
		return status;

	/* A Set of PortInfo can name the other port. */
	if (get(cmd->in, MAD_ATTRIBUTE) == PORT_INFO) {
		if (get(cmd->in, MODIFIER_LOW))
			port = port_find(hca, get(cmd->in, MODIFIER_LOW));
		report_port_info(port, before[port->number - 1].info,
				 get(cmd->in + MAD_DATA, PORTINFO_REREGISTER));
	}
	if (memcmp(port->guids, before[port->number - 1].guids, sizeof(port->guids)) != 0)
		post_change(port, GUID_INFO, (u8[ENTRY_SIZE]) {});
	if (memcmp(port->pkeys, before[port->number - 1].pkeys, sizeof(port->pkeys)) != 0)
		post_change(port, PKEY_TABLE, (u8[ENTRY_SIZE]) {});
	return STATUS_OK;
}

enum status cx_conf_special_qp(struct hcasim *hca, struct command *cmd)
{
	u32 base = cmd->modifier;
	enum status status = base ? object_check_number(hca, cmd, OBJECT_QP, base) : STATUS_OK;

	if (status)
		return status;
	if (base % SPECIAL_QP_NUMBERS)
		return command_reject(hca, cmd, STATUS_BAD_PARAM,
				      "the QP number is no multiple of 8");
	init_state(hca)->special_qpn[0] = base;
	init_state(hca)->special_qpn[1] = base ? base + HCASIM_MAX_PORTS : 0;
	return STATUS_OK;
}
