/* SPDX-License-Identifier: GPL-2.0 */
/* A firmware command as the HCR takes it, and the meaning of its status */
#ifndef MTHCA_FW_CMD_H
#define MTHCA_FW_CMD_H

#include <linux/types.h>

#include "../prm/opcodes.h"

/**
 * struct mthca_cmd - one firmware command
 * @op: its opcode
 * @op_modifier: its opcode modifier
 * @modifier: its input modifier
 * @value: the immediate input, unless there is @in; on return, the immediate output
 * @in: the start of the input mailbox; the rest of it is zero
 * @in_len: the size of @in
 * @has_output: firmware writes an output mailbox, even if @out is NULL
 * @out: where to copy the start of the output mailbox
 * @out_len: the size of @out
 * @purpose: what the log gives as the occasion, outside bring-up and teardown
 * @expected_status: a failure status that is normal for this command, and is not logged
 * @test_timeout: if not 0, seconds to wait; a time-out is then not logged and halts nothing
 */
struct mthca_cmd {
	enum mthca_opcode op;
	u8 op_modifier;
	u32 modifier;
	u64 value;
	const void *in;
	size_t in_len;
	bool has_output;
	void *out;
	size_t out_len;
	const char *purpose;
	u8 expected_status;
	unsigned int test_timeout;
};

const char *mthca_status_text(u8 status);
int mthca_status_errno(u8 status);
const char *mthca_opcode_name(enum mthca_opcode op);

#endif
