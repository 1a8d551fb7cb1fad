// SPDX-License-Identifier: GPL-2.0
/* The commands that InfiniHost has, and Sinai's command doorbell. */
#include <string.h>

#include "chips/common/mgm.h"
#include "chips/common/ports.h"
#include "chips/common/qp_commands.h"
#include "chips/common/query.h"
#include "chips/common/tables.h"

#include "commands.h"
#include "cq.h"
#include "ddr.h"
#include "dev_lim.h"
#include "eq.h"
#include "firmware.h"
#include "mpt.h"
#include "port_commands.h"
#include "query.h"
#include "srq.h"

#define MEM_FREE	.only = ONLY_MEM_FREE
#define TAVOR		.only = ONLY_TAVOR

const struct handler handlers[] = {
	COMMAND(QUERY_FW, cmd_query_fw, BOOTED | RUNNING, .out = 0x100),
	COMMAND(ENABLE_LAM, cmd_enable_lam, BOOTED, .out = 0x100, .optional_out = true, MEM_FREE),
	COMMAND(DISABLE_LAM, cmd_disable_lam, BOOTED, MEM_FREE),
	COMMAND(MAP_FA, cmd_map_fa, BOOTED, .in_per_entry = 16, MEM_FREE),
	COMMAND(UNMAP_FA, cmd_unmap_fa, BOOTED | FIRMWARE_UP, MEM_FREE),
	COMMAND(RUN_FW, cmd_run_fw, BOOTED, MEM_FREE),
	COMMAND(SYS_EN, cmd_sys_en, BOOTED, .opcode_modifiers = 3, TAVOR),
	COMMAND(SYS_DIS, cmd_sys_dis, FIRMWARE_UP, TAVOR),
	COMMAND(QUERY_DDR, cmd_query_ddr, RUNNING, .out = 0x100, TAVOR),
	COMMAND(QUERY_DEV_LIM, cmd_query_dev_lim, RUNNING, .out = 0x100),
	COMMAND(QUERY_ADAPTER, cmd_query_adapter, RUNNING, .out = 0x100),
	COMMAND(SET_ICM_SIZE, cmd_set_icm_size, FIRMWARE_UP, MEM_FREE),
	COMMAND(MAP_ICM_AUX, cmd_map_icm_aux, FIRMWARE_UP, .in_per_entry = 16, MEM_FREE),
	COMMAND(UNMAP_ICM_AUX, cmd_unmap_icm_aux, FIRMWARE_UP, MEM_FREE),
	COMMAND(MAP_ICM, cmd_map_icm, RUNNING, .in_per_entry = 16, MEM_FREE),
	COMMAND(UNMAP_ICM, cmd_unmap_icm, RUNNING, MEM_FREE),
	COMMAND(INIT_HCA, cmd_init_hca, FIRMWARE_UP, .in = 0x200),
	COMMAND(CLOSE_HCA, cmd_close_hca, INITIALIZED, .opcode_modifiers = 1),
	COMMAND(NOP, cmd_nop, RUNNING),

	COMMAND(INIT_IB, cmd_init_ib, INITIALIZED, .in = 0x38),
	COMMAND(CLOSE_IB, cmd_close_port, INITIALIZED),
	COMMAND(SET_IB, cmd_set_ib, INITIALIZED, .in = 0x40),
	COMMAND(MAD_IFC, cmd_mad_ifc, INITIALIZED, .opcode_modifiers = 7, .in = 0x100,
		.out = 0x100),

	COMMAND(SW2HW_MPT, cmd_sw2hw_mpt, INITIALIZED, .in = 0x40),
	COMMAND(QUERY_MPT, cmd_query_mpt, INITIALIZED, .out = 0x40),
	COMMAND(HW2SW_MPT, cmd_hw2sw_mpt, INITIALIZED, .out = 0x40, .optional_out = true),
	COMMAND(WRITE_MTT, cmd_write_mtt, INITIALIZED, .in = 0x10, .in_per_entry = 8),
	COMMAND(SYNC_TPT, cmd_nop, INITIALIZED),

	COMMAND(SW2HW_EQ, cmd_sw2hw_eq, INITIALIZED, .in = 0x40),
	COMMAND(QUERY_EQ, cmd_query_eq, INITIALIZED, .out = 0x40),
	COMMAND(HW2SW_EQ, cmd_hw2sw_eq, INITIALIZED, .out = 0x40, .optional_out = true),
	COMMAND(MAP_EQ, cmd_map_eq, INITIALIZED),

	COMMAND(SW2HW_CQ, cmd_sw2hw_cq, INITIALIZED, .in = 0x40),
	COMMAND(QUERY_CQ, cmd_query_cq, INITIALIZED, .out = 0x40),
	COMMAND(HW2SW_CQ, cmd_hw2sw_cq, INITIALIZED, .out = 0x40),
	COMMAND(RESIZE_CQ, cmd_resize_cq, INITIALIZED, .opcode_modifiers = 1, .in = 0x40),

	COMMAND(SW2HW_SRQ, cmd_sw2hw_srq, INITIALIZED, .in = 0x30, .needs_srq = true),
	COMMAND(QUERY_SRQ, cmd_query_srq, INITIALIZED, .out = 0x30),
	COMMAND(HW2SW_SRQ, cmd_hw2sw_srq, INITIALIZED, .out = 0x30),
	COMMAND(ARM_SRQ, cmd_arm_srq, INITIALIZED),

	QP_TRANSITION_COMMANDS,
	COMMAND(2RST_QP, cmd_2rst_qp, INITIALIZED, .opcode_modifiers = 2, .out = 0x200,
		.optional_out = true),
	COMMAND(CONF_SPECIAL_QP, cmd_conf_special_qp, INITIALIZED, .opcode_modifiers = 1),

	COMMAND(READ_MGM, cmd_read_mgm, INITIALIZED, .out = MAX_MGM_SIZE),
	COMMAND(WRITE_MGM, cmd_write_mgm, INITIALIZED, .in = MAX_MGM_SIZE),
	COMMAND(MGID_HASH, cmd_mgid_hash, INITIALIZED, .in = GID_SIZE),
};

/* Linux disables LAM on real cards with the opcode of SYS_DIS. */
enum opcode resolve_opcode(const struct hcasim *hca, enum opcode opcode)
{
	return opcode == CMD_SYS_DIS && chip_state(hca)->lam_enabled ? CMD_DISABLE_LAM : opcode;
}

void command_write_doorbell(struct hcasim *hca, u32 offset, u32 value)
{
	struct command_interface *commands = &chip_state(hca)->commands;

	if (offset != commands->doorbell_words * 4) {
		violation(hca, "command doorbell word %u is out of order", offset / 4);
		commands->doorbell_words = 0;
		return;
	}
	put32(commands->doorbell, offset, value);
	if (++commands->doorbell_words < COMMAND_DOORBELL_WORDS)
		return;

	commands->doorbell_words = 0;
	if (value || !get(commands->doorbell, HCR_GO) || !get(commands->doorbell, HCR_EVENT)) {
		violation(hca, "a command doorbell needs go, e and a last word of zero");
	} else if (commands->hung) {
		return;
	} else if (commands->posted - commands->finished == MAX_COMMANDS) {
		violation(hca, "more than %d commands are outstanding", MAX_COMMANDS);
	} else {
		memcpy(commands->queue[commands->posted++ % MAX_COMMANDS], commands->doorbell,
		       HCR_SIZE);
		hca_wake(hca);
	}
}
