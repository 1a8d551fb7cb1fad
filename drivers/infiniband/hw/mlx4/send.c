// SPDX-License-Identifier: GPL-2.0
/*
 * Turning send requests into WQEs.
 *
 * The adapter prefetches 64-byte pieces, even of a WQE that is being written, and
 * discards a piece whose first word is the stamp. So the first word of each piece is
 * written after the rest of it, and the WQE's first word, with the owner bit, last of all.
 */

#include <linux/mlx4/doorbell.h>

#include "../iba/packet.h"
#include "ah.h"
#include "cq.h"
#include "mr.h"
#include "send.h"

#define WQE_STAMP		cpu_to_be32(U32_MAX)
#define WQE_OWNER		BIT(31)
#define WQE_UNITS		GENMASK(5, 0)
#define WQE_MLX_RATE		GENMASK(15, 12)
#define WQE_MLX_SL		GENMASK(11, 8)
#define WQE_MLX_DLID		GENMASK(31, 16)
#define DOORBELL_QPN		GENMASK(31, 8)

#define UD_SENDS		(BIT(IB_WR_SEND) | BIT(IB_WR_SEND_WITH_IMM))
#define UC_SENDS		(UD_SENDS | BIT(IB_WR_RDMA_WRITE) | BIT(IB_WR_RDMA_WRITE_WITH_IMM))
#define MEM_MGT_SENDS		(BIT(IB_WR_LOCAL_INV) | BIT(IB_WR_SEND_WITH_INV) | \
				 BIT(IB_WR_REG_MR))

static const u8 mlx4_ib_opcodes[] = {
	[IB_WR_SEND] = MLX4_OPCODE_SEND,
	[IB_WR_SEND_WITH_IMM] = MLX4_OPCODE_SEND_IMM,
	[IB_WR_SEND_WITH_INV] = MLX4_OPCODE_SEND_INVAL,
	[IB_WR_RDMA_WRITE] = MLX4_OPCODE_RDMA_WRITE,
	[IB_WR_RDMA_WRITE_WITH_IMM] = MLX4_OPCODE_RDMA_WRITE_IMM,
	[IB_WR_RDMA_READ] = MLX4_OPCODE_RDMA_READ,
	[IB_WR_REG_MR] = MLX4_OPCODE_FMR,
	[IB_WR_LOCAL_INV] = MLX4_OPCODE_LOCAL_INVAL,
};

/* Returns where inline data ends if it starts at @offset. No segment crosses a piece. */
static u32 mlx4_ib_inline_end(u32 offset, u32 length)
{
	while (length) {
		u32 part;

		offset += sizeof(struct mlx4_wqe_inline_seg);
		part = min(length, MLX4_IB_PIECE - offset % MLX4_IB_PIECE);
		offset += part;
		length -= part;
	}
	return ALIGN(offset, MLX4_IB_UNIT);
}

/* The largest WQE that a request within these limits makes */
u32 mlx4_ib_send_wqe_size(enum ib_qp_type type, u32 sges, u32 inline_bytes)
{
	u32 start = sizeof(struct mlx4_wqe_ctrl_seg);

	if (type == IB_QPT_SMI || type == IB_QPT_GSI)
		return mlx4_ib_inline_end(start, IBA_MAX_UD_HEADERS) + (sges + 1) * MLX4_IB_UNIT;
	start += type == IB_QPT_UD ? sizeof(struct mlx4_wqe_datagram_seg) :
				     sizeof(struct mlx4_wqe_raddr_seg);
	return max3(start + sges * (u32)MLX4_IB_UNIT, mlx4_ib_inline_end(start, inline_bytes),
		    (u32)MLX4_IB_PIECE);
}

static void mlx4_ib_stamp(void *wqe, u32 size)
{
	for (u32 offset = MLX4_IB_PIECE; offset < size; offset += MLX4_IB_PIECE)
		WRITE_ONCE(*(__be32 *)(wqe + offset), WQE_STAMP);
}

/* No WQE is valid for the first lap, and no piece is ready. */
void mlx4_ib_init_send_ring(struct mlx4_ib_qp *qp)
{
	for (u32 slot = 0; slot < qp->sq.slots; slot++) {
		struct mlx4_wqe_ctrl_seg *wqe = mlx4_ib_wqe_at(qp, &qp->sq, slot);

		*wqe = (struct mlx4_wqe_ctrl_seg){ .owner_opcode = cpu_to_be32(WQE_OWNER) };
		mlx4_ib_stamp(wqe, BIT(qp->sq.stride_shift));
	}
}

