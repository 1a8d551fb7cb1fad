// SPDX-License-Identifier: GPL-2.0
/* Memory regions: MPT entries, access checks, and translation through the MTT. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/dma.h"
#include "core/hca.h"

#include "command.h"
#include "ddr.h"
#include "icm.h"
#include "mpt.h"
#include "object.h"
#include "state.h"
#include "variant.h"

enum {
	MPT_STATUS		= FIELD(0x00, 31, 28),
	MPT_ACCESS		= FIELD(0x00, 14, 10),
	MPT_PHYSICAL		= FLAG(0x00, 9),
	MPT_IS_REGION		= FLAG(0x00, 8),
	MPT_PAGE_ORDER		= FIELD(0x04, 4, 0),
	MPT_KEY			= WORD(0x08),
	MPT_PD			= FIELD(0x0c, 23, 0),
	MPT_START		= 0x10,
	MPT_LENGTH		= 0x18,
	MPT_DDR_ADDRESS		= 0x2c,
	MPT_MTT_HIGH		= FIELD(0x2c, 5, 0),
	MPT_MTT_LOW		= FIELD(0x30, 31, 3),

	MPT_SOFTWARE_OWNS	= 0xf,
	MAX_PAGE_ORDER		= 19,
	MTT_PRESENT		= 1,
	WRITE_MTT_ENTRIES	= 0x10,
};

#define HARDWARE_OWNS 0x80		/* in the last byte of a CQE or an EQE */

/* Within MPT_ACCESS */
static const u32 access_bits[] = {
	[LOCAL_READ]	= 1 << 10,
	[LOCAL_WRITE]	= 1 << 11,
	[REMOTE_READ]	= 1 << 12,
	[REMOTE_WRITE]	= 1 << 13,
	[REMOTE_ATOMIC]	= 1 << 14,
};

struct region {
	struct object object;
	u8 entry[MPT_SIZE];
	u64 start, length;
	u64 mtt, page_size;
};

/* Drivers disagree on whether an MTT address includes the table's base. */
static u64 mtt_address(const struct hcasim *hca, u64 address)
{
	u64 base = init_state(hca)->mtt_base;

	return address < base && !is_tavor(hca) ? base + address : address;
}

static u64 page_index(const struct region *region, u64 address)
{
	return address / region->page_size - region->start / region->page_size;
}

static const char *mpt_problem(const struct hcasim *hca, const struct command *cmd)
{
	u32 key = get(cmd->in, MPT_KEY);
	u64 length = get64(cmd->in, MPT_LENGTH);

	if (key % init_state(hca)->tables[OBJECT_MPT].entries != cmd->modifier)
		return "the key names another entry";
	if (init_state(hca)->sinai_keys && (key >> 23 ^ key >> 3) & 1)
		return "with the Sinai key optimisation, key bit 23 must copy bit 3";
	if (!get(cmd->in, MPT_IS_REGION))
		return "memory windows are not modelled";
	if (get(cmd->in, MPT_PD) < mode_of(hca)->reserved_pds)
		return "the PD is reserved";
	if (get(cmd->in, MPT_PAGE_ORDER) > MAX_PAGE_ORDER)
		return "the page size is too large";
	if (length && length - 1 > UINT64_MAX - get64(cmd->in, MPT_START))
		return "the region wraps around";
	return NULL;
}

static enum status attach_mtt(struct hcasim *hca, const struct command *cmd, struct region *region)
{
	const struct init_hca_state *init = init_state(hca);
	u64 last = region->start + region->length - 1;
	struct icm_range entries;

	if (get(region->entry, MPT_PHYSICAL) || !region->length)
		return STATUS_OK;

	region->page_size = (u64)PAGE_BYTES << get(region->entry, MPT_PAGE_ORDER);
	region->mtt = mtt_address(hca, (u64)get(region->entry, MPT_MTT_HIGH) << 32 |
				  get_unshifted(region->entry, MPT_MTT_LOW));
	if (is_tavor(hca))
		region->mtt = get64(region->entry, MPT_DDR_ADDRESS);
	if (region->mtt < init->mtt_base || region->mtt % init->mtt_unit)
		return command_reject(hca, cmd, STATUS_BAD_PARAM,
				      "the MTT address is not that of an MTT segment");
	if (region->mtt - init->mtt_base < init->mtt_unit << LOG_RESERVED_MTTS)
		return command_reject(hca, cmd, STATUS_BAD_RESOURCE,
				      "the MTT entries are reserved");
	entries = (struct icm_range) { region->mtt, (page_index(region, last) + 1) * MTT_SIZE };
	return object_require_icm(hca, cmd, &region->object, "MTT entries",
				  icm_footprint(hca, entries, 0));
}

enum status cmd_sw2hw_mpt(struct hcasim *hca, struct command *cmd)
{
	const char *problem = mpt_problem(hca, cmd);
	struct region *region;
	enum status status;

	if (problem)
		return command_reject(hca, cmd, STATUS_BAD_PARAM, "%s", problem);

	region = zalloc(1, sizeof(*region));
	region->object = (struct object) { .kind = OBJECT_MPT, .number = cmd->modifier };
	memcpy(region->entry, cmd->in, MPT_SIZE);
	put(region->entry, MPT_STATUS, 0);
	region->start = get64(cmd->in, MPT_START);
	region->length = get64(cmd->in, MPT_LENGTH);

	status = attach_mtt(hca, cmd, region);
	if (!status)
		status = object_add(hca, cmd, &region->object);
	if (status)
		free(region);
	return status;
}

