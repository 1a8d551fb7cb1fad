// SPDX-License-Identifier: GPL-2.0
/* Tavor mode's on-board memory, and the commands that start, stop and describe it. */
#include <string.h>

#include "hca.h"

enum {
	DDR_FIRST	= 0x00,
	DDR_LAST	= 0x08,
	DDR_HIDDEN	= FLAG(0x10, 4),
	DDR_INTEGRITY	= FIELD(0x10, 1, 0),
	DIMM_HIDDEN	= FLAG(0x40, 25),
	DIMM_MIB	= FIELD(0x40, 15, 0),
	DIMM_FIRST	= 0x50,

	ECC_CORRECTION	= 3,
};

/* Hidden memory has addresses too, though no bus cycle reaches them. */
#define HIDDEN_START (5ULL << 32)

static bool lies_below(const struct hcasim *hca, u64 address, u64 length, u64 limit)
{
	u64 offset = address - hca->state.ddr_start;

	return hca->ddr && hca->state.stage != STAGE_BOOTED && offset <= limit &&
	       length <= limit - offset;
}

/* NULL outside the part that firmware leaves to the driver. */
u8 *ddr_at(const struct hcasim *hca, u64 address, u64 length)
{
	if (!lies_below(hca, address, length, DDR_FOR_DRIVER))
		return NULL;
	return hca->ddr + (address - hca->state.ddr_start);
}

static u8 *through_bar(struct hcasim *hca, u32 offset, unsigned int size)
{
	u8 *bytes = ddr_at(hca, hca->state.ddr_start + offset, size);

	if (bytes && !hca->chip->hides_ddr)
		return bytes;
	violation(hca, "access to BAR4 + %#x, which is hidden, switched off or the firmware's",
		  offset);
	return NULL;
}

u64 ddr_read(struct hcasim *hca, u32 offset, unsigned int size)
{
	const u8 *bytes = through_bar(hca, offset, size);
	u64 value = 0;

	for (unsigned int i = 0; i < size; i++)
		value = value << 8 | (bytes ? bytes[i] : 0xff);
	return value;
}

void ddr_write(struct hcasim *hca, u32 offset, unsigned int size, u64 value)
{
	u8 *bytes = through_bar(hca, offset, size);

	for (; bytes && size--; value >>= 8)
		bytes[size] = value;
}

enum status cmd_sys_en(struct hcasim *hca, struct command *cmd)
{
	hca->state.ddr_start = hca->chip->hides_ddr ?
			       HIDDEN_START : hca->host->bar_address(hca->opaque, HCASIM_BAR_DDR);
	hca->state.stage = STAGE_FIRMWARE;
	return STATUS_OK;
}

enum status cmd_sys_dis(struct hcasim *hca, struct command *cmd)
{
	hca->state.stage = STAGE_BOOTED;
	return STATUS_OK;
}

enum status cmd_query_ddr(struct hcasim *hca, struct command *cmd)
{
	put64(cmd->out, DDR_FIRST, hca->state.ddr_start);
	put64(cmd->out, DDR_LAST, hca->state.ddr_start + HCASIM_DDR_SIZE - 1);
	put(cmd->out, DDR_HIDDEN, hca->chip->hides_ddr);
	put(cmd->out, DDR_INTEGRITY, ECC_CORRECTION);
	put(cmd->out, DIMM_HIDDEN, hca->chip->hides_ddr);
	put(cmd->out, DIMM_MIB, HCASIM_DDR_SIZE >> 20);
	put64(cmd->out, DIMM_FIRST, hca->state.ddr_start);
	return STATUS_OK;
}