static void mlx4_ib_publish_segment(void *segment, u32 first_word)
{
	/* The word may replace a stamp. */
	dma_wmb();
	WRITE_ONCE(*(__be32 *)segment, cpu_to_be32(first_word));
}

/* An empty SGE becomes an empty inline segment, since a byte count of 0 may mean 2 GiB. */
static inline void mlx4_ib_write_data_seg(struct mlx4_wqe_data_seg *to, const struct ib_sge *sge)
{
	to->addr = cpu_to_be64(sge->addr);
	to->lkey = cpu_to_be32(sge->lkey);
	mlx4_ib_publish_segment(to, sge->length ?: MLX4_INLINE_SEG);
}

static inline void mlx4_ib_write_raddr_seg(struct mlx4_wqe_raddr_seg *to,
					   const struct ib_send_wr *wr)
{
	*to = (struct mlx4_wqe_raddr_seg){
		cpu_to_be64(rdma_wr(wr)->remote_addr), cpu_to_be32(rdma_wr(wr)->rkey),
	};
}

static void *mlx4_ib_write_gather_list(struct mlx4_wqe_data_seg *list, const struct ib_send_wr *wr)
{
	for (int i = wr->num_sge - 1; i >= 0; i--)
		mlx4_ib_write_data_seg(&list[i], &wr->sg_list[i]);
	return list + wr->num_sge;
}

/* The addresses in @sges are the kernel's own. Returns the end of the segments. */
static void *mlx4_ib_write_inline(void *to, const struct ib_sge *sges, int count)
{
	struct mlx4_wqe_inline_seg *segment = to;
	u32 filled = 0;

	for (const struct ib_sge *sge = sges; sge < sges + count; sge++) {
		for (u32 done = 0, part; done < sge->length; done += part) {
			u8 *next = segment->data + filled;
			u32 room = MLX4_IB_PIECE - (unsigned long)next % MLX4_IB_PIECE;

			part = min(sge->length - done, room);
			memcpy(next, (void *)(unsigned long)sge->addr + done, part);
			filled += part;
			if (part < room)
				continue;
			mlx4_ib_publish_segment(segment, MLX4_INLINE_SEG | filled);
			segment = (void *)next + part;
			filled = 0;
		}
	}
	if (!filled)
		return segment;
	mlx4_ib_publish_segment(segment, MLX4_INLINE_SEG | filled);
	return PTR_ALIGN((void *)segment->data + filled, MLX4_IB_UNIT);
}

static void *mlx4_ib_write_data(void *to, const struct ib_send_wr *wr)
{
	if (unlikely(wr->send_flags & IB_SEND_INLINE))
		return mlx4_ib_write_inline(to, wr->sg_list, wr->num_sge);
	return mlx4_ib_write_gather_list(to, wr);
}

static void *mlx4_ib_write_reg_mr(struct mlx4_wqe_fmr_seg *segment, const struct ib_reg_wr *wr)
{
	u32 rights = MLX4_WQE_FMR_PERM_LOCAL_READ;

	if (wr->access & IB_ACCESS_LOCAL_WRITE)
		rights |= MLX4_WQE_FMR_PERM_LOCAL_WRITE;
	if (wr->access & IB_ACCESS_REMOTE_READ)
		rights |= MLX4_WQE_FMR_AND_BIND_PERM_REMOTE_READ;
	if (wr->access & IB_ACCESS_REMOTE_WRITE)
		rights |= MLX4_WQE_FMR_AND_BIND_PERM_REMOTE_WRITE;
	if (wr->access & IB_ACCESS_REMOTE_ATOMIC)
		rights |= MLX4_WQE_FMR_AND_BIND_PERM_ATOMIC;

	*segment = (struct mlx4_wqe_fmr_seg){
		.flags = cpu_to_be32(rights),
		.mem_key = cpu_to_be32(wr->key),
		.buf_list = cpu_to_be64(to_mlx4_mr(wr->mr)->pages_dma),
		.start_addr = cpu_to_be64(wr->mr->iova),
		.reg_len = cpu_to_be64(wr->mr->length),
		.page_size = cpu_to_be32(ilog2(wr->mr->page_size)),
	};
	return segment + 1;
}

