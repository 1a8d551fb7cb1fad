// SPDX-License-Identifier: GPL-2.0
/* The subnet management agent. */
#include <string.h>

#include "core/hca.h"
#include "transport/port.h"
#include "wire/mad.h"

#include "attribute.h"
#include "sma.h"
#include "trap.h"

enum {
	LEDINFO_ON	= FLAG(0x00, 31),
};

enum {
	MKEY_HIDDEN		= 1,
	MKEY_GUARDS_GETS	= 2,
	LOW_PRIORITY_BLOCK	= 1,
	HIGH_PRIORITY_BLOCK	= 3,
	ARBITRATION_ENTRIES	= 8,
};

void sma_init(struct port *port)
{
	const struct hcasim_chip *chip = port->hca->chip;
	const u32 initial[][2] = {
		{ PORTINFO_CAPABILITY_MASK, chip->capability_mask },
		{ PORTINFO_PHYSICAL_STATE, PHYSICAL_DISABLED },
		{ PORTINFO_VL_CAP, chip->log_data_vls + 1 },
		{ PORTINFO_OPERATIONAL_VLS, chip->log_data_vls + 1 },
		{ PORTINFO_ARBITRATION_HIGH, ARBITRATION_ENTRIES },
		{ PORTINFO_ARBITRATION_LOW, ARBITRATION_ENTRIES },
		{ PORTINFO_GUID_CAP, PORT_GUIDS },
	};
	struct sma *sma = sma_of(port);

	*sma = (struct sma) { .mkey_lease_end = HCASIM_NEVER };
	trap_cancel_all(&sma->traps);
	port_info_init(port->info, chip->mtu_code);
	for (size_t i = 0; i < ARRAY_SIZE(initial); i++)
		put(port->info, initial[i][0], initial[i][1]);
}

void sma_set_capability_mask(struct port *port, u32 mask)
{
	if (mask == get(port->info, PORTINFO_CAPABILITY_MASK))
		return;
	put(port->info, PORTINFO_CAPABILITY_MASK, mask);
	trap_capabilities_changed(&sma_of(port)->traps, port);
}

static bool mkey_matches(const struct port *port, const u8 *mad)
{
	u64 mkey = get64(port->info, PORTINFO_MKEY);

	return !mkey || mkey == get64(mad, MAD_MKEY);
}

bool sma_check_mkey(struct port *port, const u8 *mad, u16 source_lid)
{
	u32 lease = get(port->info, PORTINFO_MKEY_LEASE);
	struct sma *sma = sma_of(port);
	u64 now = hca_now(port->hca);

	if (now >= sma->mkey_lease_end)
		put(port->info, PORTINFO_MKEY_PROTECTION, 0);
	if (mkey_matches(port, mad)) {
		sma->mkey_lease_end = HCASIM_NEVER;
		return true;
	}
	if (get(mad, MAD_METHOD) == METHOD_GET &&
	    get(port->info, PORTINFO_MKEY_PROTECTION) < MKEY_GUARDS_GETS)
		return true;

	if (lease)
		sma->mkey_lease_end = min(sma->mkey_lease_end, now + lease * SECOND);
	port_count_violation(port, PORTINFO_MKEY_VIOLATIONS);
	trap_bad_mkey(&sma->traps, port, mad, source_lid);
	return false;
}

static void sma_node_info(const struct port *port, u8 *data)
{
	const struct hcasim *hca = port->hca;

	node_info_start(data, NODE_TYPE_CA, port->number);
	put(data, NODEINFO_PORTS, hca->chip->ports);
	put64(data, NODEINFO_SYSTEM_GUID, hca->system_guid);
	put64(data, NODEINFO_NODE_GUID, hca->node_guid);
	put64(data, NODEINFO_PORT_GUID, get64(port->guids, 0));
	put(data, NODEINFO_PARTITION_CAP, PORT_PKEYS);
	put(data, NODEINFO_DEVICE_ID, hca->chip->device_id);
	put(data, NODEINFO_REVISION, hca->chip->node_revision);
}

