/* SPDX-License-Identifier: GPL-2.0 */
/* Commands for queue pairs */
#ifndef IB_UVERBS_QP_H
#define IB_UVERBS_QP_H

#include "uverbs.h"

int ib_uverbs_create_qp(struct uverbs_call *call);
int ib_uverbs_create_qp_ex(struct uverbs_call *call);
int ib_uverbs_modify_qp(struct uverbs_call *call);
int ib_uverbs_query_qp(struct uverbs_call *call);
int ib_uverbs_destroy_qp(struct uverbs_call *call);
int ib_uverbs_attach_mcast(struct uverbs_call *call);
int ib_uverbs_detach_mcast(struct uverbs_call *call);

#endif