/* This and the other mlx4_ib_write_*_wqe() functions return the end of the WQE. */
static void *mlx4_ib_write_mem_mgt_wqe(struct mlx4_wqe_ctrl_seg *wqe, const struct ib_send_wr *wr)
{
	struct mlx4_wqe_local_inval_seg *invalidate = (void *)(wqe + 1);

	if (wr->opcode == IB_WR_SEND_WITH_INV) {
		wqe->imm = cpu_to_be32(wr->ex.invalidate_rkey);
		return mlx4_ib_write_data(wqe + 1, wr);
	}

	/* Earlier requests may still use the MR as it was. */
	wqe->srcrb_flags |= cpu_to_be32(MLX4_WQE_CTRL_STRONG_ORDER);
	wqe->imm = 0;
	if (wr->opcode == IB_WR_REG_MR)
		return mlx4_ib_write_reg_mr((void *)(wqe + 1), reg_wr(wr));
	*invalidate = (struct mlx4_wqe_local_inval_seg){
		.mem_key = cpu_to_be32(wr->ex.invalidate_rkey),
	};
	return invalidate + 1;
}

static void *mlx4_ib_write_connected_wqe(struct mlx4_wqe_ctrl_seg *wqe, const struct ib_send_wr *wr)
{
	struct mlx4_wqe_raddr_seg *remote = (void *)(wqe + 1);

	if (unlikely(BIT(wr->opcode) & MEM_MGT_SENDS))
		return mlx4_ib_write_mem_mgt_wqe(wqe, wr);
	if (!(BIT(wr->opcode) & UD_SENDS))
		mlx4_ib_write_raddr_seg(remote++, wr);
	return mlx4_ib_write_data(remote, wr);
}

static void *mlx4_ib_write_ud_wqe(struct mlx4_wqe_ctrl_seg *wqe, const struct ib_ud_wr *wr)
{
	struct mlx4_wqe_datagram_seg *datagram = (void *)(wqe + 1);

	*datagram = (struct mlx4_wqe_datagram_seg){
		.dqpn = cpu_to_be32(wr->remote_qpn),
		.qkey = cpu_to_be32(wr->remote_qkey),
	};
	memcpy(datagram->av, &to_mlx4_ah(wr->ah)->av, sizeof(datagram->av));
	return mlx4_ib_write_data(datagram + 1, &wr->wr);
}

/* The headers are inline, then come the data pointers, then the place for the ICRC. */
static void *mlx4_ib_write_mlx_wqe(struct mlx4_ib_qp *qp, struct mlx4_wqe_ctrl_seg *wqe,
				   const struct ib_ud_wr *wr)
{
	struct mlx4_ib_port *port = &to_mlx4_dev(qp->ib.device)->ports[qp->settings.port - 1];
	const struct mlx4_ib_ah *ah = to_mlx4_ah(wr->ah);
	u8 sl = ah->attr.sl % MLX4_IB_SERVICE_LEVELS;
	struct iba_sender from = {
		&qp->ib, qp->settings.port, qp->psn++, qp->settings.qkey,
		READ_ONCE(port->data_vls[sl]),
	};
	u32 headers[IBA_MAX_UD_HEADERS / sizeof(u32)];
	int length = iba_write_ud_headers((void *)headers, &from, &ah->attr, wr);
	struct mlx4_wqe_data_seg *list, *icrc;
	u32 flags;

	if (length < 0)
		return ERR_PTR(length);
	/* The SL is mapped to VL15 in order that its packets be dropped. */
	if (qp->ib.qp_type == IB_QPT_GSI && from.data_vl == IBA_MANAGEMENT_VL)
		return ERR_PTR(-EINVAL);

	flags = FIELD_PREP(WQE_MLX_RATE, ah->av.stat_rate) | FIELD_PREP(WQE_MLX_SL, sl) |
		(qp->ib.qp_type == IB_QPT_SMI ? MLX4_WQE_MLX_VL15 : 0) |
		(ah->av.dlid == IB_LID_PERMISSIVE ? MLX4_WQE_MLX_SLR : 0);
	wqe->srcrb_flags &= cpu_to_be32(MLX4_WQE_CTRL_CQ_UPDATE);
	wqe->srcrb_flags |= cpu_to_be32(flags);
	wqe->imm = cpu_to_be32(FIELD_PREP(WQE_MLX_DLID, ah->attr.ib.dlid));

	list = (void *)wqe + mlx4_ib_inline_end(sizeof(*wqe), length);
	icrc = list + wr->wr.num_sge;
	icrc->lkey = 0;
	mlx4_ib_publish_segment(icrc, MLX4_INLINE_SEG | IBA_ICRC_SIZE);
	mlx4_ib_write_gather_list(list, &wr->wr);
	mlx4_ib_write_inline(wqe + 1, &(struct ib_sge){ (unsigned long)headers, length }, 1);
	return icrc + 1;
}

