// SPDX-License-Identifier: GPL-2.0
/* Memory regions: MPT entries, access checks, and translation through the MTT. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/dma.h"

#include "ddr.h"
#include "mr.h"
#include "ops.h"

/* Within MPT_ACCESS */
static const u32 access_bits[] = {
	[LOCAL_READ]	= 1 << 10,
	[LOCAL_WRITE]	= 1 << 11,
	[REMOTE_READ]	= 1 << 12,
	[REMOTE_WRITE]	= 1 << 13,
	[REMOTE_ATOMIC]	= 1 << 14,
};

static u64 page_index(const struct region *region, u64 address)
{
	return address / region->page_size - region->start / region->page_size;
}

/* The MTT entries that translate the region, which must not be empty */
struct icm_range region_entries(const struct region *region)
{
	u64 last = region->start + region->length - 1;

	return (struct icm_range) { region->mtt, (page_index(region, last) + 1) * MTT_SIZE };
}

static const char *mpt_problem(const struct hcasim *hca, const struct command *cmd)
{
	u64 length = get64(cmd->in, MPT_LENGTH);

	if (get(cmd->in, MPT_KEY) % init_state(hca)->tables[OBJECT_MPT].entries != cmd->modifier)
		return "the key names another entry";
	if (!get(cmd->in, MPT_IS_REGION))
		return "memory windows are not modelled";
	if (get(cmd->in, MPT_PD) < hca->chip->reserved_pds)
		return "the PD is reserved";
	if (length && length - 1 > UINT64_MAX - get64(cmd->in, MPT_START))
		return "the region wraps around";
	return NULL;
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

	status = firmware_ops(hca)->attach_region(hca, cmd, region);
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

static const struct region *mr_deny(struct hcasim *hca, struct mr_range range, const char *reason)
{
	note(hca,
	     "access to %" PRIu64 " bytes at %#" PRIx64 " with key %#x in PD %#x is denied: %s",
	     range.length, range.address, range.key, range.pd, reason);
	return NULL;
}

/* Only a WQE's own pointers are ever privileged, so no remote access gets here. */
static const struct region *reserved_region(struct hcasim *hca, struct mr_range range)
{
	static const struct region all_memory;

	if (!range.is_privileged)
		return mr_deny(hca, range, "this QP may not use the reserved L_Key");
	return &all_memory;
}

static const struct region *mr_lookup(struct hcasim *hca, struct mr_range range, enum access access)
{
	const struct region *region = region_at(hca, range.key);

	if (range.key && range.key == hca->chip->reserved_lkey)
		return reserved_region(hca, range);
	if (!region || get(region->entry, MPT_KEY) != stored_key(hca, range.key))
		return mr_deny(hca, range, "no region has this key");
	if (get(region->entry, MPT_STATUS) == MPT_FREE)
		return mr_deny(hca, range, "the region is free");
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
	if (region->page_size) {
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

/* The range must lie within a page. */
bool mr_translate(struct hcasim *hca, struct mr_range range, enum access access, u64 *bus_address)
{
	const struct region *region = mr_lookup(hca, range, access);

	return region && mr_translate_next(hca, region, &range, bus_address);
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

/* Stores the entries of a WRITE_MTT, from the address @first on. */
enum status mtt_write(struct hcasim *hca, const struct command *cmd, u64 first)
{
	for (u64 at = 0; at < (u64)cmd->modifier * MTT_SIZE; at += MTT_SIZE)
		if (!icm_write(hca, first + at, cmd->in + WRITE_MTT_HEADER + at, MTT_SIZE))
			return STATUS_BAD_RESOURCE;
	return STATUS_OK;
}