static void sma_set_port_info(struct port *port, const u8 *data)
{
	u32 state = get(data, PORTINFO_STATE), physical = get(data, PORTINFO_PHYSICAL_STATE);

	port_info_store(port->info, data);
	if (physical)
		port->disabled = physical == PHYSICAL_DISABLED;
	if (physical || state == PORT_DOWN)
		port_retrain(port);
	else if (state)
		port_set_state(port, state);
}

static enum mad_status sma_port_info(struct port *arrival, u8 *mad)
{
	u32 number = get(mad, MODIFIER_LOW);
	struct port *port = number ? port_find(arrival->hca, number) : arrival;
	enum mad_status status = MAD_OK;
	u8 *data = mad + MAD_DATA;

	if (!port)
		return MAD_BAD_VALUE;
	if (mad_is_set(mad) && !port_info_is_valid(port->info, data))
		status = MAD_BAD_VALUE;
	else if (mad_is_set(mad))
		sma_set_port_info(port, data);

	memcpy(data, port->info, SMP_DATA_SIZE);
	put(data, PORTINFO_LOCAL_PORT, arrival->number);
	if (!mad_is_set(mad) && !mkey_matches(port, mad) &&
	    get(port->info, PORTINFO_MKEY_PROTECTION) == MKEY_HIDDEN)
		put64(data, PORTINFO_MKEY, 0);
	return status;
}

static enum mad_status sma_guid_info(struct port *port, u8 *mad)
{
	/* The port's own GUID is read-only. */
	if (!get(mad, MAD_MODIFIER))
		put64(mad, MAD_DATA, get64(port->guids, 0));
	return smp_table_block(mad, port->guids, sizeof(port->guids), get(mad, MAD_MODIFIER));
}

static enum mad_status sma_vl_arbitration(struct port *port, u8 *mad)
{
	u32 block = get(mad, MODIFIER_HIGH);

	if (block != LOW_PRIORITY_BLOCK && block != HIGH_PRIORITY_BLOCK)
		return MAD_BAD_VALUE;
	return smp_table_block(mad, sma_of(port)->arbitration[block == HIGH_PRIORITY_BLOCK],
			       SMP_DATA_SIZE, 0);
}

static bool block_is_not_ready(const struct port *port, const u8 *mad)
{
	return has_quirk(port->hca, QUIRK_LATE_TABLE_BLOCKS) && !port->enabled &&
	       (get(mad, MAD_ATTRIBUTE) == GUID_INFO || get(mad, MAD_ATTRIBUTE) == PKEY_TABLE) &&
	       get(mad, MAD_MODIFIER);
}

enum mad_status sma_answer(struct port *port, u8 *mad)
{
	u8 *data = mad + MAD_DATA;

	if (!mad_is_set(mad))
		memset(data, 0, SMP_DATA_SIZE);
	if (block_is_not_ready(port, mad))
		return MAD_BAD_VALUE;

	switch (get(mad, MAD_ATTRIBUTE)) {
	case NODE_DESCRIPTION:
		if (mad_is_set(mad))
			return MAD_BAD_ATTRIBUTE;
		memcpy(data, port->hca->description, SMP_DATA_SIZE);
		return MAD_OK;
	case NODE_INFO:
		if (mad_is_set(mad))
			return MAD_BAD_ATTRIBUTE;
		sma_node_info(port, data);
		return MAD_OK;
	case GUID_INFO:
		return sma_guid_info(port, mad);
	case PORT_INFO:
		return sma_port_info(port, mad);
	case PKEY_TABLE:
		return smp_table_block(mad, port->pkeys, sizeof(port->pkeys),
				       get(mad, MODIFIER_LOW));
	case SL_TO_VL_TABLE:
		return smp_table_block(mad, port->sl_to_vl, sizeof(port->sl_to_vl), 0);
	case VL_ARBITRATION_TABLE:
		return sma_vl_arbitration(port, mad);
	case LED_INFO:
		if (mad_is_set(mad))
			sma_of(port)->led = get(data, LEDINFO_ON);
		put(data, LEDINFO_ON, sma_of(port)->led);
		return MAD_OK;
	default:
		return MAD_BAD_ATTRIBUTE;
	}
}
