/* SPDX-License-Identifier: GPL-2.0 */
/* A file's user context */
#ifndef IB_UVERBS_CONTEXT_H
#define IB_UVERBS_CONTEXT_H

#include "uverbs.h"

int ib_uverbs_get_context(struct uverbs_call *call);
int ib_uverbs_mmap(struct file *filp, struct vm_area_struct *vma);
void ib_uverbs_destroy_context(struct uverbs_file *file, bool disassociate);

#endif
