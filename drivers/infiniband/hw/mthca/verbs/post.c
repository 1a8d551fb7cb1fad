// SPDX-License-Identifier: GPL-2.0
/* Turning work requests into WQEs */

#include "../../iba/packet.h"
#include "../dev.h"
#include "../halt.h"
#include "../mem/ring.h"
#include "../prm/av.h"
#include "../prm/doorbell.h"
#include "../prm/wqe.h"
#include "ah.h"
#include "post.h"
#include "qp.h"
#include "wq.h"

#define MLX_HEADER_ROOM	ALIGN(IBA_MAX_UD_HEADERS, MTHCA_UNIT)

static const u8 mthca_send_opcodes[] = {
	[IB_WR_RDMA_WRITE] = WQE_RDMA_WRITE,
	[IB_WR_RDMA_WRITE_WITH_IMM] = WQE_RDMA_WRITE_IMM,
	[IB_WR_SEND] = WQE_SEND,
	[IB_WR_SEND_WITH_IMM] = WQE_SEND_IMM,
	[IB_WR_RDMA_READ] = WQE_RDMA_READ,
};

/* Returns the bytes of a send WQE besides its data segments. */
u32 mthca_send_overhead(enum ib_qp_type type)
{
	u32 header = sizeof(struct mthca_ctrl_seg);

	if (type == IB_QPT_RC || type == IB_QPT_UC)
		return header + sizeof(struct mthca_raddr_seg);
	if (type == IB_QPT_UD)
		return header + sizeof(struct mthca_ud_seg);
	/* An MLX WQE has segments for the headers and the ICRC. The headers end its slot. */
	return header + 2 * MTHCA_UNIT + MLX_HEADER_ROOM;
}

static void mthca_write_data_seg(struct mthca_data_seg *to, const struct ib_sge *sge)
{
	to->length = cpu_to_be32(sge->length);
	to->lkey = cpu_to_be32(sge->lkey);
	to->addr = cpu_to_be64(sge->addr);
}

/* Returns the end of the segments. Empty SGEs are skipped: a byte count of 0 means 2 GiB. */
static void *mthca_write_data_segs(struct mthca_data_seg *to, const struct ib_sge *sge, int count)
{
	for (; count > 0; count--, sge++)
		if (likely(sge->length))
			mthca_write_data_seg(to++, sge);
	return to;
}

/* The adapter may look beyond the end of the list, so no entry of a slot is left zero. */
void mthca_init_scatter_list(struct mthca_ctrl_seg *wqe, u32 stride_shift)
{
	struct mthca_data_seg *end = (void *)wqe + BIT(stride_shift);

	for (struct mthca_data_seg *entry = (void *)(wqe + 1); entry < end; entry++)
		entry->lkey = cpu_to_be32(WQE_END_OF_LIST);
}

/* Returns the WQE's size in 16-byte units. */
u8 mthca_write_scatter_list(struct mthca_ctrl_seg *wqe, u32 stride_shift,
			    const struct ib_recv_wr *wr)
{
	struct mthca_data_seg *end = mthca_write_data_segs((void *)(wqe + 1), wr->sg_list,
							   wr->num_sge);

	if ((void *)end < (void *)wqe + BIT(stride_shift))
		*end = (struct mthca_data_seg){ .lkey = cpu_to_be32(WQE_END_OF_LIST) };
	return ((void *)end - (void *)wqe) >> MTHCA_UNIT_SHIFT;
}

static u32 mthca_wq_used(const struct mthca_wq *wq)
{
	/* Pairs with the release in mthca_wq_retire(). */
	return wq->head - smp_load_acquire(&wq->tail);
}

static int mthca_wq_check_room(const struct mthca_wq *wq, int num_sge)
{
	if (unlikely(num_sge > wq->max_sge))
		return -EINVAL;
	return likely(mthca_wq_used(wq) < wq->size) ? 0 : -ENOMEM;
}

static struct mthca_ctrl_seg *mthca_wqe_at(struct mthca_qp *qp, const struct mthca_wq *wq,
					   u32 counter)
{
	return mthca_ring_at(&qp->ring, mthca_wqe_offset(wq, counter));
}

static void mthca_ring_rq_doorbell(struct mthca_dev *dev, struct mthca_qp *qp)
{
	struct mthca_wq *rq = &qp->rq;

	dev->gen->ring_rq_doorbell(dev, qp->qpn, &rq->db, rq->head, &rq->batch);
	rq->batch.count = 0;
}

