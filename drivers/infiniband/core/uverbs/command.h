/* SPDX-License-Identifier: GPL-2.0 */
/* write() on a uverbs node */
#ifndef IB_UVERBS_COMMAND_H
#define IB_UVERBS_COMMAND_H

#include "uverbs.h"

ssize_t ib_uverbs_write(struct file *filp, const char __user *from, size_t count, loff_t *pos);

#endif
