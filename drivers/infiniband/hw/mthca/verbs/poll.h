/* SPDX-License-Identifier: GPL-2.0 */
/* Turning CQEs into work completions */
#ifndef MTHCA_VERBS_POLL_H
#define MTHCA_VERBS_POLL_H

#include <rdma/ib_verbs.h>

struct mthca_cq;
struct mthca_qp;

int mthca_poll_cq(struct ib_cq *ibcq, int max, struct ib_wc *wc);
void mthca_purge_cq(struct mthca_cq *cq, struct mthca_qp *qp);

#endif