int mthca_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
		    const struct ib_recv_wr **bad_wr)
{
	struct mthca_dev *dev = to_mthca_dev(ibqp->device);
	struct mthca_qp *qp = to_mthca_qp(ibqp);
	struct mthca_wq *rq = &qp->rq;
	unsigned long flags;
	int err = 0;

	spin_lock_irqsave(&rq->lock, flags);
	for (; wr; wr = wr->next) {
		struct mthca_ctrl_seg *wqe;
		u32 offset;
		u8 units;

		err = mthca_wq_check_room(rq, wr->num_sge);
		if (unlikely(err)) {
			*bad_wr = wr;
			break;
		}
		offset = mthca_wqe_offset(rq, rq->head);
		wqe = mthca_ring_at(&qp->ring, offset);
		rq->wr_ids[rq->head & (rq->size - 1)] = wr->wr_id;
		units = mthca_write_scatter_list(wqe, rq->stride_shift, wr);
		if (unlikely(dev->gen->link_recv_wqe))
			dev->gen->link_recv_wqe(mthca_wqe_at(qp, rq, rq->head - 1), wqe, units);
		if (!rq->batch.count) {
			rq->batch.offset = offset;
			rq->batch.units = units;
		}
		rq->head++;
		if (unlikely(++rq->batch.count == DB_MAX_COUNT))
			mthca_ring_rq_doorbell(dev, qp);
	}
	if (likely(rq->batch.count))
		mthca_ring_rq_doorbell(dev, qp);
	spin_unlock_irqrestore(&rq->lock, flags);
	if (mthca_is_halted(&dev->hca))
		mthca_schedule_flush(&dev->hca);
	return err;
}

static void mthca_write_ctrl_seg(struct mthca_ctrl_seg *wqe, const struct ib_send_wr *wr)
{
	static const __be32 flags[] = {
		[0] = cpu_to_be32(WQE_ALWAYS),
		[IB_SEND_SIGNALED] = cpu_to_be32(WQE_ALWAYS | WQE_SIGNAL),
		[IB_SEND_SOLICITED] = cpu_to_be32(WQE_ALWAYS | WQE_SOLICIT),
		[IB_SEND_SIGNALED | IB_SEND_SOLICITED] =
			cpu_to_be32(WQE_ALWAYS | WQE_SIGNAL | WQE_SOLICIT),
	};

	wqe->flags = flags[wr->send_flags & (IB_SEND_SIGNALED | IB_SEND_SOLICITED)];
	wqe->immediate = wr->ex.imm_data;
}

static void mthca_write_raddr_seg(struct mthca_raddr_seg *to, const struct ib_send_wr *wr)
{
	*to = (struct mthca_raddr_seg){
		.addr = cpu_to_be64(rdma_wr(wr)->remote_addr),
		.rkey = cpu_to_be32(rdma_wr(wr)->rkey),
	};
}

/* This and the other mthca_write_*_wqe() functions return the end of the WQE. */
static void *mthca_write_connected_wqe(struct mthca_ctrl_seg *wqe, const struct ib_send_wr *wr)
{
	struct mthca_raddr_seg *remote = (void *)(wqe + 1);

	mthca_write_ctrl_seg(wqe, wr);
	if (wr->opcode != IB_WR_SEND && wr->opcode != IB_WR_SEND_WITH_IMM)
		mthca_write_raddr_seg(remote++, wr);
	return mthca_write_data_segs((void *)remote, wr->sg_list, wr->num_sge);
}

static void *mthca_write_ud_wqe(struct mthca_qp *qp, struct mthca_ctrl_seg *wqe,
				const struct ib_ud_wr *wr)
{
	struct mthca_ud_seg *ud = (void *)(wqe + 1);

	mthca_write_ctrl_seg(wqe, &wr->wr);
	*ud = (struct mthca_ud_seg){
		.qpn = cpu_to_be32(wr->remote_qpn),
		.qkey = cpu_to_be32(wr->remote_qkey),
	};
	to_mthca_dev(qp->ib.device)->gen->write_av(qp, ud, &to_mthca_ah(wr->ah)->av);
	return mthca_write_data_segs((void *)(ud + 1), wr->wr.sg_list, wr->wr.num_sge);
}

/* Writes the headers of a packet of QP0 or QP1. Returns their length, or an error. */
static int mthca_write_mlx_headers(struct mthca_qp *qp, struct iba_lrh *lrh,
				   const struct ib_ud_wr *wr)
{
	struct iba_sender from = { &qp->ib, qp->port, qp->psn++, qp->qkey };
	struct rdma_ah_attr to;

	mthca_query_ah(wr->ah, &to);
	return iba_write_ud_headers(lrh, &from, &to, wr);
}

