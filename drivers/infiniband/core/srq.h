/* SPDX-License-Identifier: GPL-2.0 */
/* Shared receive queues */
#ifndef IB_CORE_SRQ_H
#define IB_CORE_SRQ_H

#include <rdma/ib_verbs.h>

struct ib_srq *ib_create_srq_common(struct ib_pd *pd, struct ib_srq_init_attr *attr,
				    struct ib_udata *udata, const char *owner);

#endif
