/* SPDX-License-Identifier: GPL-2.0 */
/* The commands that InfiniHost has. */
#ifndef HCASIM_INFINIHOST_COMMANDS_H
#define HCASIM_INFINIHOST_COMMANDS_H

#include "chips/common/hcr.h"

#define HANDLERS 56

extern const struct handler handlers[HANDLERS];

enum opcode resolve_opcode(const struct hcasim *hca, enum opcode opcode);
void command_write_doorbell(struct hcasim *hca, u32 offset, u32 value);

#endif