/* Out of line, since its headers would cost connected QPs a stack canary */
static noinline void *mlx4_ib_write_unconnected_wqe(struct mlx4_ib_qp *qp,
						    struct mlx4_wqe_ctrl_seg *wqe,
						    const struct ib_send_wr *wr)
{
	return qp->ib.qp_type == IB_QPT_UD ? mlx4_ib_write_ud_wqe(wqe, ud_wr(wr)) :
					     mlx4_ib_write_mlx_wqe(qp, wqe, ud_wr(wr));
}

/* Returns a bit for each enum ib_wr_opcode that the QP can execute. */
static unsigned long mlx4_ib_allowed_sends(const struct ib_qp *qp)
{
	if (likely(qp->qp_type == IB_QPT_RC))
		return UC_SENDS | BIT(IB_WR_RDMA_READ) |
		       (qp->device->attrs.max_fast_reg_page_list_len ? MEM_MGT_SENDS : 0);
	if (qp->qp_type == IB_QPT_UC)
		return UC_SENDS;
	return qp->qp_type == IB_QPT_UD ? UD_SENDS : BIT(IB_WR_SEND);
}

static bool mlx4_ib_fits_inline(const struct mlx4_ib_qp *qp, const struct ib_send_wr *wr)
{
	u64 length = 0;

	for (int i = 0; i < wr->num_sge; i++)
		length += wr->sg_list[i].length;
	return length <= qp->max_inline && wr->opcode != IB_WR_RDMA_READ &&
	       !mlx4_ib_qp_is_special(qp);
}

static int mlx4_ib_check_send_wr(const struct mlx4_ib_qp *qp, const struct ib_send_wr *wr)
{
	if (unlikely(wr->opcode >= ARRAY_SIZE(mlx4_ib_opcodes) ||
		     !(mlx4_ib_allowed_sends(&qp->ib) & BIT(wr->opcode)) ||
		     wr->num_sge > qp->sq.max_sge))
		return -EINVAL;
	if (unlikely(wr->num_sge > MLX4_MAX_SGE_RD && wr->opcode == IB_WR_RDMA_READ))
		return -EINVAL;
	if (unlikely(wr->send_flags & IB_SEND_INLINE) && !mlx4_ib_fits_inline(qp, wr))
		return -EINVAL;
	return mlx4_ib_wq_check_room(&qp->sq);
}

/* Hands over the WQE at the head, which is written up to @end. */
static __always_inline void mlx4_ib_publish_wqe(struct mlx4_ib_qp *qp, const struct ib_send_wr *wr,
						struct mlx4_wqe_ctrl_seg *wqe, void *end,
						bool fence)
{
	struct mlx4_ib_wq *sq = &qp->sq;
	struct mlx4_wqe_ctrl_seg *ahead = mlx4_ib_wqe_at(qp, sq, sq->head - sq->max_wr);
	u32 head = sq->head++, owner = head & sq->slots ? WQE_OWNER : 0;

	sq->wr_ids[mlx4_ib_wq_slot(sq, head)] = wr->wr_id;
	wqe->qpn_vlan.fence_size = (end - (void *)wqe) >> MLX4_IB_UNIT_SHIFT |
				   (fence ? MLX4_WQE_CTRL_FENCE : 0);
	/* This post brings one more slot within reach of the prefetcher. */
	mlx4_ib_stamp(ahead, (ahead->qpn_vlan.fence_size & WQE_UNITS) << MLX4_IB_UNIT_SHIFT);
	mlx4_ib_publish_segment(wqe, mlx4_ib_opcodes[wr->opcode] | owner);
}

