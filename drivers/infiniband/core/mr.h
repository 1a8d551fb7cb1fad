/* SPDX-License-Identifier: GPL-2.0 */
/* Memory regions */
#ifndef IB_CORE_MR_H
#define IB_CORE_MR_H

#include <rdma/ib_verbs.h>

struct ib_mr *ib_add_mr(struct ib_pd *pd, struct ib_mr *mr, const char *owner);

#endif
