// SPDX-License-Identifier: GPL-2.0
/*
 * ICM, its auxiliary area and the firmware area: host memory that the driver maps.
 *
 * Contexts are kept in the model's own structures.  Each pins the ICM pages
 * that silicon would keep it in, so that taking those away early is noticed.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "core/dma.h"
#include "core/hca.h"

#include "command.h"
#include "ddr.h"
#include "icm.h"
#include "state.h"

enum {
	MAPPING_ICM_ADDRESS	= 0x00,
	MAPPING_BUS_ADDRESS	= 0x08,
	MAPPING_LOG_PAGES	= FIELD(0x0c, 5, 0),
	MAPPING_SIZE		= 16,

	LOG_MAX_MAPPING_PAGES	= 20,
	ICM_PER_AUX_PAGE	= 2 << 20,
	MAX_FA_PIECES		= 256,
	CHUNK_BYTES		= 256 << 10,
	LEAF_PAGES		= 1 << ICM_LEAF_SHIFT,
	LEAF_BYTES		= LEAF_PAGES * PAGE_BYTES,

	/* Covers 8 GiB, and keeps a driver from using up the memory of the model's host. */
	MAX_LEAVES		= 512,
};

struct icm_page {
	u64 bus_address;
	u32 pins;
	bool mapped;
};

struct icm_leaf {
	LIST_ENTRY(icm_leaf) link;
	unsigned int mapped;
	struct icm_page pages[LEAF_PAGES];
};

struct mapping {
	u64 icm_address, bus_address, pages;
};

static struct icm_leaf **leaf_of(struct hcasim *hca, u64 address)
{
	return &chip_state(hca)->icm.leaves[address >> (PAGE_SHIFT + ICM_LEAF_SHIFT)];
}

static struct icm_page *mapped_page(struct hcasim *hca, u64 address)
{
	struct icm_page *page;

	if (address >= MAX_ICM_SIZE || !*leaf_of(hca, address))
		return NULL;
	page = &(*leaf_of(hca, address))->pages[(address >> PAGE_SHIFT) % LEAF_PAGES];
	return page->mapped ? page : NULL;
}

static u64 next_page(u64 address)
{
	return (address | (PAGE_BYTES - 1)) + 1;
}

bool icm_is_mapped(struct hcasim *hca, struct icm_range range)
{
	if (is_tavor(hca))
		return ddr_at(hca, range.address, range.length);
	for (u64 at = range.address; at - range.address < range.length; at = next_page(at))
		if (!mapped_page(hca, at))
			return false;
	return true;
}

/* What the chip touches for some entries of a table.  A size of 0 is one that it is not told. */
struct icm_range icm_footprint(const struct hcasim *hca, struct icm_range entries, u64 table_size)
{
	u64 chunk = table_size && table_size < CHUNK_BYTES ? table_size : CHUNK_BYTES;
	u64 start = entries.address / chunk * chunk;
	u64 end = (entries.address + entries.length + chunk - 1) / chunk * chunk;

	if (!has_quirk(hca, QUIRK_WHOLE_ICM_CHUNKS) || is_tavor(hca) || !entries.length)
		return entries;
	return (struct icm_range) { start, end - start };
}

/* The range must be mapped. */
void icm_pin(struct hcasim *hca, struct icm_range range, int change)
{
	if (is_tavor(hca))
		return;
	for (u64 at = range.address; at - range.address < range.length; at = next_page(at))
		mapped_page(hca, at)->pins += change;
}

static bool icm_translate(struct hcasim *hca, u64 *address)
{
	const struct icm_page *page = mapped_page(hca, *address);

	if (!page) {
		violation(hca, "ICM address %#" PRIx64 " is in use but not mapped", *address);
		return false;
	}
	*address = page->bus_address + *address % PAGE_BYTES;
	return true;
}

static u8 *ddr_context_at(struct hcasim *hca, u64 address, size_t length)
{
	u8 *bytes = ddr_at(hca, address, length);

	if (!bytes)
		violation(hca, "address %#" PRIx64 " is not in the on-board memory", address);
	return bytes;
}

