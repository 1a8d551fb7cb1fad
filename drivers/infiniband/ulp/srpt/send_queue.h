/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The slots of a QP's send queue. The caller serializes all calls.
 *
 * Most work requests (WRs) are unsignaled, and a later completion frees their slots.
 * A WR is signaled either for its command, or by the queue itself in order to get
 * slots back. The queue has at most one of its own outstanding.
 */
#ifndef SRPT_SEND_QUEUE_H
#define SRPT_SEND_QUEUE_H

#include <linux/sizes.h>
#include <rdma/ib_verbs.h>

/* What one call of ib_post_send() carries at most */
#define SRPT_CHAIN_WRS		64
#define SRPT_CHAIN_SGES		192	/* in gather lists of more than one */

struct srpt_cmd;

/* A WR, with the SGE that it uses unless it needs a longer gather list */
struct srpt_wr {
	struct ib_rdma_wr rdma;
	struct ib_sge sge;
};

struct srpt_send_queue {
	struct ib_qp *qp;
	u32 lkey;
	u32 max_sge;
	u32 size;
	u32 head;			/* WRs posted, free-running */
	u32 tail;			/* WRs known to have completed, free-running */
	u32 checked_head;		/* both as of srpt_sq_record_progress() */
	u32 checked_tail;

	/* Its commands, in order */
	struct srpt_cmd *oldest;
	struct srpt_cmd *waiting;	/* the first with WRs that are not yet posted */
	struct srpt_cmd **last_link;
	unsigned int nr_deferred;	/* waiting responses that will share a doorbell */

	struct ib_cqe unsignaled_cqe;	/* completes only with an error */
	u32 nr_unsignaled;		/* responses since the last signaled WR */
	u32 unsignaled_bytes;		/* and the size of their buffers */

	/* The queue's own signaled WR */
	struct ib_cqe reclaim_cqe;
	u32 reclaim_end;		/* head after that WR */
	bool reclaim_posted;
	bool reclaim_wanted;

	/* The chain under construction; see wr_chain.h */
	u32 chain_end;			/* the head at which it is full */
	u32 nr_sges;
	struct srpt_wr wrs[SRPT_CHAIN_WRS];
	struct ib_sge sges[SRPT_CHAIN_SGES];
};

static inline u32 srpt_sq_free_slots(const struct srpt_send_queue *sq)
{
	return sq->size - (sq->head - sq->tail);
}

static inline void srpt_sq_signal(struct srpt_send_queue *sq, struct ib_send_wr *wr,
				  struct ib_cqe *cqe)
{
	wr->wr_cqe = cqe;
	wr->send_flags = IB_SEND_SIGNALED;
	sq->nr_unsignaled = 0;
	sq->unsignaled_bytes = 0;
}

/* Makes @wr, the last that sq->head counts, the queue's own signaled WR. */
static inline void srpt_sq_signal_reclaim(struct srpt_send_queue *sq, struct ib_send_wr *wr)
{
	srpt_sq_signal(sq, wr, &sq->reclaim_cqe);
	sq->reclaim_end = sq->head;
	sq->reclaim_posted = true;
}

static inline void srpt_sq_record_progress(struct srpt_send_queue *sq)
{
	sq->checked_head = sq->head;
	sq->checked_tail = sq->tail;
}

/* Whether WRs were outstanding at srpt_sq_record_progress(), and none has completed since */
static inline bool srpt_sq_is_stalled(const struct srpt_send_queue *sq)
{
	return sq->tail == sq->checked_tail && sq->checked_head != sq->checked_tail;
}

#endif