enum status cmd_query_mpt(struct hcasim *hca, struct command *cmd)
{
	struct object *object;
	enum status status = object_of_command(hca, cmd, OBJECT_MPT, &object);

	if (!status)
		memcpy(cmd->out, ((struct region *)object)->entry, MPT_SIZE);
	return status;
}

enum status cmd_hw2sw_mpt(struct hcasim *hca, struct command *cmd)
{
	enum status status = cmd_query_mpt(hca, cmd);

	if (status)
		return status;
	put(cmd->out, MPT_STATUS, MPT_SOFTWARE_OWNS);
	return object_remove(hca, cmd, object_find(hca, OBJECT_MPT, cmd->modifier));
}

enum status cmd_write_mtt(struct hcasim *hca, struct command *cmd)
{
	u64 first = mtt_address(hca, get64(cmd->in, 0) & -(u64)MTT_SIZE);

	for (u64 at = 0; at < (u64)cmd->modifier * MTT_SIZE; at += MTT_SIZE)
		if (!icm_write(hca, first + at, cmd->in + WRITE_MTT_ENTRIES + at, MTT_SIZE))
			return STATUS_BAD_RESOURCE;
	return STATUS_OK;
}

static const struct region *mr_deny(struct hcasim *hca, struct mr_range range, const char *reason)
{
	note(hca,
	     "access to %" PRIu64 " bytes at %#" PRIx64 " with key %#x in PD %#x is denied: %s",
	     range.length, range.address, range.key, range.pd, reason);
	return NULL;
}

static const struct region *mr_lookup(struct hcasim *hca, struct mr_range range, enum access access)
{
	u32 stored_key = is_tavor(hca) ? range.key : range.key >> 8 | range.key << 24;
	const struct region *region = (struct region *)object_at(hca, OBJECT_MPT, stored_key);

	if (!region || get(region->entry, MPT_KEY) != stored_key)
		return mr_deny(hca, range, "no region has this key");
	if (get(region->entry, MPT_PD) != range.pd)
		return mr_deny(hca, range, "the region is in another PD");
	if (!(get_unshifted(region->entry, MPT_ACCESS) & access_bits[access]))
		return mr_deny(hca, range, "the region lacks that access right");
	if (range.address < region->start || range.length > region->length ||
	    range.address - region->start > region->length - range.length)
		return mr_deny(hca, range, "outside the region");
	return region;
}

/* Cuts the next piece that is contiguous on the bus off the range; returns 0 on failure. */
static u64 mr_translate_next(struct hcasim *hca, const struct region *region,
			     struct mr_range *range, u64 *bus_address)
{
	u64 length = range->length;

	*bus_address = range->address;
	if (!get(region->entry, MPT_PHYSICAL)) {
		u64 offset = range->address % region->page_size;
		u8 entry[MTT_SIZE];
		u64 page;

		if (!icm_read(hca, region->mtt + page_index(region, range->address) * MTT_SIZE,
			      entry, sizeof(entry)))
			return 0;
		if (!(get64(entry, 0) & MTT_PRESENT)) {
			mr_deny(hca, *range, "the MTT entry is not present");
			return 0;
		}
		page = get64(entry, 0) & -(u64)PAGE_BYTES;
		if (page % region->page_size) {
			violation(hca, "page %#" PRIx64 " of key %#x is not aligned to its size",
				  page, range->key);
			return 0;
		}
		*bus_address = page + offset;
		length = min(length, region->page_size - offset);
	}
	range->address += length;
	range->length -= length;
	return length;
}

/* An empty range needs no key. */
bool mr_check(struct hcasim *hca, struct mr_range range, enum access access)
{
	return !range.length || mr_lookup(hca, range, access);
}

bool mr_read(struct hcasim *hca, struct mr_range range, enum access access, u8 *data)
{
	const struct region *region = range.length ? mr_lookup(hca, range, access) : NULL;

	while (region && range.length) {
		u64 address, length = mr_translate_next(hca, region, &range, &address);

		if (!length || !ddr_or_dma_read(hca, address, data, length))
			return false;
		data += length;
	}
	return !range.length;
}

bool mr_write(struct hcasim *hca, struct mr_range range, enum access access, const u8 *data)
{
	const struct region *region = range.length ? mr_lookup(hca, range, access) : NULL;

	while (region && range.length) {
		u64 address, length = mr_translate_next(hca, region, &range, &address);

		if (!length || !dma_write(hca, address, data, length))
			return false;
		data += length;
	}
	return !range.length;
}

/* The range is one aligned entry of a CQ or an EQ. */
bool mr_write_entry(struct hcasim *hca, struct mr_range range, const u8 *entry)
{
	const struct region *region = mr_lookup(hca, range, LOCAL_WRITE);
	u64 address;

	return region && mr_translate_next(hca, region, &range, &address) &&
	       dma_write_entry(hca, address, entry);
}

/* Writes a CQE or an EQE.  The byte with the owner bit goes last. */
bool dma_write_entry(struct hcasim *hca, u64 address, const u8 *entry)
{
	const size_t last = ENTRY_SIZE - 1;
	u8 owner;

	if (!ddr_or_dma_read(hca, address + last, &owner, 1))
		return false;
	if (!(owner & HARDWARE_OWNS))
		violation(hca, "the free CQ or EQ entry at %#" PRIx64 " lacks the owner bit",
			  address);
	return dma_write(hca, address, entry, last) &&
	       dma_write(hca, address + last, entry + last, 1);
}
