// SPDX-License-Identifier: GPL-2.0
/* The HCR, the command doorbell, and dispatch. */
#include <inttypes.h>
#include <string.h>

#include "adapter/fault.h"
#include "core/dma.h"
#include "core/hca.h"

#include "command.h"
#include "cq.h"
#include "ddr.h"
#include "eq.h"
#include "firmware.h"
#include "hcr.h"
#include "icm.h"
#include "mgm.h"
#include "mpt.h"
#include "port_commands.h"
#include "qp_commands.h"
#include "query.h"
#include "srq.h"
#include "state.h"
#include "variant.h"

enum {
	HCR_IN_PARAM		= 0x00,
	HCR_MODIFIER		= WORD(0x08),
	HCR_OUT_PARAM		= 0x0c,
	HCR_TOKEN		= FIELD(0x14, 31, 16),
	HCR_CONTROL		= 0x18,
	HCR_STATUS		= FIELD(0x18, 31, 24),
	HCR_GO			= FLAG(0x18, 23),
	HCR_EVENT		= FLAG(0x18, 22),
	HCR_OPCODE_MODIFIER	= FIELD(0x18, 15, 12),
	HCR_OPCODE		= FIELD(0x18, 11, 0),
};

#define MAILBOX_ALIGNMENT 512

#define BOOTED	(1 << STAGE_BOOTED)
#define FIRMWARE_UP	(1 << STAGE_FIRMWARE)
#define INITIALIZED	(1 << STAGE_INITIALIZED)
#define RUNNING	(FIRMWARE_UP | INITIALIZED)

struct handler {
	const char *name;
	enum status (*run)(struct hcasim *hca, struct command *cmd);
	enum opcode opcode;
	enum { BOTH_MODES, ONLY_MEM_FREE, ONLY_TAVOR } only;
	u8 stages;
	u8 opcode_modifiers;	/* the bits that may be set */
	u16 in, in_per_entry;	/* bytes of input mailbox; the modifier counts entries */
	u16 out;
	bool optional_out;	/* bit 0 of the opcode modifier suppresses the output */
	bool needs_srq;
};

#define COMMAND(name, run, ...) { #name, run, CMD_##name, .stages = __VA_ARGS__ }
#define MEM_FREE	.only = ONLY_MEM_FREE
#define TAVOR		.only = ONLY_TAVOR

static const struct handler handlers[] = {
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
	COMMAND(CLOSE_IB, cmd_close_ib, INITIALIZED),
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

	COMMAND(RST2INIT_QP, cmd_rst2init_qp, INITIALIZED, .in = 0x200),
	COMMAND(INIT2INIT_QP, cmd_modify_qp, INITIALIZED, .in = 0x200),
	COMMAND(INIT2RTR_QP, cmd_modify_qp, INITIALIZED, .in = 0x200),
	COMMAND(RTR2RTS_QP, cmd_modify_qp, INITIALIZED, .in = 0x200),
	COMMAND(RTS2RTS_QP, cmd_modify_qp, INITIALIZED, .in = 0x200),
	COMMAND(SQERR2RTS_QP, cmd_modify_qp, INITIALIZED, .in = 0x200),
	COMMAND(RTS2SQD_QP, cmd_modify_qp, INITIALIZED),
	COMMAND(SQD2SQD_QP, cmd_modify_qp, INITIALIZED, .in = 0x200),
	COMMAND(SQD2RTS_QP, cmd_modify_qp, INITIALIZED, .in = 0x200),
	COMMAND(2ERR_QP, cmd_2err_qp, INITIALIZED),
	COMMAND(2RST_QP, cmd_2rst_qp, INITIALIZED, .opcode_modifiers = 2, .out = 0x200,
		.optional_out = true),
	COMMAND(QUERY_QP, cmd_query_qp, INITIALIZED, .out = 0x200),
	COMMAND(CONF_SPECIAL_QP, cmd_conf_special_qp, INITIALIZED, .opcode_modifiers = 1),

	COMMAND(READ_MGM, cmd_read_mgm, INITIALIZED, .out = MAX_MGM_SIZE),
	COMMAND(WRITE_MGM, cmd_write_mgm, INITIALIZED, .in = MAX_MGM_SIZE),
	COMMAND(MGID_HASH, cmd_mgid_hash, INITIALIZED, .in = GID_SIZE),
};

const char *command_name(size_t index)
{
	return index < ARRAY_SIZE(handlers) ? handlers[index].name : NULL;
}

static const struct handler *find_handler(const struct hcasim *hca, enum opcode opcode)
{
	/* That is the opcode with which Linux disables LAM on real cards. */
	if (opcode == CMD_SYS_DIS && chip_state(hca)->lam_enabled)
		opcode = CMD_DISABLE_LAM;
	for (size_t i = 0; i < ARRAY_SIZE(handlers); i++)
		if (handlers[i].opcode == opcode)
			return &handlers[i];
	return NULL;
}

