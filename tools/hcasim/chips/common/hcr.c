// SPDX-License-Identifier: GPL-2.0
/* The HCR, and dispatch. */
#include <inttypes.h>

#include "adapter/fault.h"
#include "core/dma.h"
#include "core/hca.h"

#include "ddr.h"
#include "eq.h"
#include "hcr.h"
#include "ops.h"

enum {
	HCR_IN_PARAM		= 0x00,
	HCR_MODIFIER		= WORD(0x08),
	HCR_OUT_PARAM		= 0x0c,
	HCR_TOKEN		= FIELD(0x14, 31, 16),
	HCR_CONTROL		= 0x18,
	HCR_STATUS		= FIELD(0x18, 31, 24),
	HCR_TOGGLE		= FLAG(0x18, 21),
	HCR_OPCODE_MODIFIER	= FIELD(0x18, 15, 12),
	HCR_OPCODE		= FIELD(0x18, 11, 0),
};

#define MAILBOX_ALIGNMENT 512

const char *command_name(const struct hcasim *hca, size_t index)
{
	const struct firmware_ops *ops = firmware_ops(hca);

	return index < ops->handler_count ? ops->handlers[index].name : NULL;
}

static const struct handler *find_handler(const struct hcasim *hca, enum opcode opcode)
{
	const struct firmware_ops *ops = firmware_ops(hca);

	if (ops->resolve_opcode)
		opcode = ops->resolve_opcode(hca, opcode);
	for (size_t i = 0; i < ops->handler_count; i++)
		if (ops->handlers[i].opcode == opcode)
			return &ops->handlers[i];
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
	if (firmware_ops(hca)->hcr_toggles && offset == HCR_CONTROL &&
	    !((value ^ get32(hcr, offset)) & field_mask(HCR_TOGGLE)))
		violation(hca, "a command has the same toggle bit as the one before it");
	put32(hcr, offset, value);
	if (get(hcr, HCR_GO))
		hca_wake(hca);
	else if (offset == HCR_CONTROL)
		violation(hca, "write to the HCR's last word without go");
}
