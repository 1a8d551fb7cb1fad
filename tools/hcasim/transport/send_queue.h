/* SPDX-License-Identifier: GPL-2.0 */
/* The send queue, from a WQE's posting to its completion. */
#ifndef HCASIM_TRANSPORT_SEND_QUEUE_H
#define HCASIM_TRANSPORT_SEND_QUEUE_H

#include "qp.h"

static inline struct send_slot *sq_slot(const struct qp *qp, u32 index)
{
	return &qp->sq.slots[index % qp->sq.size];
}

/* Returns the new WQE's slot, zeroed.  The queue must have room. */
static inline struct send_slot *sq_post(struct qp *qp)
{
	return sq_slot(qp, qp->sq.posted++);
}

void sq_grow(struct qp *qp, u32 size);
const struct send_wqe *sq_load(struct qp *qp, u32 index);
void sq_complete(struct qp *qp, enum wc_status status);
void sq_flush(struct qp *qp);

#endif