/* The slow path. It takes any request, and reports every error. */
static noinline int mlx4_ib_write_send_wqe(struct mlx4_ib_qp *qp, const struct ib_send_wr *wr)
{
	static const __be32 ctrl_flags[] = {
		[IB_SEND_SIGNALED] = cpu_to_be32(MLX4_WQE_CTRL_CQ_UPDATE),
		[IB_SEND_SOLICITED] = cpu_to_be32(MLX4_WQE_CTRL_SOLICITED),
		[IB_SEND_SIGNALED | IB_SEND_SOLICITED] =
			cpu_to_be32(MLX4_WQE_CTRL_CQ_UPDATE | MLX4_WQE_CTRL_SOLICITED),
	};
	int flags = wr->send_flags | qp->forced_send_flags;
	struct mlx4_wqe_ctrl_seg *wqe = mlx4_ib_wqe_at(qp, &qp->sq, qp->sq.head);
	int err = mlx4_ib_check_send_wr(qp, wr);
	void *end;

	if (unlikely(err))
		return err;
	wqe->srcrb_flags = ctrl_flags[flags & (IB_SEND_SIGNALED | IB_SEND_SOLICITED)];
	wqe->imm = wr->ex.imm_data;
	end = mlx4_ib_qp_is_connected(qp) ? mlx4_ib_write_connected_wqe(wqe, wr) :
					    mlx4_ib_write_unconnected_wqe(qp, wqe, wr);
	if (IS_ERR(end))
		return PTR_ERR(end);
	mlx4_ib_publish_wqe(qp, wr, wqe, end, flags & IB_SEND_FENCE);
	return 0;
}

/* The fast path takes a SEND or RDMA WRITE of one SGE, with no flag, if there is room. */
static bool mlx4_ib_is_simple(const struct mlx4_ib_qp *qp, const struct ib_send_wr *wr)
{
	return qp->takes_simple_wqes && !wr->send_flags && wr->num_sge == 1 &&
	       (wr->opcode == IB_WR_SEND || wr->opcode == IB_WR_RDMA_WRITE) &&
	       !mlx4_ib_wq_check_room(&qp->sq);
}

static void mlx4_ib_write_simple_wqe(struct mlx4_ib_qp *qp, const struct ib_send_wr *wr)
{
	struct mlx4_wqe_ctrl_seg *wqe = mlx4_ib_wqe_at(qp, &qp->sq, qp->sq.head);
	struct mlx4_wqe_data_seg *data = (void *)(wqe + 1);

	wqe->srcrb_flags = 0;
	wqe->imm = 0;
	if (wr->opcode == IB_WR_RDMA_WRITE)
		mlx4_ib_write_raddr_seg((void *)data++, wr);
	mlx4_ib_write_data_seg(data, wr->sg_list);
	mlx4_ib_publish_wqe(qp, wr, wqe, data + 1, false);
}

int mlx4_ib_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
		      const struct ib_send_wr **bad_wr)
{
	struct mlx4_ib_dev *dev = to_mlx4_dev(ibqp->device);
	struct mlx4_ib_qp *qp = to_mlx4_qp(ibqp);
	const struct ib_send_wr *first = wr;
	unsigned long flags;
	int err = 0;

	spin_lock_irqsave(&qp->sq.lock, flags);
	for (; wr; wr = wr->next) {
		if (likely(mlx4_ib_is_simple(qp, wr))) {
			mlx4_ib_write_simple_wqe(qp, wr);
			continue;
		}
		err = mlx4_ib_write_send_wqe(qp, wr);
		if (unlikely(err)) {
			*bad_wr = wr;
			break;
		}
	}
	/* writel() orders the WQEs before the doorbell, which is big-endian. */
	if (mlx4_ib_has_failed(dev))
		mlx4_ib_signal_flush(ibqp->send_cq);
	else if (likely(wr != first))
		writel(swab32(FIELD_PREP(DOORBELL_QPN, qp->hw.qpn)),
		       dev->uar.map + MLX4_SEND_DOORBELL);
	spin_unlock_irqrestore(&qp->sq.lock, flags);
	return err;
}
