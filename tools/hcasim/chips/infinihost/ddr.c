// SPDX-License-Identifier: GPL-2.0
/* On-board memory: Tavor mode's DDR, and the LAM that a mem-free card may have. */
#include "chips/common/ddr.h"
#include "chips/common/state.h"
#include "core/hca.h"

#include "ddr.h"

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

static u8 *ddr_at_bar_offset(struct hcasim *hca, u32 offset, unsigned int size)
{
	u8 *bytes = ddr_at(hca, chip_state(hca)->ddr_start + offset, size);

	if (bytes && !hca->chip->hides_ddr)
		return bytes;
	violation(hca, "access to BAR4 + %#x, which is hidden, switched off or the firmware's",
		  offset);
	return NULL;
}

u64 ddr_read(struct hcasim *hca, u32 offset, unsigned int size)
{
	const u8 *bytes = ddr_at_bar_offset(hca, offset, size);
	u64 value = 0;

	for (unsigned int i = 0; i < size; i++)
		value = value << 8 | (bytes ? bytes[i] : 0xff);
	return value;
}

void ddr_write(struct hcasim *hca, u32 offset, unsigned int size, u64 value)
{
	u8 *bytes = ddr_at_bar_offset(hca, offset, size);

	for (; bytes && size--; value >>= 8)
		bytes[size] = value;
}

enum status cmd_sys_en(struct hcasim *hca, struct command *cmd)
{
	chip_state(hca)->ddr_start = hca->chip->hides_ddr ? HIDDEN_START :
				     hca->host->bar_address(hca->opaque, HCASIM_BAR_DDR);
	chip_state(hca)->stage = STAGE_FIRMWARE;
	return STATUS_OK;
}

enum status cmd_sys_dis(struct hcasim *hca, struct command *cmd)
{
	chip_state(hca)->stage = STAGE_BOOTED;
	return STATUS_OK;
}

enum status cmd_query_ddr(struct hcasim *hca, struct command *cmd)
{
	put64(cmd->out, DDR_FIRST, chip_state(hca)->ddr_start);
	put64(cmd->out, DDR_LAST, chip_state(hca)->ddr_start + DDR_SIZE - 1);
	put(cmd->out, DDR_HIDDEN, hca->chip->hides_ddr);
	put(cmd->out, DDR_INTEGRITY, ECC_CORRECTION);
	put(cmd->out, DIMM_HIDDEN, hca->chip->hides_ddr);
	put(cmd->out, DIMM_MIB, DDR_SIZE >> 20);
	put64(cmd->out, DIMM_FIRST, chip_state(hca)->ddr_start);
	return STATUS_OK;
}

/* Nothing is ever kept in it. */
enum status cmd_enable_lam(struct hcasim *hca, struct command *cmd)
{
	if (!has_quirk(hca, QUIRK_HAS_LAM))
		return STATUS_LAM_NOT_PRE;
	chip_state(hca)->lam_enabled = true;
	put64(cmd->out, DDR_FIRST, HIDDEN_START);
	put64(cmd->out, DDR_LAST, HIDDEN_START + DDR_SIZE - 1);
	put(cmd->out, DDR_HIDDEN, 1);
	put(cmd->out, DDR_INTEGRITY, ECC_CORRECTION);
	return STATUS_OK;
}

enum status cmd_disable_lam(struct hcasim *hca, struct command *cmd)
{
	if (!chip_state(hca)->lam_enabled)
		return command_reject(hca, cmd, STATUS_BAD_SYS_STATE, "no LAM is enabled");
	chip_state(hca)->lam_enabled = false;
	return STATUS_OK;
}
