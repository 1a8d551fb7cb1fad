/* SPDX-License-Identifier: GPL-2.0 */
/* An open umad node */
#ifndef IB_UMAD_FILE_H
#define IB_UMAD_FILE_H

#include "../shared/chardev.h"

extern const struct file_operations umad_fops;

void umad_evict_files(struct ib_chardev *chardev);

#endif
