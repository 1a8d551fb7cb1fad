/* SPDX-License-Identifier: GPL-2.0 */
/* What a CDB asks for, by T10's command sets */
#ifndef SRPT_CDB_H
#define SRPT_CDB_H

#include <linux/bits.h>
#include <linux/types.h>

/* A command with none of the first three is unknown, and may do anything. */
enum srpt_cdb_flag {
	SRPT_CDB_NO_DATA	= BIT(0),
	SRPT_CDB_DATA_IN	= BIT(1),
	SRPT_CDB_DATA_OUT	= BIT(2),
	SRPT_CDB_BLOCKS		= BIT(3),	/* its data is the blocks that it names */
	SRPT_CDB_SAME		= BIT(4),	/* one block of data fills those that it names */
	SRPT_CDB_PROTECT	= BIT(5),	/* its data includes protection information */
	SRPT_CDB_NO_WRITE	= BIT(6),	/* it leaves the medium alone */
	SRPT_CDB_NO_EFFECT	= BIT(7),	/* nobody can tell later whether it has run */
	SRPT_CDB_REPORT		= BIT(8),	/* it only describes the logical unit */
};

struct srpt_extent {
	u64 lba;
	u64 blocks;
};

/**
 * struct srpt_cdb - a decoded CDB
 * @flags: of enum srpt_cdb_flag
 * @extent: the blocks that it reads or may change
 */
struct srpt_cdb {
	unsigned int flags;
	struct srpt_extent extent;
};

void srpt_decode_cdb(const u8 *bytes, bool is_disk, struct srpt_cdb *cdb);
u32 srpt_parameter_list_length(const u8 *bytes, u32 otherwise);

static inline bool srpt_extents_overlap(const struct srpt_extent *a, const struct srpt_extent *b)
{
	return a->blocks && b->blocks &&
	       (a->lba >= b->lba ? a->lba - b->lba < b->blocks : b->lba - a->lba < a->blocks);
}

#endif
