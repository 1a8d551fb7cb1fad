/* SPDX-License-Identifier: GPL-2.0 */
/* Commands for shared receive queues */
#ifndef IB_UVERBS_SRQ_H
#define IB_UVERBS_SRQ_H

#include "uverbs.h"

int ib_uverbs_create_srq(struct uverbs_call *call);
int ib_uverbs_modify_srq(struct uverbs_call *call);
int ib_uverbs_query_srq(struct uverbs_call *call);
int ib_uverbs_destroy_srq(struct uverbs_call *call);

#endif
