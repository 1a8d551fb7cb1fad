/* SPDX-License-Identifier: GPL-2.0 */
/* The common MAD header, and the SMP's M_Key and data. */
#ifndef HCASIM_WIRE_MAD_H
#define HCASIM_WIRE_MAD_H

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

static inline bool mad_is_set(const u8 *mad)
{
	return get(mad, MAD_METHOD) == METHOD_SET;
}

static inline bool mad_is_smp(const u8 *mad)
{
	return get(mad, MAD_CLASS) == CLASS_SUBNET || get(mad, MAD_CLASS) == CLASS_SUBNET_DIRECTED;
}

#endif
