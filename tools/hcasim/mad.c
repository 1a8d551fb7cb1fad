// SPDX-License-Identifier: GPL-2.0
/* MAD_IFC, by which the host hands a request to one of the firmware's agents. */
#include <string.h>

#include "hca.h"

enum {
	MODIFIER_PORT_MASK	= 0xff,
	MODIFIER_LID_SHIFT	= 16,
	SKIP_MKEY_CHECK		= 1,
};

static enum mad_status answer(struct port *port, u8 *mad)
{
	struct port *selected = port_find(port->hca, pma_selected_port(mad));
	enum mad_status status = request_status(mad);

	if (status)
		return status;
	if (is_smp(mad))
		return sma_answer(port, mad);
	if (get(mad, MAD_CLASS) == CLASS_PERFORMANCE)
		return pma_answer(selected ? selected->counters : NULL, mad);
	return MAD_BAD_ATTRIBUTE;
}

enum status cmd_mad_ifc(struct hcasim *hca, struct command *cmd)
{
	struct port *port = port_find(hca, cmd->modifier & MODIFIER_PORT_MASK);
	u8 *mad = cmd->out;

	if (!port)
		return refuse(hca, cmd, STATUS_BAD_PARAM, "there is no such port");

	memcpy(mad, cmd->in, MAD_SIZE);
	if (is_smp(mad) && !(cmd->opcode_modifier & SKIP_MKEY_CHECK) &&
	    !sma_check_mkey(port, mad, cmd->modifier >> MODIFIER_LID_SHIFT))
		return STATUS_BAD_PKT;

	if (is_smp(mad) && get(mad, MAD_METHOD) == METHOD_TRAP_REPRESS) {
		trap_repress(port, mad);
	} else {
		put(mad, MAD_STATUS, answer(port, mad));
		put(mad, MAD_METHOD, METHOD_GET_RESPONSE);
	}
	return STATUS_OK;
}
