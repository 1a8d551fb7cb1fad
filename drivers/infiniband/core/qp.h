/* SPDX-License-Identifier: GPL-2.0 */
/* Queue pairs */
#ifndef IB_CORE_QP_H
#define IB_CORE_QP_H

#include <rdma/ib_verbs.h>

struct ib_qp *ib_create_qp_common(struct ib_pd *pd, struct ib_qp_init_attr *attr,
				  struct ib_udata *udata,
			     const char *owner);
bool ib_try_get_qp(struct ib_qp *qp);
void ib_put_qp(struct ib_qp *qp);

#endif
