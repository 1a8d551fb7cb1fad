/* SPDX-License-Identifier: GPL-2.0 */
/* Management datagrams, and what the agents of an adapter and of a switch share. */
#ifndef HCASIM_MAD_H
#define HCASIM_MAD_H

#include <stdbool.h>

#include "field.h"

#define MAD_SIZE	256
#define SMP_DATA_SIZE	64

enum {
	MAD_BASE_VERSION	= FIELD(0x00, 31, 24),
	MAD_CLASS		= FIELD(0x00, 23, 16),
	MAD_CLASS_VERSION	= FIELD(0x00, 15, 8),
	MAD_METHOD		= FIELD(0x00, 7, 0),
	MAD_STATUS		= FIELD(0x04, 30, 16),	/* leaves the direction bit */
	MAD_TID			= 0x08,
	MAD_ATTRIBUTE		= FIELD(0x10, 31, 16),
	MAD_MODIFIER		= WORD(0x14),
	MODIFIER_HIGH		= FIELD(0x14, 31, 16),
	MODIFIER_LOW		= FIELD(0x14, 15, 0),
	MAD_MKEY		= 0x18,
	MAD_DATA		= 0x40,
};

enum mad_class {
	CLASS_SUBNET		= 0x01,
	CLASS_PERFORMANCE	= 0x04,
	CLASS_SUBNET_DIRECTED	= 0x81,
};

enum mad_method {
	METHOD_GET		= 0x01,
	METHOD_SET		= 0x02,
	METHOD_TRAP		= 0x05,
	METHOD_TRAP_REPRESS	= 0x07,
	METHOD_GET_RESPONSE	= 0x81,
};

enum mad_status {
	MAD_OK			= 0x00,
	MAD_BAD_VERSION		= 0x04,
	MAD_BAD_METHOD		= 0x08,
	MAD_BAD_ATTRIBUTE	= 0x0c,
	MAD_BAD_VALUE		= 0x1c,
};

enum subnet_attribute {
	NOTICE			= 0x02,
	NODE_DESCRIPTION	= 0x10,
	NODE_INFO		= 0x11,
	SWITCH_INFO		= 0x12,
	GUID_INFO		= 0x14,
	PORT_INFO		= 0x15,
	PKEY_TABLE		= 0x16,
	SL_TO_VL_TABLE		= 0x17,
	VL_ARBITRATION_TABLE	= 0x18,
	LINEAR_FORWARDING_TABLE	= 0x19,
	LED_INFO		= 0x31,
};

enum {
	NODEINFO_BASE_VERSION	= FIELD(0x00, 31, 24),
	NODEINFO_CLASS_VERSION	= FIELD(0x00, 23, 16),
	NODEINFO_TYPE		= FIELD(0x00, 15, 8),
	NODEINFO_PORTS		= FIELD(0x00, 7, 0),
	NODEINFO_SYSTEM_GUID	= 0x04,
	NODEINFO_NODE_GUID	= 0x0c,
	NODEINFO_PORT_GUID	= 0x14,
	NODEINFO_PKEYS		= FIELD(0x1c, 31, 16),
	NODEINFO_DEVICE_ID	= FIELD(0x1c, 15, 0),
	NODEINFO_REVISION	= WORD(0x20),
	NODEINFO_LOCAL_PORT	= FIELD(0x24, 31, 24),
	NODEINFO_VENDOR		= FIELD(0x24, 23, 0),
};

enum node_type {
	NODE_TYPE_ADAPTER = 1,
	NODE_TYPE_SWITCH,
};

