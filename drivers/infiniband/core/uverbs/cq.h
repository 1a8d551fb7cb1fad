/* SPDX-License-Identifier: GPL-2.0 */
/* Commands for completion queues */
#ifndef IB_UVERBS_CQ_H
#define IB_UVERBS_CQ_H

#include "uverbs.h"

int ib_uverbs_create_cq(struct uverbs_call *call);
int ib_uverbs_resize_cq(struct uverbs_call *call);
int ib_uverbs_destroy_cq(struct uverbs_call *call);

#endif
