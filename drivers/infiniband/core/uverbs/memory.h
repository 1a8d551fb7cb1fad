/* SPDX-License-Identifier: GPL-2.0 */
/* Commands for protection domains and memory regions */
#ifndef IB_UVERBS_MEMORY_H
#define IB_UVERBS_MEMORY_H

#include "uverbs.h"

int ib_uverbs_alloc_pd(struct uverbs_call *call);
int ib_uverbs_dealloc_pd(struct uverbs_call *call);
int ib_uverbs_reg_mr(struct uverbs_call *call);
int ib_uverbs_dereg_mr(struct uverbs_call *call);

#endif
