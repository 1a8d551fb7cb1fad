// SPDX-License-Identifier: GPL-2.0
/* The performance management agent. */
#include <string.h>

#include "wire/mad.h"
#include "wire/port_counters.h"

#include "pma.h"

enum attribute {
	CLASS_PORT_INFO		= 0x01,
	PORT_COUNTERS_ATTRIBUTE	= 0x12,
};

enum {
	CLASSINFO_BASE_VERSION	= FIELD(0x00, 31, 24),
	CLASSINFO_CLASS_VERSION	= FIELD(0x00, 23, 16),
	CLASSINFO_RESPONSE_TIME	= FIELD(0x04, 4, 0),

	COUNTERS_PORT		= FIELD(0x00, 23, 16),
	COUNTERS_SELECT		= FIELD(0x00, 15, 0),
	COUNTERS_START		= 0x04,
};

/* The other counters are for errors that the modelled link cannot have, and read as zero. */
static const u32 counter_fields[PORT_COUNTERS] = {
	[LINK_DOWNED_COUNTER]		= FIELD(0x04, 7, 0),
	[PORT_RCV_ERRORS]		= FIELD(0x08, 31, 16),
	[PORT_RCV_SWITCH_RELAY_ERRORS]	= FIELD(0x0c, 31, 16),
	[PORT_XMIT_DISCARDS]		= FIELD(0x0c, 15, 0),
	[PORT_XMIT_CONSTRAINT_ERRORS]	= FIELD(0x10, 31, 24),
	[PORT_RCV_CONSTRAINT_ERRORS]	= FIELD(0x10, 23, 16),
	[VL15_DROPPED]			= FIELD(0x14, 15, 0),
	[PORT_XMIT_DATA]		= WORD(0x18),
	[PORT_RCV_DATA]			= WORD(0x1c),
	[PORT_XMIT_PKTS]		= WORD(0x20),
	[PORT_RCV_PKTS]			= WORD(0x24),
};

unsigned int pma_selected_port(const u8 *mad)
{
	return get(mad + MAD_DATA, COUNTERS_PORT);
}

static enum mad_status pma_port_counters(u64 *counters, u8 *data, bool set)
{
	u32 clear = set ? get(data, COUNTERS_SELECT) : 0;

	if (!counters)
		return MAD_BAD_VALUE;

	memset(data + COUNTERS_START, 0, MAD_SIZE - MAD_DATA - COUNTERS_START);
	for (unsigned int i = 0; i < PORT_COUNTERS; i++) {
		u32 field = counter_fields[i];

		if (clear & BIT(i))
			counters[i] = 0;
		if (field)
			put(data, field, min(counters[i], field_maximum(field)));
	}
	return MAD_OK;
}

enum mad_status pma_answer(u64 *counters, u8 *mad)
{
	bool set = mad_is_set(mad);
	u8 *data = mad + MAD_DATA;

	if (get(mad, MAD_ATTRIBUTE) == PORT_COUNTERS_ATTRIBUTE)
		return pma_port_counters(counters, data, set);
	if (get(mad, MAD_ATTRIBUTE) != CLASS_PORT_INFO || set)
		return MAD_BAD_ATTRIBUTE;

	memset(data, 0, MAD_SIZE - MAD_DATA);
	put(data, CLASSINFO_BASE_VERSION, 1);
	put(data, CLASSINFO_CLASS_VERSION, 1);
	put(data, CLASSINFO_RESPONSE_TIME, 18);
	return MAD_OK;
}
