/* SPDX-License-Identifier: GPL-2.0 */
/* QP state transitions */
#ifndef MTHCA_VERBS_QP_MODIFY_H
#define MTHCA_VERBS_QP_MODIFY_H

#include <rdma/ib_verbs.h>

struct mthca_qp;

void mthca_reset_qp(struct mthca_qp *qp, bool last);
int mthca_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask, struct ib_udata *udata);

#endif
