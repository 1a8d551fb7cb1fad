// SPDX-License-Identifier: GPL-2.0
/* The commands by which the adapter describes itself. */
#include "chips/common/query.h"
#include "transport/connection.h"

#include "query.h"
#include "state.h"

enum {
	FW_INTERFACE_REVISION	= FIELD(0x08, 15, 0),
	FW_CLEAR_IS_IN_BAR2	= FLAG(0x28, 30),

	INTERFACE_REVISION	= 3,
};

enum status cx_query_fw(struct hcasim *hca, struct command *cmd)
{
	bool in_bar2 = has_quirk(hca, QUIRK_CLEAR_IN_BAR2);

	describe_firmware(hca, cmd->out);
	put(cmd->out, FW_PAGES, FIRMWARE_PAGES);
	put(cmd->out, FW_INTERFACE_REVISION, INTERFACE_REVISION);
	put(cmd->out, FW_LOG_MAX_COMMANDS, LOG_MAX_COMMANDS);
	put64(cmd->out, FW_INTERRUPT_CLEAR, in_bar2 ? UAR_INTERRUPT_CLEAR : REG_INTERRUPT_CLEAR);
	put(cmd->out, FW_CLEAR_IS_IN_BAR2, in_bar2);
	put64(cmd->out, FW_ERROR_BUFFER, REG_ERROR_BUFFER);
	return STATUS_OK;
}

enum status cx_query_dev_cap(struct hcasim *hca, struct command *cmd)
{
	const struct variant *variant = variant_of(hca);
	const struct hcasim_chip *chip = hca->chip;
	const u32 log_registers = has_quirk(hca, QUIRK_MANY_BLUEFLAME_REGISTERS) ? 8 :
				  PAGE_SHIFT - LOG_BLUEFLAME_SIZE;
	const u32 limits[][2] = {
		{ FIELD(0x10, 31, 24), LOG_MAX_WQES },		/* in an SRQ */
		{ FIELD(0x10, 23, 16), LOG_MAX_WQES },
		{ FIELD(0x10, 11, 8), LOG_RESERVED_QPS },
		{ FIELD(0x10, 4, 0), LOG_MAX_OBJECTS },
		{ FIELD(0x14, 31, 28), LOG_RESERVED_SRQS },
		{ FIELD(0x14, 20, 16), LOG_MAX_OBJECTS },
		{ FIELD(0x18, 23, 16), LOG_MAX_CQES },
		{ FIELD(0x18, 11, 8), LOG_RESERVED_CQS },
		{ FIELD(0x18, 4, 0), LOG_MAX_OBJECTS },
		{ FIELD(0x1c, 31, 24), LOG_MAX_EQES },
		{ FIELD(0x1c, 21, 16), LOG_MAX_OBJECTS },	/* MPT entries */
		{ FIELD(0x1c, 11, 8), LOG_RESERVED_EQS },
		{ FIELD(0x1c, 3, 0), LOG_MAX_EQS },
		{ FIELD(0x20, 31, 28), variant->log_reserved_mtts },
		{ FIELD(0x20, 23, 16), 64 },			/* log bytes in a region */
		{ FIELD(0x20, 11, 8), variant->log_reserved_mpts },
		{ FIELD(0x20, 5, 0), 30 },			/* log MTT entries */
		{ FIELD(0x28, 21, 16), LOG_MAX_RD_ATOMIC },	/* as requester */
		{ FIELD(0x28, 5, 0), LOG_MAX_RD_ATOMIC },	/* as responder */
		{ FIELD(0x2c, 5, 0), 24 },			/* log RDMARC entries */
		{ FIELD(0x34, 20, 16), 15 },			/* ACK delay */
		{ FIELD(0x34, 3, 0), chip->ports },
		{ FIELD(0x38, 28, 24), 30 },			/* log bytes in a message */
		{ FIELD(0x3c, 31, 16), 0xffff },		/* static rates */
		{ FLAG(0x40, 27), variant->has_management_events },
		{ FLAG(0x40, 29), variant->has_large_entries },	/* EQEs */
		{ FLAG(0x40, 30), variant->has_large_entries },	/* CQEs */
		/* RC, UC, UD, violation counters, atomics, the AV's port check, multicast */
		{ WORD(0x44), 0x00340307 },
		{ FLAG(0x44, 12), 1 },				/* ports may differ in protocol */
		{ LIM_HAS_SRQ, !hca->faults.no_srq },
		{ FIELD(0x48, 31, 28), RESERVED_UARS },
		{ FIELD(0x48, 21, 16), LOG_UARS + PAGE_SHIFT - 20 },	/* log MiB */
		{ FIELD(0x48, 7, 0), PAGE_SHIFT },
		{ FLAG(0x4c, 31), 1 },				/* BlueFlame */
		{ FIELD(0x4c, 20, 16), LOG_BLUEFLAME_SIZE },
		{ FIELD(0x4c, 13, 8), log_registers },
		{ FIELD(0x50, 23, 16), MAX_SEND_SEGMENTS },
		{ FIELD(0x50, 15, 0), MAX_SEND_WQE },
		{ FIELD(0x54, 23, 16), MAX_RECEIVE_WQE / 16 },
		{ FIELD(0x54, 15, 0), MAX_RECEIVE_WQE },
		{ FIELD(0x60, 23, 16), 8 },			/* log QPs in a group */
		{ FIELD(0x60, 7, 0), 13 },			/* log multicast groups */
		{ FIELD(0x64, 31, 28), chip->reserved_pds },
		{ FIELD(0x64, 21, 16), 23 },			/* log PDs */
		{ FIELD(0x80, 31, 16), RDB_SIZE },
		{ FIELD(0x80, 15, 0), QPC_SIZE },
		{ FIELD(0x84, 31, 16), AUXC_SIZE },
		{ FIELD(0x84, 15, 0), ALTC_SIZE },
		{ FIELD(0x88, 31, 16), EQC_SIZE },
		{ FIELD(0x88, 15, 0), CQC_SIZE },
		{ FIELD(0x8c, 31, 16), SRQC_SIZE },
		{ FIELD(0x8c, 15, 0), CMPT_SIZE },
		{ FIELD(0x90, 31, 16), MTT_SIZE },
		{ FIELD(0x90, 15, 0), MPT_SIZE },
		/* Local and remote invalidation, the reserved L_Key, fast registration */
		{ WORD(0x94), 0xcc0 },
		{ WORD(0x98), chip->reserved_lkey },
	};

	put_all(cmd->out, limits, ARRAY_SIZE(limits));
	put64(cmd->out, LIM_MAX_ICM_SIZE, MAX_ICM_SIZE);
	return STATUS_OK;
}
