/* SPDX-License-Identifier: GPL-2.0 */
/* ioctl() on a uverbs node */
#ifndef IB_UVERBS_IOCTL_H
#define IB_UVERBS_IOCTL_H

#include <linux/fs.h>

long ib_uverbs_ioctl(struct file *filp, unsigned int command, unsigned long argument);

#endif
