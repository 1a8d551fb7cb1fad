/* SPDX-License-Identifier: GPL-2.0 */
/* Posting and dispatch of firmware commands. */
#ifndef HCASIM_COMMON_HCR_H
#define HCASIM_COMMON_HCR_H

#include "command.h"
#include "state.h"

enum {
	HCR_GO			= FLAG(0x18, 23),
	HCR_EVENT		= FLAG(0x18, 22),
};

#define BOOTED		(1 << STAGE_BOOTED)
#define FIRMWARE_UP	(1 << STAGE_FIRMWARE)
#define INITIALIZED	(1 << STAGE_INITIALIZED)
#define RUNNING		(FIRMWARE_UP | INITIALIZED)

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

void command_write_hcr(struct hcasim *hca, u32 offset, u32 value);
void command_run(struct hcasim *hca);
const char *command_name(const struct hcasim *hca, size_t index);

#endif
