/* SPDX-License-Identifier: GPL-2.0 */
/* Querying a QP's attributes */
#ifndef MTHCA_VERBS_QP_QUERY_H
#define MTHCA_VERBS_QP_QUERY_H

#include <rdma/ib_verbs.h>

struct mthca_qp;

int mthca_query_qp_locked(struct mthca_qp *qp, struct ib_qp_attr *attr);
int mthca_query_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
		   struct ib_qp_init_attr *init);

#endif
