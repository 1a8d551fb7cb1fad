/* SPDX-License-Identifier: GPL-2.0 */
/* The receive WQE that a QP is filling. */
#ifndef HCASIM_TRANSPORT_RECEIVE_QUEUE_H
#define HCASIM_TRANSPORT_RECEIVE_QUEUE_H

#include "qp.h"

bool rq_take(struct qp *qp);
void rq_complete(struct qp *qp, struct completion completion);
void rq_flush_wqe(struct qp *qp, u32 wqe_id, u16 following);
void rq_flush(struct qp *qp);

#endif
