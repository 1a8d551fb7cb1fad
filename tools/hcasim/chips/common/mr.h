/* SPDX-License-Identifier: GPL-2.0 */
/* Memory regions. */
#ifndef HCASIM_COMMON_MR_H
#define HCASIM_COMMON_MR_H

#include "transport/verbs.h"

#include "object.h"

enum {
	MPT_STATUS		= FIELD(0x00, 31, 28),
	MPT_ACCESS		= FIELD(0x00, 14, 10),
	MPT_PHYSICAL		= FLAG(0x00, 9),
	MPT_IS_REGION		= FLAG(0x00, 8),
	MPT_KEY			= WORD(0x08),
	MPT_PD			= FIELD(0x0c, 23, 0),
	MPT_START		= 0x10,
	MPT_LENGTH		= 0x18,

	MPT_FREE		= 0x3,
	MPT_SOFTWARE_OWNS	= 0xf,
	MTT_PRESENT		= 1,
};

struct region {
	struct object object;
	u8 entry[MPT_SIZE];
	u64 start, length;
	u64 mtt, page_size;	/* 0 if it is physical */
};

/* A key as an MPT entry has it */
static inline u32 stored_key(const struct hcasim *hca, u32 key)
{
	return is_tavor(hca) ? key : key >> 8 | key << 24;
}

/* The region in the entry that a key selects, whatever its own key is */
static inline struct region *region_at(struct hcasim *hca, u32 key)
{
	return (struct region *)object_at(hca, OBJECT_MPT, stored_key(hca, key));
}

struct icm_range region_entries(const struct region *region);
bool mr_translate(struct hcasim *hca, struct mr_range range, enum access access, u64 *bus_address);
bool mr_check(struct hcasim *hca, struct mr_range range, enum access access);
bool mr_read(struct hcasim *hca, struct mr_range range, enum access access, u8 *data);
bool mr_write(struct hcasim *hca, struct mr_range range, enum access access, const u8 *data);

#define WRITE_MTT_HEADER 0x10		/* bytes of the mailbox before the entries */

enum status mtt_write(struct hcasim *hca, const struct command *cmd, u64 first);
enum status cmd_sw2hw_mpt(struct hcasim *hca, struct command *cmd);
enum status cmd_query_mpt(struct hcasim *hca, struct command *cmd);
enum status cmd_hw2sw_mpt(struct hcasim *hca, struct command *cmd);

#endif
