// SPDX-License-Identifier: GPL-2.0
/* The switch's management agents, and its trap. */
#include <string.h>

#include "agents/attribute.h"
#include "agents/pma.h"
#include "core/host.h"
#include "wire/mad.h"

#include "agent.h"
#include "link.h"
#include "state.h"

#define DESCRIPTION	"hcasim switch"
#define TRAP_INTERVAL	1000000000ULL

enum {
	INFINISCALE_III		= 0xb924,
	TYPE_URGENT		= 1,
	LINK_CHANGE_NUMBER	= 128,
	LINK_CHANGE_LID		= FIELD(0x48, 15, 0),
	MULTICAST_POSITION	= FIELD(0x14, 31, 28),
	MULTICAST_BLOCK		= FIELD(0x14, 8, 0),
};

static void agent_node_info(const struct switch_port *in, u8 *data)
{
	const struct ibswitch *sw = in->sw;

	node_info_start(data, NODE_TYPE_SWITCH, in->number);
	put(data, NODEINFO_PORTS, sw->last_port);
	put64(data, NODEINFO_SYSTEM_GUID, sw->guid);
	put64(data, NODEINFO_NODE_GUID, sw->guid);
	put64(data, NODEINFO_PORT_GUID, sw->guid);
	put(data, NODEINFO_PARTITION_CAP, sizeof(in->pkeys) / sizeof(u16));
	put(data, NODEINFO_DEVICE_ID, INFINISCALE_III);
}

static enum mad_status agent_switch_info(struct ibswitch *sw, u8 *mad)
{
	enum mad_status status = MAD_OK;
	u8 *data = mad + MAD_DATA;

	if (mad_is_set(mad) && get(data, SWITCHINFO_LINEAR_FDB_TOP) >= FORWARDING_LIDS) {
		status = MAD_BAD_VALUE;
	} else if (mad_is_set(mad)) {
		copy_field(sw->info, data, SWITCHINFO_LINEAR_FDB_TOP);
		copy_field(sw->info, data, SWITCHINFO_LIFETIME);
		if (get(data, SWITCHINFO_PORT_STATE_CHANGE))
			put(sw->info, SWITCHINFO_PORT_STATE_CHANGE, 0);
	}
	memcpy(data, sw->info, SMP_DATA_SIZE);
	return status;
}

static enum mad_status agent_set_port_info(struct switch_port *port, u8 *data)
{
	u32 state = get(data, PORTINFO_STATE), physical = get(data, PORTINFO_PHYSICAL_STATE);

	/* Port 0 has no link, and so no state to change. */
	if (!port->number) {
		put(data, PORTINFO_STATE, 0);
		put(data, PORTINFO_PHYSICAL_STATE, 0);
	}
	if (!port_info_is_valid(port->info, data))
		return MAD_BAD_VALUE;
	port_info_store(port->info, data);
	if (!port->number)
		return MAD_OK;

	copy_field(port->info, data, PORTINFO_VL_STALL_COUNT);
	copy_field(port->info, data, PORTINFO_HOQ_LIFE);
	copy_field(port->info, data, PORTINFO_ENFORCE_INBOUND);
	copy_field(port->info, data, PORTINFO_ENFORCE_OUTBOUND);
	if (physical)
		port->disabled = physical == PHYSICAL_DISABLED;
	if (physical || state == PORT_DOWN)
		switch_retrain(port);
	else if (state)
		put(port->info, PORTINFO_STATE, state);
	return MAD_OK;
}

static enum mad_status agent_port_info(struct switch_port *in, u8 *mad)
{
	struct switch_port *port = switch_find_port(in->sw, get(mad, MODIFIER_LOW));
	u8 *data = mad + MAD_DATA;
	enum mad_status status;

	if (!port)
		return MAD_BAD_VALUE;
	status = mad_is_set(mad) ? agent_set_port_info(port, data) : MAD_OK;
	memcpy(data, port->info, SMP_DATA_SIZE);
	put(data, PORTINFO_LOCAL_PORT, in->number);
	return status;
}

static enum mad_status agent_pkey_table(struct ibswitch *sw, u8 *mad)
{
	struct switch_port *port = switch_find_port(sw, get(mad, MODIFIER_HIGH));

