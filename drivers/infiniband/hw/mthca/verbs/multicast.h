/* SPDX-License-Identifier: GPL-2.0 */
/* Multicast groups */
#ifndef MTHCA_VERBS_MULTICAST_H
#define MTHCA_VERBS_MULTICAST_H

#include <rdma/ib_verbs.h>

int mthca_attach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid);
int mthca_detach_mcast(struct ib_qp *ibqp, union ib_gid *gid, u16 lid);

#endif