/* No proven driver has the headers inline on a mem-free chip. */
static void *mthca_write_mlx_wqe(struct mthca_qp *qp, struct mthca_ctrl_seg *wqe,
				 const struct ib_ud_wr *wr)
{
	const struct mthca_path *av = &to_mthca_ah(wr->ah)->av;
	u32 rate = FIELD_GET(PATH_RATE, be32_to_cpu(av->route));
	u32 sl = FIELD_GET(PATH_SL, be32_to_cpu(av->flow));
	u32 offset = mthca_wqe_end(&qp->sq, qp->sq.head) - MLX_HEADER_ROOM;
	struct iba_lrh *lrh = mthca_ring_at(&qp->ring, offset);
	struct mthca_data_seg *headers = (void *)(wqe + 1), *icrc;
	int len;

	len = mthca_write_mlx_headers(qp, lrh, wr);
	if (len < 0)
		return ERR_PTR(len);
	*headers = (struct mthca_data_seg){
		.length = cpu_to_be32(len),
		.lkey = cpu_to_be32(qp->ring.lkey),
		.addr = cpu_to_be64(offset),
	};

	wqe->flags = cpu_to_be32((wr->wr.send_flags & IB_SEND_SIGNALED ? WQE_SIGNAL : 0) |
				 (lrh->vl ? WQE_MLX_VL15 : 0) |
				 (lrh->dlid == IB_LID_PERMISSIVE ? WQE_MLX_KEEP_SLID : 0) |
				 FIELD_PREP(WQE_MLX_RATE, rate) | FIELD_PREP(WQE_MLX_SL, sl));
	wqe->immediate = cpu_to_be32(FIELD_PREP(WQE_MLX_DLID, be16_to_cpu(lrh->dlid)));

	icrc = mthca_write_data_segs(headers + 1, wr->wr.sg_list, wr->wr.num_sge);
	*icrc = (struct mthca_data_seg){
		.length = cpu_to_be32(WQE_INLINE | IBA_ICRC_SIZE),
	};
	return icrc + 1;
}

static void *mthca_write_unconnected_wqe(struct mthca_qp *qp, struct mthca_ctrl_seg *wqe,
					 const struct ib_send_wr *wr)
{
	if (qp->ib.qp_type == IB_QPT_UD &&
	    (wr->opcode == IB_WR_SEND || wr->opcode == IB_WR_SEND_WITH_IMM))
		return mthca_write_ud_wqe(qp, wqe, ud_wr(wr));
	return wr->opcode == IB_WR_SEND ? mthca_write_mlx_wqe(qp, wqe, ud_wr(wr)) :
					  ERR_PTR(-EINVAL);
}

static int mthca_check_send_wr(const struct mthca_wq *sq, const struct ib_send_wr *wr)
{
	if (unlikely(wr->opcode >= ARRAY_SIZE(mthca_send_opcodes) ||
		     wr->send_flags & IB_SEND_INLINE))
		return -EINVAL;
	return mthca_wq_check_room(sq, wr->num_sge);
}

static void mthca_link_send_wqe(struct mthca_ctrl_seg *previous, u32 next, u32 next_size)
{
	WRITE_ONCE(previous->next, cpu_to_be32(next));
	/* Write the WQE and its address before the size that makes the link valid. */
	dma_wmb();
	WRITE_ONCE(previous->next_size, cpu_to_be32(next_size));
}

/* The doorbell is rung under the queue's lock, because a QP's doorbells must arrive in order. */
static void mthca_ring_sq_doorbell(struct mthca_qp *qp)
{
	to_mthca_dev(qp->ib.device)->gen->ring_sq_doorbell(qp, &qp->sq.batch);
	qp->sq.batch.count = 0;
}

/* The slow path. It adds any request to the batch, and reports every error. */
static noinline int mthca_write_send_wqe(struct mthca_qp *qp, const struct ib_send_wr *wr)
{
	const struct mthca_generation *gen = to_mthca_dev(qp->ib.device)->gen;
	struct mthca_wq *sq = &qp->sq;
	u32 offset = mthca_wqe_offset(sq, sq->head), link = WQE_NEXT_DBD;
	bool fence = wr->send_flags & IB_SEND_FENCE;
	int err = mthca_check_send_wr(sq, wr);
	struct mthca_ctrl_seg *wqe;
	u8 opcode, units;
	void *end;

	if (unlikely(err))
		return err;
	wqe = mthca_ring_at(&qp->ring, offset);
	sq->wr_ids[sq->head & (sq->size - 1)] = wr->wr_id;
	end = mthca_qp_is_connected(qp) ? mthca_write_connected_wqe(wqe, wr) :
					  mthca_write_unconnected_wqe(qp, wqe, wr);
	if (IS_ERR(end))
		return PTR_ERR(end);

	units = (end - (void *)wqe) >> MTHCA_UNIT_SHIFT;
	opcode = mthca_send_opcodes[wr->opcode];
	if (unlikely(sq->batch.count == DB_MAX_COUNT))
		mthca_ring_sq_doorbell(qp);
	if (!sq->batch.count)
		sq->batch = (struct mthca_batch){
			.offset = offset,
			.units = units,
			.opcode = opcode,
			.fence = fence,
		};
	if (unlikely(gen->prepare_send_wqe))
		link = gen->prepare_send_wqe(wqe, !sq->batch.count);
	mthca_link_send_wqe(mthca_wqe_at(qp, sq, sq->head - 1), offset | opcode,
			    link | (fence ? WQE_NEXT_FENCE : 0) | units);
	sq->batch.count++;
	sq->head++;
	return 0;
}