/* Neither access may cross a page. */
bool icm_read(struct hcasim *hca, u64 address, void *data, size_t length)
{
	if (is_tavor(hca)) {
		const u8 *bytes = ddr_context_at(hca, address, length);

		return bytes && memcpy(data, bytes, length);
	}
	return icm_translate(hca, &address) && ddr_or_dma_read(hca, address, data, length);
}

bool icm_write(struct hcasim *hca, u64 address, const void *data, size_t length)
{
	if (is_tavor(hca)) {
		u8 *bytes = ddr_context_at(hca, address, length);

		return bytes && memcpy(bytes, data, length);
	}
	return icm_translate(hca, &address) && dma_write(hca, address, data, length);
}

/* The caller clears the rest of the chip's state. */
void icm_free(struct hcasim *hca)
{
	struct icm_leaf *next = LIST_FIRST(&chip_state(hca)->icm.leaves_in_use);

	while (next) {
		struct icm_leaf *leaf = next;

		next = LIST_NEXT(leaf, link);
		free(leaf);
	}
}

static struct mapping mapping_at(const struct command *cmd, size_t index)
{
	const u8 *entry = cmd->in + index * MAPPING_SIZE;

	return (struct mapping) {
		.icm_address = get64(entry, MAPPING_ICM_ADDRESS) & -(u64)PAGE_BYTES,
		.bus_address = get64(entry, MAPPING_BUS_ADDRESS) & -(u64)PAGE_BYTES,
		.pages = BIT(get(entry, MAPPING_LOG_PAGES)),
	};
}

/* Checks a command's entries, and if they are good adds their pages to total. */
static enum status count_mappings(struct hcasim *hca, const struct command *cmd, u64 *total)
{
	u64 pages = 0;

	for (u32 i = 0; i < cmd->modifier; i++) {
		struct mapping mapping = mapping_at(cmd, i);

		if (mapping.pages > BIT(LOG_MAX_MAPPING_PAGES) ||
		    mapping.bus_address % (mapping.pages * PAGE_BYTES))
			return command_reject(hca, cmd, STATUS_BAD_PARAM,
					      "%" PRIu64 " pages at %#" PRIx64 " are not aligned to their length",
					      mapping.pages, mapping.bus_address);
		pages += mapping.pages;
	}
	*total += pages;
	return STATUS_OK;
}

enum status cmd_map_fa(struct hcasim *hca, struct command *cmd)
{
	struct icm *icm = &chip_state(hca)->icm;

	icm->firmware_pieces += cmd->modifier;
	if (has_quirk(hca, QUIRK_FEW_FA_PIECES) && icm->firmware_pieces > MAX_FA_PIECES)
		return command_reject(hca, cmd, STATUS_EXCEED_LIM,
				      "the firmware area has more than %d pieces", MAX_FA_PIECES);
	return count_mappings(hca, cmd, &icm->firmware_pages);
}

enum status cmd_unmap_fa(struct hcasim *hca, struct command *cmd)
{
	chip_state(hca)->icm.firmware_pages = 0;
	chip_state(hca)->icm.firmware_pieces = 0;
	chip_state(hca)->icm.aux_pages_needed = 0;
	chip_state(hca)->stage = STAGE_BOOTED;
	return STATUS_OK;
}

enum status cmd_set_icm_size(struct hcasim *hca, struct command *cmd)
{
	if (cmd->in_param > MAX_ICM_SIZE)
		return command_reject(hca, cmd, STATUS_EXCEED_LIM, "%#" PRIx64 " bytes",
				      cmd->in_param);
	cmd->out_param = (cmd->in_param + ICM_PER_AUX_PAGE - 1) / ICM_PER_AUX_PAGE + 2;
	chip_state(hca)->icm.aux_pages_needed = cmd->out_param;
	return STATUS_OK;
}

enum status cmd_map_icm_aux(struct hcasim *hca, struct command *cmd)
{
	if (!chip_state(hca)->icm.aux_pages_needed)
		return command_reject(hca, cmd, STATUS_BAD_SYS_STATE,
				      "SET_ICM_SIZE must come first");
	return count_mappings(hca, cmd, &chip_state(hca)->icm.aux_pages);
}

