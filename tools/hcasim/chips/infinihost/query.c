// SPDX-License-Identifier: GPL-2.0
/* The commands by which the adapter describes itself. */
#include "chips/common/command.h"
#include "chips/common/query.h"
#include "chips/common/state.h"
#include "transport/connection.h"
#include "transport/port.h"

#include "bar0.h"
#include "query.h"
#include "variant.h"

enum {
	FW_HAS_DOORBELL		= FLAG(0x10, 0),
	FW_DDR_FIRST		= 0x20,
	FW_DDR_LAST		= 0x28,
	FW_EQ_ARM		= 0x40,
	FW_EQ_CONSUMER		= 0x48,
	FW_DOORBELL_OFFSETS	= 0x50,
	FW_DOORBELL_BASE	= 0x60,
};

#define TAVOR_LOG_MAX_COMMANDS	6

static void describe_command_doorbell(struct hcasim *hca, u8 *out)
{
	put(out, FW_HAS_DOORBELL, 1);
	put64(out, FW_DOORBELL_BASE, hca->host->bar_address(hca->opaque, HCASIM_BAR_UAR));
	for (unsigned int word = 0; word < COMMAND_DOORBELL_WORDS; word++)
		out[FW_DOORBELL_OFFSETS + 2 * word + 1] = 4 * word;
}

enum status cmd_query_fw(struct hcasim *hca, struct command *cmd)
{
	u64 control = hca->host->bar_address(hca->opaque, HCASIM_BAR_CONTROL);

	if (is_tavor(hca) && chip_state(hca)->stage == STAGE_BOOTED)
		return command_reject(hca, cmd, STATUS_BAD_SYS_STATE, "not allowed before SYS_EN");

	describe_firmware(hca, cmd->out);
	put64(cmd->out, FW_ERROR_BUFFER, control + REG_ERROR_BUFFER);
	if (is_tavor(hca)) {
		put(cmd->out, FW_LOG_MAX_COMMANDS, TAVOR_LOG_MAX_COMMANDS);
		put64(cmd->out, FW_DDR_FIRST, chip_state(hca)->ddr_start + DDR_FOR_DRIVER);
		put64(cmd->out, FW_DDR_LAST, chip_state(hca)->ddr_start + DDR_SIZE - 1);
	} else {
		put(cmd->out, FW_PAGES, FIRMWARE_PAGES);
		put(cmd->out, FW_LOG_MAX_COMMANDS, LOG_MAX_COMMANDS);
		put64(cmd->out, FW_INTERRUPT_CLEAR, control + REG_INTERRUPT_CLEAR);
		put64(cmd->out, FW_EQ_ARM, control + REG_EQ_ARM);
		put64(cmd->out, FW_EQ_CONSUMER, control + REG_EQ_CONSUMER);
	}
	if (variant_of(hca)->has_command_doorbell)
		describe_command_doorbell(hca, cmd->out);
	return STATUS_OK;
}

static void describe_mem_free_limits(const struct hcasim *hca, u8 *out)
{
	const u32 limits[][2] = {
		{ FIELD(0x1c, 31, 24), LOG_MAX_EQES },
		{ FIELD(0x20, 5, 0), 30 },			/* log MTT entries */
		{ FIELD(0x54, 23, 16), mode_of(hca)->max_segments },	/* receive */
		{ FIELD(0x54, 15, 0), mode_of(hca)->max_wqe_size },
		{ FIELD(0x64, 21, 16), 23 },			/* log PDs */
		{ FIELD(0x90, 31, 16), MTT_SIZE },
		{ FIELD(0x90, 15, 0), MPT_SIZE },
	};

	put_all(out, limits, ARRAY_SIZE(limits));
	put64(out, LIM_MAX_ICM_SIZE, MAX_ICM_SIZE);
}

static const u32 tavor_limits[][2] = {
	{ FIELD(0x20, 5, 0), 24 },				/* log MTT segments */
	{ FIELD(0x24, 5, 0), 24 },				/* log address vectors */
	{ FIELD(0x64, 21, 16), 24 },				/* log PDs */
};

/* Linux uses none of these, and no public dump shows them. */
static const u32 maxima_unseen[][2] = {
	{ FIELD(0x1c, 31, 24) },				/* EQEs */
	{ FIELD(0x1c, 21, 16) },				/* MPT entries */
	{ FIELD(0x20, 5, 0) },					/* MTT entries */
	{ FIELD(0x28, 5, 0) },					/* reads as responder */
	{ FIELD(0x2c, 5, 0) },					/* RDB entries */
	{ FIELD(0x60, 23, 16) },				/* QPs in a group */
	{ FIELD(0x60, 7, 0) },					/* multicast groups */
};