	if (!port)
		return MAD_BAD_VALUE;
	return smp_table_block(mad, port->pkeys, sizeof(port->pkeys), get(mad, MODIFIER_LOW));
}

static enum mad_status agent_multicast_table(struct ibswitch *sw, u8 *mad)
{
	u32 position = get(mad, MULTICAST_POSITION);

	if (position > sw->last_port / PORTS_PER_POSITION)
		return MAD_BAD_VALUE;
	return smp_table_block(mad, sw->multicast[position], sizeof(sw->multicast[0]),
			       get(mad, MULTICAST_BLOCK));
}

static enum mad_status agent_get_read_only(const struct switch_port *in, u8 *mad)
{
	u8 *data = mad + MAD_DATA;

	switch (get(mad, MAD_ATTRIBUTE)) {
	case NODE_DESCRIPTION:
		memcpy(data, DESCRIPTION, sizeof(DESCRIPTION));
		return MAD_OK;
	case NODE_INFO:
		agent_node_info(in, data);
		return MAD_OK;
	case GUID_INFO:
		if (get(mad, MAD_MODIFIER))
			return MAD_BAD_VALUE;
		put64(data, 0, in->sw->guid);
		return MAD_OK;
	default:
		return MAD_BAD_ATTRIBUTE;
	}
}

static enum mad_status agent_answer_smp(struct switch_port *in, u8 *mad)
{
	u32 modifier = get(mad, MAD_MODIFIER);
	struct ibswitch *sw = in->sw;

	if (!mad_is_set(mad))
		memset(mad + MAD_DATA, 0, SMP_DATA_SIZE);

	switch (get(mad, MAD_ATTRIBUTE)) {
	case SWITCH_INFO:
		return agent_switch_info(sw, mad);
	case PORT_INFO:
		return agent_port_info(in, mad);
	case PKEY_TABLE:
		return agent_pkey_table(sw, mad);
	case MULTICAST_FORWARDING_TABLE:
		return agent_multicast_table(sw, mad);
	case LINEAR_FORWARDING_TABLE:
		return smp_table_block(mad, sw->forwarding, sizeof(sw->forwarding), modifier);
	default:
		return mad_is_set(mad) ? MAD_BAD_ATTRIBUTE : agent_get_read_only(in, mad);
	}
}

static enum mad_status agent_answer_by_class(struct switch_port *in, u8 *mad)
{
	struct switch_port *selected = switch_find_port(in->sw, pma_selected_port(mad));
	enum mad_status status = mad_request_status(mad);

	if (status)
		return status;
	if (mad_is_smp(mad))
		return agent_answer_smp(in, mad);
	if (get(mad, MAD_CLASS) == CLASS_PERFORMANCE)
		return pma_answer(selected ? selected->counters : NULL, mad);
	return MAD_BAD_ATTRIBUTE;
}

/* Turns a request into its response.  Returns false if there is none to send. */
bool agent_answer(struct switch_port *in, u8 *mad)
{
	u32 method = get(mad, MAD_METHOD);

	if (mad_is_smp(mad) && method == METHOD_TRAP_REPRESS &&
	    get64(mad, MAD_TID) == in->sw->trap_tid)
		in->sw->trap_due = HCASIM_NEVER;
	if (method == METHOD_TRAP_REPRESS || method >= METHOD_GET_RESPONSE)
		return false;

	put(mad, MAD_STATUS, agent_answer_by_class(in, mad));
	put(mad, MAD_METHOD, METHOD_GET_RESPONSE);
	return true;
}

/* Builds trap 128 if it is due. */
bool agent_next_trap(struct ibswitch *sw, u64 now, u8 *mad)
{
	if (now < sw->trap_due)
		return false;
	trap_start(mad, sw->ports[0].info, sw->trap_tid, NODE_TYPE_SWITCH, TYPE_URGENT,
		   LINK_CHANGE_NUMBER);
	put(mad, LINK_CHANGE_LID, switch_lid(sw));
	sw->trap_due = now + TRAP_INTERVAL;
	return true;
}
