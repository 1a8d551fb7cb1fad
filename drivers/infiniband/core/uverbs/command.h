/* SPDX-License-Identifier: GPL-2.0 */
/* Running a command, and write() on a uverbs node */
#ifndef IB_UVERBS_COMMAND_H
#define IB_UVERBS_COMMAND_H

#include "uverbs.h"

struct uverbs_span {
	void __user *start;
	size_t len;
};

/* Where a command's parts are in the process's memory */
struct uverbs_frame {
	const struct uverbs_command *command;
	struct uverbs_span in, driver_in;
	struct uverbs_span out, driver_out;
};

const struct uverbs_command *ib_uverbs_find_command(u32 code);
int ib_uverbs_run_frame(struct uverbs_file *file, struct uverbs_frame *frame);
ssize_t ib_uverbs_write(struct file *filp, const char __user *from, size_t count, loff_t *pos);

#endif
