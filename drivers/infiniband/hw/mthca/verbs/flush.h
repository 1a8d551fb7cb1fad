/* SPDX-License-Identifier: GPL-2.0 */
/* Flushing work queues in software */
#ifndef MTHCA_VERBS_FLUSH_H
#define MTHCA_VERBS_FLUSH_H

#include <rdma/ib_verbs.h>

struct mthca_cq;
struct mthca_qp;
struct work_struct;

void mthca_link_to_cqs(struct mthca_qp *qp);
void mthca_unlink_from_cqs(struct mthca_qp *qp);
int mthca_poll_flushed(struct mthca_cq *cq, int max, struct ib_wc *wc);
void mthca_flush_work(struct work_struct *work);

#endif
