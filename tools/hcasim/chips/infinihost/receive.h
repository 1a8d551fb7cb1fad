/* SPDX-License-Identifier: GPL-2.0 */
/* The receive doorbell and receive WQEs. */
#ifndef HCASIM_INFINIHOST_RECEIVE_H
#define HCASIM_INFINIHOST_RECEIVE_H

#include "transport/qp.h"

void rq_doorbell(struct hcasim *hca, u32 uar, const u8 *doorbell);

/* For struct transport_ops */
bool rq_fetch(struct qp *base, struct receive_wqe *wqe);
void rq_flush_posted(struct qp *base);

#endif