enum status cmd_unmap_icm_aux(struct hcasim *hca, struct command *cmd)
{
	chip_state(hca)->icm.aux_pages = 0;
	return STATUS_OK;
}

static enum status map_page(struct hcasim *hca, const struct command *cmd, u64 address,
			    u64 bus_address)
{
	const struct icm_page *mapped = address < MAX_ICM_SIZE ? mapped_page(hca, address) : NULL;
	struct icm *icm = &chip_state(hca)->icm;
	struct icm_leaf **leaf;

	/* Linux maps a process's doorbell page anew whenever it comes back into use. */
	if (mapped && mapped->bus_address == bus_address)
		return STATUS_OK;
	if (address >= MAX_ICM_SIZE || mapped)
		return command_reject(hca, cmd, STATUS_BAD_PARAM,
				      "ICM address %#" PRIx64 " is mapped already or too high",
				      address);
	leaf = leaf_of(hca, address);
	if (!*leaf) {
		if (icm->leaf_count == MAX_LEAVES)
			return command_reject(hca, cmd, STATUS_EXCEED_LIM,
					      "ICM is mapped in more than %d blocks of %d MiB",
					      MAX_LEAVES, LEAF_BYTES >> 20);
		*leaf = zalloc(1, sizeof(**leaf));
		LIST_INSERT_HEAD(&icm->leaves_in_use, *leaf, link);
		icm->leaf_count++;
	}
	(*leaf)->pages[(address >> PAGE_SHIFT) % LEAF_PAGES] =
		(struct icm_page) { .bus_address = bus_address, .mapped = true };
	(*leaf)->mapped++;
	icm->pages++;
	return STATUS_OK;
}

static void unmap_page(struct hcasim *hca, u64 address)
{
	struct icm_leaf **leaf = leaf_of(hca, address);

	mapped_page(hca, address)->mapped = false;
	chip_state(hca)->icm.pages--;
	if (--(*leaf)->mapped)
		return;
	LIST_REMOVE(*leaf, link);
	free(*leaf);
	*leaf = NULL;
	chip_state(hca)->icm.leaf_count--;
}

/* The first mapped page from address on; or one at or past end, if there is none before. */
static u64 next_mapped(struct hcasim *hca, u64 address, u64 end)
{
	while (address < end && !mapped_page(hca, address))
		address = *leaf_of(hca, address) ? next_page(address) :
						   (address | (LEAF_BYTES - 1)) + 1;
	return address;
}

enum status cmd_map_icm(struct hcasim *hca, struct command *cmd)
{
	u64 pages = 0;
	enum status status = count_mappings(hca, cmd, &pages);

	if (status)
		return status;
	if (!chip_state(hca)->icm.aux_pages)
		return command_reject(hca, cmd, STATUS_BAD_SYS_STATE,
				      "MAP_ICM_AUX must come first");

	for (u32 i = 0; !status && i < cmd->modifier; i++) {
		struct mapping mapping = mapping_at(cmd, i);

		for (u64 at = 0; !status && at < mapping.pages * PAGE_BYTES; at += PAGE_BYTES)
			status = map_page(hca, cmd, mapping.icm_address + at,
					  mapping.bus_address + at);
	}
	return status;
}

/* Holes in the range are allowed. */
enum status cmd_unmap_icm(struct hcasim *hca, struct command *cmd)
{
	u64 start = cmd->in_param;
	u64 end = min(start + (u64)cmd->modifier * PAGE_BYTES, MAX_ICM_SIZE);

	if (start % PAGE_BYTES || start >= MAX_ICM_SIZE)
		return command_reject(hca, cmd, STATUS_BAD_PARAM, "%#" PRIx64 " is no ICM page",
				      start);

	for (u64 at = start; (at = next_mapped(hca, at, end)) < end; at += PAGE_BYTES)
		if (mapped_page(hca, at)->pins)
			return command_reject(hca, cmd, STATUS_RESOURCE_BUSY,
					      "a live object uses the ICM page at %#" PRIx64, at);
	for (u64 at = start; (at = next_mapped(hca, at, end)) < end; at += PAGE_BYTES)
		unmap_page(hca, at);
	return command_teardown_status(hca);
}