static u8 mthca_simple_wqe_units(enum ib_wr_opcode opcode)
{
	return (sizeof(struct mthca_ctrl_seg) + sizeof(struct mthca_data_seg) +
		(opcode == IB_WR_SEND ? 0 : sizeof(struct mthca_raddr_seg))) >> MTHCA_UNIT_SHIFT;
}

/* Returns false unless @wr is a SEND or an RDMA of one piece of memory, with no flag. */
static inline bool mthca_write_simple_wqe(struct mthca_ctrl_seg *previous,
					  struct mthca_ctrl_seg *wqe, u32 offset,
					  const struct ib_send_wr *wr)
{
	struct mthca_raddr_seg *remote = (void *)(wqe + 1);
	const struct ib_sge *sge = wr->sg_list;
	enum ib_wr_opcode opcode = wr->opcode;

	if (unlikely(wr->send_flags || wr->num_sge != 1 || !sge->length))
		return false;
	if (opcode == IB_WR_RDMA_WRITE || opcode == IB_WR_RDMA_READ) {
		mthca_write_data_seg((void *)(remote + 1), sge);
		mthca_write_raddr_seg(remote, wr);
	} else if (likely(opcode == IB_WR_SEND)) {
		mthca_write_data_seg((void *)(wqe + 1), sge);
	} else {
		return false;
	}
	/* These opcodes ignore the immediate data, so it may be stale. */
	wqe->flags = cpu_to_be32(WQE_ALWAYS);
	mthca_link_send_wqe(previous, offset | mthca_send_opcodes[opcode],
			    WQE_NEXT_DBD | mthca_simple_wqe_units(opcode));
	return true;
}

/*
 * The fast path, for nearly all of a storage target's requests. It adds them to the batch, as
 * far as the end of the ring, and returns the first that it leaves to the slow path.
 */
static const struct ib_send_wr *mthca_write_simple_wqes(struct mthca_qp *qp,
							const struct ib_send_wr *first)
{
	struct mthca_wq *sq = &qp->sq;
	u32 slot = sq->head & (sq->size - 1), stride = BIT(sq->stride_shift);
	u32 room = umin(sq->size - max(slot, mthca_wq_used(sq)), DB_MAX_COUNT - sq->batch.count);
	u32 offset = mthca_wqe_offset(sq, slot), count;
	u64 *wr_id = sq->wr_ids + slot, *end = wr_id + room;
	const struct ib_send_wr *wr = first;
	void *previous, *wqe;

	if (unlikely(!room))
		return first;
	wqe = mthca_ring_at(&qp->ring, offset);
	previous = slot && offset_in_page(offset) ? wqe - stride : mthca_wqe_at(qp, sq, slot - 1);
	while (mthca_write_simple_wqe(previous, wqe, offset, wr)) {
		*wr_id++ = wr->wr_id;
		wr = wr->next;
		if (!wr || wr_id == end)
			break;
		previous = wqe;
		offset += stride;
		wqe = likely(offset_in_page(offset)) ? wqe + stride :
						       mthca_ring_at(&qp->ring, offset);
	}

	count = room - (end - wr_id);
	if (count && !sq->batch.count)
		sq->batch = (struct mthca_batch){
			.units = mthca_simple_wqe_units(first->opcode),
			.opcode = mthca_send_opcodes[first->opcode],
		};
	sq->batch.count += count;
	sq->head += count;
	return wr;
}

int mthca_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
		    const struct ib_send_wr **bad_wr)
{
	struct mthca_qp *qp = to_mthca_qp(ibqp);
	unsigned long flags;
	int err = 0;

	spin_lock_irqsave(&qp->sq.lock, flags);
	for (; wr; wr = wr->next) {
		if (likely(qp->takes_simple_wqes)) {
			wr = mthca_write_simple_wqes(qp, wr);
			if (likely(!wr))
				break;
		}
		err = mthca_write_send_wqe(qp, wr);
		if (unlikely(err)) {
			*bad_wr = wr;
			break;
		}
	}
	if (likely(qp->sq.batch.count))
		mthca_ring_sq_doorbell(qp);
	spin_unlock_irqrestore(&qp->sq.lock, flags);
	return err;
}
