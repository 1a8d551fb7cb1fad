/* SPDX-License-Identifier: GPL-2.0 */
/* An open umad node */
#ifndef IB_UMAD_FILE_H
#define IB_UMAD_FILE_H

#include "../shared/chardev.h"

extern const struct file_operations ib_umad_fops;

void ib_umad_disassociate_files(struct ib_chardev *chardev);

#endif
