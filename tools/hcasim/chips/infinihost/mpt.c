// SPDX-License-Identifier: GPL-2.0
/* Memory regions: keys, rights, bounds and translation. */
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
	MPT_RIGHTS		= FIELD(0x00, 14, 10),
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

/* Within MPT_RIGHTS */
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

static const char *entry_problem(const struct hcasim *hca, const struct command *cmd)
{
	u32 key = get(cmd->in, MPT_KEY);
	u64 length = get64(cmd->in, MPT_LENGTH);

	if (key % init_state(hca)->tables[OBJECT_REGION].entries != cmd->modifier)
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
	const struct open_state *open = init_state(hca);
	u64 last = region->start + region->length - 1;

	if (get(region->entry, MPT_PHYSICAL) || !region->length)
		return STATUS_OK;

	region->page_size = (u64)PAGE_BYTES << get(region->entry, MPT_PAGE_ORDER);
	region->mtt = mtt_address(hca, (u64)get(region->entry, MPT_MTT_HIGH) << 32 |
				  get_unshifted(region->entry, MPT_MTT_LOW));
	if (is_tavor(hca))
		region->mtt = get64(region->entry, MPT_DDR_ADDRESS);
	if (region->mtt < open->mtt_base || region->mtt % open->mtt_unit)
		return refuse(hca, cmd, STATUS_BAD_PARAM, "the MTT entries start no segment");
	if (region->mtt - open->mtt_base < open->mtt_unit << LOG_RESERVED_MTTS)
		return refuse(hca, cmd, STATUS_BAD_RESOURCE, "the MTT entries are reserved");
	return object_need(hca, cmd, &region->object, "MTT entries", (struct icm_range) {
		region->mtt, (page_index(region, last) + 1) * MTT_SIZE
	});
}

enum status cmd_sw2hw_mpt(struct hcasim *hca, struct command *cmd)
{
	const char *problem = entry_problem(hca, cmd);
	struct region *region;
	enum status status;

	if (problem)
		return refuse(hca, cmd, STATUS_BAD_PARAM, "%s", problem);

	region = zalloc(1, sizeof(*region));
	region->object = (struct object) { .kind = OBJECT_REGION, .number = cmd->modifier };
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
	enum status status = object_of_command(hca, cmd, OBJECT_REGION, &object);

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
	return object_remove(hca, cmd, object_find(hca, OBJECT_REGION, cmd->modifier));
}

enum status cmd_write_mtt(struct hcasim *hca, struct command *cmd)
{
	u64 first = mtt_address(hca, get64(cmd->in, 0) & -(u64)MTT_SIZE);

	for (u64 at = 0; at < (u64)cmd->modifier * MTT_SIZE; at += MTT_SIZE)
		if (!icm_write(hca, first + at, cmd->in + WRITE_MTT_ENTRIES + at, MTT_SIZE))
			return STATUS_BAD_RESOURCE;
	return STATUS_OK;
}

static const struct region *deny(struct hcasim *hca, struct span span, const char *reason)
{
	note(hca,
	     "access to %" PRIu64 " bytes at %#" PRIx64 " with key %#x in PD %#x is denied: %s",
	     span.length, span.address, span.key, span.pd, reason);
	return NULL;
}

static const struct region *authorize(struct hcasim *hca, struct span span, enum access access)
{
	u32 stored_key = is_tavor(hca) ? span.key : span.key >> 8 | span.key << 24;
	const struct region *region = (struct region *)object_at(hca, OBJECT_REGION, stored_key);

	if (!region || get(region->entry, MPT_KEY) != stored_key)
		return deny(hca, span, "no region has this key");
	if (get(region->entry, MPT_PD) != span.pd)
		return deny(hca, span, "the region is in another PD");
	if (!(get_unshifted(region->entry, MPT_RIGHTS) & access_bits[access]))
		return deny(hca, span, "the region lacks the right");
	if (span.address < region->start || span.length > region->length ||
	    span.address - region->start > region->length - span.length)
		return deny(hca, span, "outside the region");
	return region;
}

/* Cuts the next piece that is contiguous on the bus off the span; returns 0 on failure. */
static u64 next_piece(struct hcasim *hca, const struct region *region, struct span *span,
		      u64 *bus_address)
{
	u64 length = span->length;

	*bus_address = span->address;
	if (!get(region->entry, MPT_PHYSICAL)) {
		u64 offset = span->address % region->page_size;
		u8 entry[MTT_SIZE];
		u64 page;

		if (!icm_read(hca, region->mtt + page_index(region, span->address) * MTT_SIZE,
			      entry, sizeof(entry)))
			return 0;
		if (!(get64(entry, 0) & MTT_PRESENT)) {
			deny(hca, *span, "the MTT entry is not present");
			return 0;
		}
		page = get64(entry, 0) & -(u64)PAGE_BYTES;
		if (page % region->page_size) {
			violation(hca, "page %#" PRIx64 " of key %#x is not aligned to its size",
				  page, span->key);
			return 0;
		}
		*bus_address = page + offset;
		length = min(length, region->page_size - offset);
	}
	span->address += length;
	span->length -= length;
	return length;
}

/* An empty span needs no key. */
bool region_allows(struct hcasim *hca, struct span span, enum access access)
{
	return !span.length || authorize(hca, span, access);
}

bool region_read(struct hcasim *hca, struct span span, enum access access, u8 *data)
{
	const struct region *region = span.length ? authorize(hca, span, access) : NULL;

	while (region && span.length) {
		u64 address, length = next_piece(hca, region, &span, &address);

		if (!length || !ddr_or_dma_read(hca, address, data, length))
			return false;
		data += length;
	}
	return !span.length;
}

bool region_write(struct hcasim *hca, struct span span, enum access access, const u8 *data)
{
	const struct region *region = span.length ? authorize(hca, span, access) : NULL;

	while (region && span.length) {
		u64 address, length = next_piece(hca, region, &span, &address);

		if (!length || !dma_write(hca, address, data, length))
			return false;
		data += length;
	}
	return !span.length;
}

/* The span is one aligned entry of a CQ or an EQ. */
bool region_publish(struct hcasim *hca, struct span span, const u8 *entry)
{
	const struct region *region = authorize(hca, span, LOCAL_WRITE);
	u64 address;

	return region && next_piece(hca, region, &span, &address) &&
	       publish_entry(hca, address, entry);
}

/* Fills an entry of a CQ or an EQ, and only then hands it to software. */
bool publish_entry(struct hcasim *hca, u64 address, const u8 *entry)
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
