/* SPDX-License-Identifier: GPL-2.0 */
/* Creating and destroying QPs */
#ifndef MTHCA_VERBS_QP_CREATE_H
#define MTHCA_VERBS_QP_CREATE_H

#include <rdma/ib_verbs.h>

int mthca_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *attr, struct ib_udata *udata);
int mthca_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata);

#endif
