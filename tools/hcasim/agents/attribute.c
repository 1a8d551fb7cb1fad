// SPDX-License-Identifier: GPL-2.0
/* Subnet management attributes that are alike on an adapter and on a switch. */
#include <string.h>

#include "wire/mad.h"
#include "wire/packet.h"

#include "attribute.h"

enum {
	NOTICE_GENERIC		= FLAG(0x40, 31),
	NOTICE_TYPE		= FIELD(0x40, 30, 24),
	NOTICE_PRODUCER		= FIELD(0x40, 23, 0),
	NOTICE_NUMBER		= FIELD(0x44, 31, 16),
	NOTICE_ISSUER_LID	= FIELD(0x44, 15, 0),
};

enum {
	MELLANOX_OUI	= 0x0002c9,
	ALL_WIDTHS	= 0xff,
	ALL_SPEEDS	= 0xf,
	SPEED_SDR	= 1,
	MTU_512		= 2,
};

#define LINK_LOCAL_PREFIX 0xfe80000000000000ULL

/* MAD_OK for a Get or a Set with base and class version 1. */
enum mad_status mad_request_status(const u8 *mad)
{
	if (get(mad, MAD_BASE_VERSION) != 1 || get(mad, MAD_CLASS_VERSION) != 1)
		return MAD_BAD_VERSION;
	return get(mad, MAD_METHOD) == METHOD_GET || mad_is_set(mad) ? MAD_OK : MAD_BAD_METHOD;
}

/* Gets or sets one block of a table that is kept as it appears on the wire. */
enum mad_status smp_table_block(u8 *mad, u8 *table, size_t size, size_t block)
{
	size_t start = block * SMP_DATA_SIZE, length = min(size, SMP_DATA_SIZE);

	if (start >= size)
		return MAD_BAD_VALUE;
	if (mad_is_set(mad))
		memcpy(table + start, mad + MAD_DATA, length);
	memcpy(mad + MAD_DATA, table + start, length);
	return MAD_OK;
}

void node_info_start(u8 *data, enum node_type type, unsigned int arrival_port)
{
	put(data, NODEINFO_BASE_VERSION, 1);
	put(data, NODEINFO_CLASS_VERSION, 1);
	put(data, NODEINFO_TYPE, type);
	put(data, NODEINFO_LOCAL_PORT, arrival_port);
	put(data, NODEINFO_VENDOR, MELLANOX_OUI);
}

