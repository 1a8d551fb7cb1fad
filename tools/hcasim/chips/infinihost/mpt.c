// SPDX-License-Identifier: GPL-2.0
/* InfiniHost's part of an MPT entry, WRITE_MTT, and the writing of CQEs and EQEs. */
#include <inttypes.h>

#include "chips/common/command.h"
#include "chips/common/ddr.h"
#include "chips/common/icm.h"
#include "chips/common/object.h"
#include "chips/common/state.h"
#include "core/dma.h"
#include "core/hca.h"

#include "mpt.h"
#include "variant.h"

enum {
	MPT_PAGE_ORDER		= FIELD(0x04, 4, 0),
	MPT_DDR_ADDRESS		= 0x2c,
	MPT_MTT_HIGH		= FIELD(0x2c, 5, 0),
	MPT_MTT_LOW		= FIELD(0x30, 31, 3),

	MAX_PAGE_ORDER		= 19,
};

#define HARDWARE_OWNS 0x80		/* in the last byte of a CQE or an EQE */

/* Drivers disagree on whether an MTT address includes the table's base. */
static u64 mtt_address(const struct hcasim *hca, u64 address)
{
	u64 base = init_state(hca)->mtt_base;

	return address < base && !is_tavor(hca) ? base + address : address;
}

enum status mpt_attach(struct hcasim *hca, const struct command *cmd, struct region *region)
{
	const struct init_hca_state *init = init_state(hca);
	u32 key = get(region->entry, MPT_KEY);

	if (init->sinai_keys && (key >> 23 ^ key >> 3) & 1)
		return command_reject(hca, cmd, STATUS_BAD_PARAM,
				      "with the Sinai key optimisation, key bit 23 must copy bit 3");
	if (get(region->entry, MPT_PAGE_ORDER) > MAX_PAGE_ORDER)
		return command_reject(hca, cmd, STATUS_BAD_PARAM, "the page size is too large");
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
	return object_require_icm(hca, cmd, &region->object, "MTT entries",
				  icm_footprint(hca, region_entries(region), 0));
}

enum status cmd_write_mtt(struct hcasim *hca, struct command *cmd)
{
	return mtt_write(hca, cmd, mtt_address(hca, get64(cmd->in, 0) & -(u64)MTT_SIZE));
}

/* The range is one aligned entry of a CQ or an EQ. */
bool mr_write_entry(struct hcasim *hca, struct mr_range range, const u8 *entry)
{
	u64 address;

	return mr_translate(hca, range, LOCAL_WRITE, &address) &&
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