enum status cmd_query_dev_lim(struct hcasim *hca, struct command *cmd)
{
	const struct hcasim_chip *chip = hca->chip;
	const struct mode *mode = mode_of(hca);
	const u32 limits[][2] = {
		{ FIELD(0x10, 31, 24), mode->log_max_wqes },	/* in an SRQ */
		{ FIELD(0x10, 23, 16), mode->log_max_wqes },
		{ FIELD(0x10, 11, 8), LOG_RESERVED_QPS },
		{ FIELD(0x10, 4, 0), LOG_MAX_QPS },
		{ FIELD(0x14, 31, 28), LOG_RESERVED_SRQS },
		{ FIELD(0x14, 20, 16), LOG_MAX_SRQS },
		{ FIELD(0x18, 23, 16), LOG_MAX_CQES },
		{ FIELD(0x18, 11, 8), LOG_RESERVED_CQS },
		{ FIELD(0x18, 4, 0), LOG_MAX_CQS },
		{ FIELD(0x1c, 21, 16), LOG_MAX_MPTS },
		{ FIELD(0x1c, 2, 0), LOG_MAX_EQS },
		{ FIELD(0x20, 31, 28), LOG_RESERVED_MTTS },
		{ FIELD(0x20, 23, 16), 64 },			/* log bytes in a region */
		{ FIELD(0x20, 11, 8), LOG_RESERVED_MPTS },
		{ FIELD(0x28, 21, 16), LOG_MAX_RD_ATOMIC },		/* as requester */
		{ FIELD(0x28, 5, 0), LOG_MAX_RD_ATOMIC },		/* as responder */
		{ FIELD(0x2c, 5, 0), 24 },			/* log RDB entries */
		{ FIELD(0x34, 20, 16), 15 },			/* ACK delay */
		{ FIELD(0x34, 15, 12), chip->mtu_code },
		{ FIELD(0x34, 11, 8), 3 },			/* widths 1x and 4x */
		{ FIELD(0x34, 7, 4), 1U << chip->log_data_vls },
		{ FIELD(0x34, 3, 0), chip->ports },
		{ FIELD(0x38, 3, 0), LOG_GUIDS },
		{ FIELD(0x3c, 31, 16), variant_of(hca)->static_rates },
		{ FIELD(0x3c, 3, 0), LOG_PKEYS },
		{ WORD(0x44), 0x00370347 },			/* features of a real card */
		{ LIM_HAS_SRQ, !hca->faults.no_srq },
		{ FIELD(0x48, 31, 28), RESERVED_UARS },
		{ FIELD(0x48, 21, 16), 3 },			/* log MiB of UARs */
		{ FIELD(0x48, 7, 0), PAGE_SHIFT },
		{ FIELD(0x50, 23, 16), mode->max_segments },
		{ FIELD(0x50, 15, 0), mode->max_wqe_size },
		{ FIELD(0x60, 23, 16), 6 },			/* log QPs in a group */
		{ FIELD(0x60, 7, 0), 13 },			/* log multicast groups */
		{ FIELD(0x64, 31, 28), chip->reserved_pds },
		{ FIELD(0x80, 31, 16), 256 },			/* EE context */
		{ FIELD(0x80, 15, 0), QPC_SIZE },
		{ FIELD(0x84, 31, 16), 32 },			/* extended EE context */
		{ FIELD(0x84, 15, 0), variant_of(hca)->eqpc_size },
		{ FIELD(0x88, 31, 16), EQC_SIZE },
		{ FIELD(0x88, 15, 0), CQC_SIZE },
		{ FIELD(0x8c, 31, 16), SRQC_SIZE },
		{ FIELD(0x8c, 15, 0), 32 },			/* UAR scratch entry */
	};

	put_all(cmd->out, limits, ARRAY_SIZE(limits));
	if (is_tavor(hca))
		put_all(cmd->out, tavor_limits, ARRAY_SIZE(tavor_limits));
	else
		describe_mem_free_limits(hca, cmd->out);
	if (has_quirk(hca, QUIRK_ZERO_MAXIMA))
		put_all(cmd->out, maxima_unseen, ARRAY_SIZE(maxima_unseen));
	return STATUS_OK;
}
