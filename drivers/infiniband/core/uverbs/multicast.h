/* SPDX-License-Identifier: GPL-2.0 */
/* The multicast groups that a QP is attached to */
#ifndef IB_UVERBS_MULTICAST_H
#define IB_UVERBS_MULTICAST_H

#include <rdma/ib_verbs.h>

int ib_uverbs_mcast_attach(struct ib_qp *qp, struct list_head *groups, const u8 *gid, u16 lid);
int ib_uverbs_mcast_detach(struct ib_qp *qp, struct list_head *groups, const u8 *gid, u16 lid);
void ib_uverbs_mcast_detach_all(struct ib_qp *qp, struct list_head *groups);

#endif