static enum status command_check_allowed(struct hcasim *hca, const struct handler *handler,
					 const struct command *cmd)
{
	const char *const stages[] = {
		[STAGE_BOOTED] = is_tavor(hca) ? "before SYS_EN" : "before RUN_FW",
		[STAGE_FIRMWARE] = is_tavor(hca) ? "between SYS_EN and INIT_HCA" :
						   "between RUN_FW and INIT_HCA",
		[STAGE_INITIALIZED] = "between INIT_HCA and CLOSE_HCA",
	};

	if (!handler)
		return command_reject(hca, cmd, STATUS_BAD_OP, "opcode %#x is not modelled",
				      cmd->opcode);
	if (handler->only == (is_tavor(hca) ? ONLY_MEM_FREE : ONLY_TAVOR))
		return command_reject(hca, cmd, STATUS_BAD_OP, "it belongs to the other mode");
	if (cmd->opcode_modifier & ~(handler->opcode_modifiers | handler->optional_out))
		return command_reject(hca, cmd, STATUS_BAD_OP, "opcode modifier %u",
				      cmd->opcode_modifier);
	if (handler->needs_srq && hca->faults.no_srq)
		return command_reject(hca, cmd, STATUS_BAD_OP, "the adapter has no SRQs");
	if (!(handler->stages & BIT(chip_state(hca)->stage)))
		return command_reject(hca, cmd, STATUS_BAD_SYS_STATE, "not allowed %s",
				      stages[chip_state(hca)->stage]);
	return STATUS_OK;
}

static bool is_mailbox(u64 address)
{
	return address && !(address % MAILBOX_ALIGNMENT);
}

/* A line for the command, and one for each word of its mailbox that is not zero */
static void log_mailbox(struct hcasim *hca, const struct command *cmd, size_t length)
{
	log_as(hca, "mailbox", "%s %#x %#x %#" PRIx64, cmd->name, cmd->opcode_modifier,
	       cmd->modifier, length ? 0 : cmd->in_param);
	for (size_t at = 0; at < length; at += sizeof(u32))
		if (get32(cmd->in, at))
			log_as(hca, "mailbox", "+%#04zx %#010x", at, get32(cmd->in, at));
}

static enum status run_handler(struct hcasim *hca, const struct handler *handler,
			       struct command *cmd)
{
	u64 in = handler->in + (u64)handler->in_per_entry * cmd->modifier;
	size_t out = handler->optional_out && (cmd->opcode_modifier & 1) ? 0 : handler->out;
	enum status status;

	if (in > MAILBOX_SIZE || (handler->in_per_entry && !cmd->modifier))
		return command_reject(hca, cmd, STATUS_BAD_PARAM, "bad number of mailbox entries");
	if ((in && !is_mailbox(cmd->in_param)) || (out && !is_mailbox(cmd->out_param)))
		return command_reject(hca, cmd, STATUS_BAD_PARAM,
				      "a mailbox is missing or misaligned");
	if (in && !ddr_or_dma_read(hca, cmd->in_param, cmd->in, in))
		return STATUS_INTERNAL_ERR;
	if (hca->faults.log_mailboxes)
		log_mailbox(hca, cmd, in);

	status = handler->run(hca, cmd);
	if (!status && out && !dma_write(hca, cmd->out_param, cmd->out, out))
		return STATUS_INTERNAL_ERR;
	return status;
}

static enum status command_dispatch(struct hcasim *hca, struct command *cmd)
{
	const struct handler *handler = find_handler(hca, cmd->opcode);
	enum command_fault fault;
	enum status status;

	cmd->name = handler ? handler->name : "a command";
	fault = fault_check_command(hca, cmd->name);
	chip_state(hca)->commands.hung = fault == COMMAND_HANGS;
	if (fault != COMMAND_RUNS || hca->catastrophic_error)
		return STATUS_INTERNAL_ERR;

	status = command_check_allowed(hca, handler, cmd);
	return status || !handler ? status : run_handler(hca, handler, cmd);
}

static void command_execute(struct hcasim *hca, u8 *words)
{
	struct command cmd = {
		.opcode = get(words, HCR_OPCODE),
		.opcode_modifier = get(words, HCR_OPCODE_MODIFIER),
		.modifier = get(words, HCR_MODIFIER),
		.in_param = get64(words, HCR_IN_PARAM),
		.out_param = get64(words, HCR_OUT_PARAM),
	};
	enum status status = command_dispatch(hca, &cmd);

	if (chip_state(hca)->commands.hung)
		return;
	if (get(words, HCR_EVENT)) {
		event_command(hca, get(words, HCR_TOKEN), status, cmd.out_param);
	} else {
		put64(words, HCR_OUT_PARAM, cmd.out_param);
		put(words, HCR_STATUS, status);
	}
	put(words, HCR_GO, 0);
}

void command_run(struct hcasim *hca)
{
	struct command_interface *commands = &chip_state(hca)->commands;

	while (!commands->hung && commands->finished != commands->posted)
		command_execute(hca, commands->queue[commands->finished++ % MAX_COMMANDS]);
	if (!commands->hung && get(commands->hcr, HCR_GO))
		command_execute(hca, commands->hcr);
}

void command_write_hcr(struct hcasim *hca, u32 offset, u32 value)
{
	u8 *hcr = chip_state(hca)->commands.hcr;

	if (get(hcr, HCR_GO)) {
		violation(hca, "write to HCR word %#x while go is set", offset);
		return;
	}
	put32(hcr, offset, value);
	if (get(hcr, HCR_GO))
		hca_wake(hca);
	else if (offset == HCR_CONTROL)
		violation(hca, "write to the HCR's last word without go");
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
