/* SPDX-License-Identifier: GPL-2.0 */
/* Commands for completion queues */
#ifndef IB_UVERBS_CQ_H
#define IB_UVERBS_CQ_H

#include "uverbs.h"

int uverbs_create_cq(struct uverbs_call *call);
int uverbs_resize_cq(struct uverbs_call *call);
int uverbs_destroy_cq(struct uverbs_call *call);

#endif
