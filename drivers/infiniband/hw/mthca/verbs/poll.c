// SPDX-License-Identifier: GPL-2.0
/* Turning CQEs into work completions */

#include "../../iba/packet.h"
#include "../dev.h"
#include "../prm/cq.h"
#include "../prm/wqe.h"
#include "cq.h"
#include "flush.h"
#include "poll.h"
#include "qp.h"
#include "srq.h"
#include "wq.h"

/* Returns the CQE at @index if software owns it, else NULL. */
static struct mthca_cqe *mthca_sw_cqe_at(struct mthca_cq *cq, u32 index)
{
	struct mthca_cqe *cqe = mthca_cqe_at(cq, index);

	if (!mthca_cqe_is_sw_owned(cqe))
		return NULL;
	/* Read the owner bit before the rest of the entry. */
	dma_rmb();
	return cqe;
}

static void mthca_consume_cqe(struct mthca_cq *cq, struct mthca_cqe *cqe)
{
	WRITE_ONCE(cqe->owner, MTHCA_OWNER_HARDWARE);
	cq->cons_index++;
}

static void mthca_cq_update_ci(struct mthca_cq *cq, u32 since)
{
	if (cq->cons_index != since)
		to_mthca_dev(cq->ib.device)->gen->update_cq_ci(cq, cq->cons_index - since);
}

static bool mthca_cqe_is_error(const struct mthca_cqe *cqe)
{
	return cqe->opcode >= CQE_RECV_ERROR;
}

static bool mthca_cqe_is_send(const struct mthca_cqe *cqe)
{
	return mthca_cqe_is_error(cqe) ? cqe->opcode == CQE_SEND_ERROR : cqe->flags & CQE_IS_SEND;
}

static u64 mthca_wq_retire(struct mthca_wq *wq, u32 last)
{
	u64 wr_id = wq->wr_ids[last & (wq->size - 1)];

	/* Read the wr_id before the tail frees its slot. Pairs with mthca_wq_used(). */
	smp_store_release(&wq->tail, last + 1);
	return wr_id;
}

/* Frees the WQE and returns its wr_id. A send CQE also retires the unsignalled WQEs before it. */
static u64 mthca_retire_wqe(struct mthca_qp *qp, const struct mthca_cqe *cqe)
{
	u32 offset = be32_to_cpu(cqe->wqe);
	struct mthca_wq *sq = &qp->sq;

	if (mthca_cqe_is_send(cqe)) {
		u32 slot = (offset - sq->offset) >> sq->stride_shift;

		return mthca_wq_retire(sq, sq->tail + ((slot - sq->tail) & (sq->size - 1)));
	}
	if (qp->ib.srq)
		return mthca_retire_srq_wqe(to_mthca_srq(qp->ib.srq), offset);
	return mthca_wq_retire(&qp->rq, qp->rq.tail);
}

static void mthca_decode_error_cqe(const struct mthca_cqe *cqe, struct ib_wc *wc)
{
	static const u8 statuses[] = {
		[0x01] = IB_WC_LOC_LEN_ERR,	[0x02] = IB_WC_LOC_QP_OP_ERR,
		[0x04] = IB_WC_LOC_PROT_ERR,	[CQE_FLUSHED] = IB_WC_WR_FLUSH_ERR,
		[0x06] = IB_WC_MW_BIND_ERR,	[0x10] = IB_WC_BAD_RESP_ERR,
		[0x11] = IB_WC_LOC_ACCESS_ERR,	[0x12] = IB_WC_REM_INV_REQ_ERR,
		[0x13] = IB_WC_REM_ACCESS_ERR,	[0x14] = IB_WC_REM_OP_ERR,
		[0x15] = IB_WC_RETRY_EXC_ERR,	[0x16] = IB_WC_RNR_RETRY_EXC_ERR,
	};
	u32 extra = be32_to_cpu(cqe->extra);
	u8 syndrome = FIELD_GET(CQE_SYNDROME, extra);

	wc->status = IB_WC_GENERAL_ERR;
	if (syndrome < ARRAY_SIZE(statuses) && statuses[syndrome])
		wc->status = statuses[syndrome];
	wc->vendor_err = FIELD_GET(CQE_VENDOR_ERROR, extra);
}

