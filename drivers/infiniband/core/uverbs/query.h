/* SPDX-License-Identifier: GPL-2.0 */
/* Commands that query the adapter and its ports */
#ifndef IB_UVERBS_QUERY_H
#define IB_UVERBS_QUERY_H

#include "uverbs.h"

int ib_uverbs_query_device(struct uverbs_call *call);
int ib_uverbs_query_device_ex(struct uverbs_call *call);
int ib_uverbs_query_port(struct uverbs_call *call);

#endif