/* A 4X SDR port that is down. */
void port_info_init(u8 *info, u32 mtu_code)
{
	static const u32 initial[][2] = {
		{ PORTINFO_WIDTH_ENABLED, WIDTH_1X | WIDTH_4X },
		{ PORTINFO_WIDTH_SUPPORTED, WIDTH_1X | WIDTH_4X },
		{ PORTINFO_WIDTH_ACTIVE, WIDTH_4X },
		{ PORTINFO_SPEED_SUPPORTED, SPEED_SDR },
		{ PORTINFO_SPEED_ENABLED, SPEED_SDR },
		{ PORTINFO_SPEED_ACTIVE, SPEED_SDR },
		{ PORTINFO_STATE, PORT_DOWN },
		{ PORTINFO_DOWN_DEFAULT, PHYSICAL_POLLING },
		{ PORTINFO_NEIGHBOR_MTU, MTU_512 },
		{ PORTINFO_RESP_TIME_VALUE, 16 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(initial); i++)
		put(info, initial[i][0], initial[i][1]);
	put(info, PORTINFO_MTU_CAP, mtu_code);
	put64(info, PORTINFO_GID_PREFIX, LINK_LOCAL_PREFIX);
}

static bool port_state_change_is_valid(const u8 *info, u32 state)
{
	return state <= PORT_DOWN || ((state == PORT_ARMED || state == PORT_ACTIVE) &&
				      state == get(info, PORTINFO_STATE) + 1);
}

static bool is_subset(u32 enabled, u32 all, u32 supported)
{
	return enabled == all || !(enabled & ~supported);
}

bool port_info_is_valid(const u8 *info, const u8 *data)
{
	return port_state_change_is_valid(info, get(data, PORTINFO_STATE)) &&
	       get(data, PORTINFO_PHYSICAL_STATE) <= PHYSICAL_DISABLED &&
	       get(data, PORTINFO_DOWN_DEFAULT) <= PHYSICAL_POLLING &&
	       get(data, PORTINFO_LID) < MULTICAST_LID &&
	       get(data, PORTINFO_MASTER_SM_LID) < MULTICAST_LID &&
	       get(data, PORTINFO_NEIGHBOR_MTU) <= get(info, PORTINFO_MTU_CAP) &&
	       get(data, PORTINFO_OPERATIONAL_VLS) <= get(info, PORTINFO_VL_CAP) &&
	       is_subset(get(data, PORTINFO_WIDTH_ENABLED), ALL_WIDTHS,
			 get(info, PORTINFO_WIDTH_SUPPORTED)) &&
	       is_subset(get(data, PORTINFO_SPEED_ENABLED), ALL_SPEEDS,
			 get(info, PORTINFO_SPEED_SUPPORTED));
}

/* Stores a valid Set(PortInfo), except for PortState and PortPhysicalState. */
void port_info_store(u8 *info, const u8 *data)
{
	static const u32 always[] = {
		PORTINFO_LID, PORTINFO_MASTER_SM_LID, PORTINFO_MKEY_LEASE, PORTINFO_MKEY_PROTECTION,
		PORTINFO_LMC, PORTINFO_MASTER_SM_SL, PORTINFO_VL_HIGH_LIMIT,
		PORTINFO_MKEY_VIOLATIONS, PORTINFO_PKEY_VIOLATIONS, PORTINFO_QKEY_VIOLATIONS,
		PORTINFO_SUBNET_TIMEOUT, PORTINFO_ERROR_THRESHOLDS,
	};
	static const u32 unless_zero[] = {
		PORTINFO_WIDTH_ENABLED, PORTINFO_SPEED_ENABLED, PORTINFO_DOWN_DEFAULT,
		PORTINFO_NEIGHBOR_MTU, PORTINFO_OPERATIONAL_VLS,
	};

	put64(info, PORTINFO_MKEY, get64(data, PORTINFO_MKEY));
	put64(info, PORTINFO_GID_PREFIX, get64(data, PORTINFO_GID_PREFIX));
	for (size_t i = 0; i < ARRAY_SIZE(always); i++)
		copy_field(info, data, always[i]);
	for (size_t i = 0; i < ARRAY_SIZE(unless_zero); i++)
		if (get(data, unless_zero[i]))
			copy_field(info, data, unless_zero[i]);
	put(info, PORTINFO_WIDTH_ENABLED,
	    get(info, PORTINFO_WIDTH_ENABLED) & get(info, PORTINFO_WIDTH_SUPPORTED));
	put(info, PORTINFO_SPEED_ENABLED,
	    get(info, PORTINFO_SPEED_ENABLED) & get(info, PORTINFO_SPEED_SUPPORTED));
}

/* Leaves the notice's details to be filled in. */
void trap_start(u8 *mad, const u8 *info, u64 tid, enum node_type producer, u32 type, u32 number)
{
	memset(mad, 0, MAD_SIZE);
	put(mad, MAD_BASE_VERSION, 1);
	put(mad, MAD_CLASS, CLASS_SUBNET);
	put(mad, MAD_CLASS_VERSION, 1);
	put(mad, MAD_METHOD, METHOD_TRAP);
	put64(mad, MAD_TID, tid);
	put(mad, MAD_ATTRIBUTE, NOTICE);
	put64(mad, MAD_MKEY, get64(info, PORTINFO_MKEY));
	put(mad, NOTICE_GENERIC, 1);
	put(mad, NOTICE_TYPE, type);
	put(mad, NOTICE_PRODUCER, producer);
	put(mad, NOTICE_NUMBER, number);
	put(mad, NOTICE_ISSUER_LID, get(info, PORTINFO_LID));
}