static void mthca_decode_send_cqe(const struct mthca_cqe *cqe, struct ib_wc *wc)
{
	if (cqe->opcode == WQE_SEND || cqe->opcode == WQE_SEND_IMM)
		wc->opcode = IB_WC_SEND;
	else
		wc->opcode = cqe->opcode == WQE_RDMA_READ ? IB_WC_RDMA_READ : IB_WC_RDMA_WRITE;
}

static void mthca_decode_ud_source(const struct mthca_cqe *cqe, struct ib_wc *wc)
{
	u32 address = be32_to_cpu(cqe->address);

	wc->src_qp = be32_to_cpu(cqe->source_qpn) & MTHCA_NUMBER;
	wc->slid = FIELD_GET(CQE_SLID, address);
	wc->sl = FIELD_GET(CQE_SL, address);
	wc->dlid_path_bits = FIELD_GET(CQE_PATH_BITS, address);
	wc->pkey_index = FIELD_GET(CQE_PKEY_INDEX, be32_to_cpu(cqe->extra));
	if (address & CQE_GRH)
		wc->wc_flags |= IB_WC_GRH;
}

static void mthca_decode_recv_cqe(struct mthca_qp *qp, const struct mthca_cqe *cqe,
				  struct ib_wc *wc)
{
	u8 operation = cqe->opcode & CQE_OPERATION;
	bool written = operation == BTH_WRITE_LAST_IMM || operation == BTH_WRITE_ONLY_IMM;

	wc->opcode = written ? IB_WC_RECV_RDMA_WITH_IMM : IB_WC_RECV;
	if (unlikely(!mthca_qp_is_connected(qp)))
		mthca_decode_ud_source(cqe, wc);

	/* A CQE of QP1 has an opcode with immediate data, but the word is the P_Key index. */
	if ((written || operation == BTH_SEND_LAST_IMM || operation == BTH_SEND_ONLY_IMM) &&
	    !mthca_qp_is_special(qp)) {
		wc->wc_flags |= IB_WC_WITH_IMM;
		wc->ex.imm_data = cqe->extra;
	}
}

static void mthca_init_wc(struct ib_wc *wc, struct mthca_qp *qp, const struct mthca_cqe *cqe,
			  u64 wr_id)
{
	wc->qp = &qp->ib;
	wc->wr_id = wr_id;
	wc->status = IB_WC_SUCCESS;
	wc->wc_flags = 0;
	wc->byte_len = be32_to_cpu(cqe->byte_count);
}

static void mthca_decode_cqe(struct mthca_qp *qp, const struct mthca_cqe *cqe, struct ib_wc *wc)
{
	mthca_init_wc(wc, qp, cqe, mthca_retire_wqe(qp, cqe));
	if (unlikely(mthca_cqe_is_error(cqe)))
		mthca_decode_error_cqe(cqe, wc);
	else if (cqe->flags & CQE_IS_SEND)
		mthca_decode_send_cqe(cqe, wc);
	else
		mthca_decode_recv_cqe(qp, cqe, wc);
}

/* Returns true if the CQE stays in the CQ, to report the next WQE as flushed. */
static bool mthca_poll_error_cqe(struct mthca_qp *qp, struct mthca_cqe *cqe, struct ib_wc *wc)
{
	const struct mthca_generation *gen = to_mthca_dev(qp->ib.device)->gen;
	struct mthca_cqe present = *cqe;
	bool stays = false;

	/* This reads the WQE, so it comes before decoding, which frees the WQE. */
	if (gen->extend_error_cqe && (mthca_cqe_is_send(cqe) || !qp->ib.srq))
		stays = gen->extend_error_cqe(&qp->ring, mthca_cqe_is_send(cqe) ? &qp->sq : &qp->rq,
					      cqe);
	mthca_decode_cqe(qp, &present, wc);
	return stays;
}

/* Most CQs serve one QP, so trying this one first saves a table lookup. */
static struct mthca_qp *mthca_cq_first_qp(struct mthca_cq *cq)
{
	struct mthca_wq *wq = list_first_entry_or_null(&cq->queues, struct mthca_wq, cq_node);

	return wq ? to_mthca_qp(wq->ibqp) : NULL;
}

/* A QP that a CQE names cannot be freed here: mthca_purge_cq() needs the CQ's lock first. */
static struct mthca_qp *mthca_find_qp(struct mthca_cq *cq, u32 qpn)
{
	struct mthca_dev *dev = to_mthca_dev(cq->ib.device);
	struct mthca_qp *qp = mthca_table_find(&dev->tables[MTHCA_QPC], qpn);

