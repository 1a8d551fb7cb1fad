/* SPDX-License-Identifier: GPL-2.0 */
/* A QP's receive queue: its own, or a shared one (SRQ) */
#ifndef SRPT_RECV_QUEUE_H
#define SRPT_RECV_QUEUE_H

#include "credits.h"
#include "recv_buffer.h"

/* One more than the credits, so that a request beyond the limit arrives and is noticed */
#define SRPT_MAX_REQUESTS	(SRPT_REQ_LIM + 1)

/* Posting four buffers costs little more than posting one, so this many extra ones may wait. */
#define SRPT_RQ_SLACK		3
#define SRPT_RQ_SIZE		(SRPT_MAX_REQUESTS + SRPT_RQ_SLACK)

/*
 * Buffers are most of a channel's memory, and those that are posted cannot be taken back.
 * So it gets the rest only once it holds half this many requests. Until then, a longer
 * burst draws an RNR NAK, and the initiator's adapter sends it again.
 */
#define SRPT_FIRST_REQUESTS	33

struct srpt_srq {
	struct ib_srq *ib;
	struct srpt_recv_pool pool;
	u32 size;
	atomic_t nr_posted;
	unsigned int nr_channels;
};

struct srpt_recv_queue {
	struct ib_qp *qp;
	struct srpt_srq *srq;		/* or NULL */
	struct srpt_recv_pool pool;	/* stays empty if there is an SRQ */
	struct ib_recv_wr *returned;	/* free buffers that are yet to be posted */
	u32 nr_returned;
	u32 pass;			/* of the CQ, at the last receive completion */
	u32 burst;			/* receive completions in that pass */
	bool is_growing;		/* the pool is to have SRPT_RQ_SIZE buffers */
};

int srpt_rq_post(struct srpt_recv_queue *rq, struct ib_recv_wr *first);
int srpt_rq_add_buffer(struct srpt_recv_queue *rq, gfp_t gfp);
int srpt_rq_fill(struct srpt_recv_queue *rq);

static inline void srpt_rq_return(struct srpt_recv_queue *rq, struct srpt_recv *recv)
{
	recv->wr.next = rq->returned;
	rq->returned = &recv->wr;
	rq->nr_returned++;
}

/* Whether the returned buffers must be posted before the initiator gets their credits */
static inline bool srpt_rq_must_post(const struct srpt_recv_queue *rq)
{
	return rq->nr_returned > (rq->srq ? 0 : SRPT_RQ_SLACK);
}

/*
 * Returns true once, and the caller then has the pool filled. @in_use alone can miss a
 * burst, whose first requests may be answered while the rest wait in the CQ.
 */
static inline bool srpt_rq_starts_to_grow(struct srpt_recv_queue *rq, u32 in_use)
{
	if (rq->is_growing || max(in_use, rq->burst) <= SRPT_FIRST_REQUESTS / 2 || rq->srq)
		return false;
	WRITE_ONCE(rq->is_growing, true);
	return true;
}

/*
 * Counts a receive completion. An SRQ that has no room for every channel's buffers gets
 * new ones as it runs low, since a stuck disk's commands could otherwise hold them all.
 */
static inline void srpt_rq_consume(struct srpt_recv_queue *rq, u32 pass)
{
	struct srpt_srq *srq = rq->srq;

	rq->burst = pass == rq->pass ? rq->burst + 1 : 1;
	rq->pass = pass;
	if (srq && atomic_dec_return(&srq->nr_posted) < srq->size / 2 &&
	    READ_ONCE(srq->nr_channels) * SRPT_MAX_REQUESTS > srq->size)
		srpt_rq_add_buffer(rq, SRPT_GFP);
}

#endif
