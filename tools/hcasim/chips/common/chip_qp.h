/* SPDX-License-Identifier: GPL-2.0 */
/* A QP: the transport's, with the context and the rings that only the chip knows. */
#ifndef HCASIM_COMMON_CHIP_QP_H
#define HCASIM_COMMON_CHIP_QP_H

#include "cq.h"
#include "qp_context.h"
#include "srq.h"
#include "wqe.h"

/* Tavor mode has no rings.  It follows each WQE's next address instead. */
struct ring {
	u32 base, size, stride;
	struct db_record db_record;
};

struct chip_qp {
	struct object object;
	struct qp base;
	u8 context[QP_CONTEXT_SIZE];

	struct ring_memory memory;
	struct cq *send_cq, *receive_cq;

	struct ring sq;
	u8 send_wqe[WQE_BUFFER_SIZE];		/* the one that was fetched last */

	struct ring rq;
	struct srq *srq;
	u32 rq_taken;
	u32 rq_posted, rq_next_address, rq_next_units;	/* in Tavor mode */
};

static inline struct chip_qp *to_chip_qp(struct qp *base)
{
	return (struct chip_qp *)((u8 *)base - offsetof(struct chip_qp, base));
}

static inline u32 qp_get(const struct chip_qp *qp, u32 field)
{
	return get(qp->context, field);
}

static inline u32 ring_address(const struct ring *ring, u32 index)
{
	return ring->base + index % ring->size * ring->stride;
}

struct chip_qp *qp_find(struct hcasim *hca, u32 qpn);
struct chip_qp *qp_of_doorbell(struct hcasim *hca, u32 uar, u32 qpn);
u16 rq_check_count(struct chip_qp *qp, u16 posted);
void rq_poll_for_flush(struct qp *base);

/* For struct transport_ops */
struct qp *qp_find_destination(struct port *port, u32 dest_qp);
bool qp_reserve_cqe(struct qp *base, const struct completion *completion);
bool qp_write_cqe(struct qp *base, const struct completion *completion, bool reserved);
void qp_post_event(struct qp *base, enum qp_event event);

#endif