enum {
	PORTINFO_MKEY			= 0x00,
	PORTINFO_GID_PREFIX		= 0x08,
	PORTINFO_LID			= FIELD(0x10, 31, 16),
	PORTINFO_SM_LID			= FIELD(0x10, 15, 0),
	PORTINFO_CAPABILITIES		= WORD(0x14),
	PORTINFO_MKEY_LEASE		= FIELD(0x18, 15, 0),
	PORTINFO_LOCAL_PORT		= FIELD(0x1c, 31, 24),
	PORTINFO_WIDTH_ENABLED		= FIELD(0x1c, 23, 16),
	PORTINFO_WIDTH_SUPPORTED	= FIELD(0x1c, 15, 8),
	PORTINFO_WIDTH_ACTIVE		= FIELD(0x1c, 7, 0),
	PORTINFO_SPEED_SUPPORTED	= FIELD(0x20, 31, 28),
	PORTINFO_STATE			= FIELD(0x20, 27, 24),
	PORTINFO_PHYSICAL_STATE		= FIELD(0x20, 23, 20),
	PORTINFO_DOWN_DEFAULT		= FIELD(0x20, 19, 16),
	PORTINFO_MKEY_PROTECTION	= FIELD(0x20, 15, 14),
	PORTINFO_LMC			= FIELD(0x20, 10, 8),
	PORTINFO_SPEED_ACTIVE		= FIELD(0x20, 7, 4),
	PORTINFO_SPEED_ENABLED		= FIELD(0x20, 3, 0),
	PORTINFO_NEIGHBOR_MTU		= FIELD(0x24, 31, 28),
	PORTINFO_SM_SL			= FIELD(0x24, 27, 24),
	PORTINFO_VL_CAP			= FIELD(0x24, 23, 20),
	PORTINFO_VL_HIGH_LIMIT		= FIELD(0x24, 15, 8),
	PORTINFO_ARBITRATION_HIGH	= FIELD(0x24, 7, 0),
	PORTINFO_ARBITRATION_LOW	= FIELD(0x28, 31, 24),
	PORTINFO_MTU_CAP		= FIELD(0x28, 19, 16),
	PORTINFO_STALL_COUNT		= FIELD(0x28, 15, 13),
	PORTINFO_HEAD_LIFETIME		= FIELD(0x28, 12, 8),
	PORTINFO_OPERATIONAL_VLS	= FIELD(0x28, 7, 4),
	PORTINFO_MKEY_VIOLATIONS	= FIELD(0x2c, 31, 16),
	PORTINFO_PKEY_VIOLATIONS	= FIELD(0x2c, 15, 0),
	PORTINFO_QKEY_VIOLATIONS	= FIELD(0x30, 31, 16),
	PORTINFO_GUID_CAP		= FIELD(0x30, 15, 8),
	PORTINFO_SUBNET_TIMEOUT		= FIELD(0x30, 4, 0),
	PORTINFO_RESPONSE_TIME		= FIELD(0x34, 28, 24),
	PORTINFO_ERROR_THRESHOLDS	= FIELD(0x34, 23, 16),
};

enum link_width {
	WIDTH_1X = 1,
	WIDTH_4X,
};

enum port_state {
	PORT_DOWN = 1,
	PORT_INIT,
	PORT_ARMED,
	PORT_ACTIVE,
};

enum physical_state {
	PHYSICAL_SLEEP = 1,
	PHYSICAL_POLLING,
	PHYSICAL_DISABLED,
	PHYSICAL_LINK_UP = 5,
};

/* Numbered as the bits of CounterSelect. */
enum port_counter {
	COUNT_LINK_DOWNED	= 2,
	COUNT_RECEIVE_ERRORS	= 3,
	COUNT_RELAY_ERRORS	= 5,
	COUNT_SEND_DISCARDS	= 6,
	COUNT_VL15_DROPPED	= 11,
	COUNT_WORDS_SENT	= 12,
	COUNT_WORDS_RECEIVED	= 13,
	COUNT_PACKETS_SENT	= 14,
	COUNT_PACKETS_RECEIVED	= 15,
	PORT_COUNTERS
};

static inline bool is_set(const u8 *mad)
{
	return get(mad, MAD_METHOD) == METHOD_SET;
}

static inline bool is_smp(const u8 *mad)
{
	return get(mad, MAD_CLASS) == CLASS_SUBNET || get(mad, MAD_CLASS) == CLASS_SUBNET_DIRECTED;
}

/* attribute.c: info is a port's PortInfo, and data that of a MAD. */
enum mad_status request_status(const u8 *mad);
enum mad_status table_block(u8 *mad, u8 *table, size_t size, size_t block);
void node_info_start(u8 *data, enum node_type type, unsigned int arrival_port);
void port_info_init(u8 *info);
bool port_info_is_valid(const u8 *info, const u8 *data);
void port_info_store(u8 *info, const u8 *data);
void trap_start(u8 *mad, const u8 *info, u64 tid, enum node_type producer, u32 type, u32 number);

/* pma.c: the counters are those of the selected port, or NULL if there is none. */
unsigned int pma_selected_port(const u8 *mad);
enum mad_status pma_answer(u64 *counters, u8 *mad);

#endif