	if (!qp)
		mthca_warn_limited(&dev->hca, "dropped a completion of unknown QP 0x%x\n", qpn);
	return qp;
}

/* The commonest CQE: a SEND without immediate data has arrived in a connected QP's own queue. */
static bool mthca_cqe_is_simple(const struct mthca_qp *qp, const struct mthca_cqe *cqe)
{
	u8 operation = cqe->opcode & CQE_OPERATION;

	return (operation == BTH_SEND_ONLY || operation == BTH_SEND_LAST) &&
	       !(cqe->flags & CQE_IS_SEND) && mthca_qp_is_connected(qp) && !qp->ib.srq;
}

static noinline void mthca_poll_other_cqe(struct mthca_cq *cq, struct mthca_qp *qp,
					  struct mthca_cqe *cqe, struct ib_wc *wc)
{
	if (likely(!mthca_cqe_is_error(cqe)))
		mthca_decode_cqe(qp, cqe, wc);
	else if (mthca_poll_error_cqe(qp, cqe, wc))
		return;
	mthca_consume_cqe(cq, cqe);
}

/* Takes @cqe and those that follow it. Returns how many work completions they have made. */
static noinline int mthca_poll_cqes(struct mthca_cq *cq, struct mthca_cqe *cqe, int max,
				    struct ib_wc *wc)
{
	struct mthca_qp *qp = mthca_cq_first_qp(cq);
	u32 start = cq->cons_index;
	int count = 0;

	for (; cqe && count < max; cqe = mthca_sw_cqe_at(cq, cq->cons_index)) {
		u32 qpn = be32_to_cpu(cqe->qpn);

		if (unlikely(!qp || qp->qpn != qpn))
			qp = mthca_find_qp(cq, qpn);
		if (unlikely(!qp)) {
			mthca_consume_cqe(cq, cqe);
			continue;
		}
		if (likely(mthca_cqe_is_simple(qp, cqe))) {
			mthca_init_wc(wc, qp, cqe, mthca_wq_retire(&qp->rq, qp->rq.tail));
			wc->opcode = IB_WC_RECV;
			mthca_consume_cqe(cq, cqe);
		} else {
			mthca_poll_other_cqe(cq, qp, cqe, wc);
		}
		wc++;
		count++;
	}
	mthca_cq_update_ci(cq, start);
	return count;
}

int mthca_poll_cq(struct ib_cq *ibcq, int max, struct ib_wc *wc)
{
	struct mthca_cq *cq = to_mthca_cq(ibcq);
	struct mthca_cqe *cqe;
	unsigned long flags;
	int count = 0;
	bool stopped;

	spin_lock_irqsave(&cq->lock, flags);
	/*
	 * Read the state before the CQEs, so that software flushes follow the
	 * adapter's last CQE. Pairs with mthca_stop_dma().
	 */
	stopped = smp_load_acquire(&to_mthca_dev(ibcq->device)->hca.state) == MTHCA_STOPPED;
	cqe = mthca_sw_cqe_at(cq, cq->cons_index);
	if (cqe)
		count = mthca_poll_cqes(cq, cqe, max, wc);
	if (unlikely(stopped))
		count += mthca_poll_flushed(cq, max - count, wc + count);
	spin_unlock_irqrestore(&cq->lock, flags);
	return count;
}

/*
 * Removes the CQEs of a QP that is in RESET, and so gets no more. The other
 * CQEs move towards the producer index, in order, since the adapter may be
 * adding to them.
 */
void mthca_purge_cq(struct mthca_cq *cq, struct mthca_qp *qp)
{
	unsigned long flags;
	u32 start, end, keep;

	spin_lock_irqsave(&cq->lock, flags);
	start = cq->cons_index;
	for (end = start; end - start <= cq->mask && mthca_sw_cqe_at(cq, end);)
		end++;

	for (keep = end; end != start;) {
		struct mthca_cqe *cqe = mthca_cqe_at(cq, --end);

		if (be32_to_cpu(cqe->qpn) != qp->qpn)
			*mthca_cqe_at(cq, --keep) = *cqe;
		else if (qp->ib.srq && !mthca_cqe_is_send(cqe))
			mthca_retire_wqe(qp, cqe);
	}

	while (cq->cons_index != keep)
		mthca_consume_cqe(cq, mthca_cqe_at(cq, cq->cons_index));
	mthca_cq_update_ci(cq, start);
	spin_unlock_irqrestore(&cq->lock, flags);
}
