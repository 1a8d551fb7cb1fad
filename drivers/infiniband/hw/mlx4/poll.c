// SPDX-License-Identifier: GPL-2.0
/* Turning CQEs into work completions, and flushing the queues of a failed adapter */

#include <linux/bitfield.h>

#include "cq.h"
#include "poll.h"
#include "qp.h"
#include "srq.h"

#define CQE_HAS_GRH		BIT(31)
#define CQE_PATH_BITS		GENMASK(30, 24)
#define CQE_SL			GENMASK(15, 12)
#define CQE_PKEY_INDEX		GENMASK(6, 0)

/* The owner bit of a written CQE changes with each lap. */
static u8 mlx4_ib_lap_owner(const struct mlx4_ib_cq *cq, u32 counter)
{
	return counter & cq->slots ? MLX4_CQE_OWNER_MASK : 0;
}

/* Returns NULL if the adapter has not written it. */
static __always_inline struct mlx4_cqe *mlx4_ib_written_cqe(struct mlx4_ib_cq *cq, u32 counter)
{
	struct mlx4_cqe *cqe = mlx4_ib_cqe_at(cq, counter);
	u8 owner = READ_ONCE(cqe->owner_sr_opcode) & MLX4_CQE_OWNER_MASK;

	if (owner != mlx4_ib_lap_owner(cq, counter))
		return NULL;
	/* Read the owner bit before the rest of the entry. */
	dma_rmb();
	return cqe;
}

static u32 mlx4_ib_cqe_qpn(const struct mlx4_cqe *cqe)
{
	return be32_to_cpu(cqe->vlan_my_qpn) & MLX4_CQE_QPN_MASK;
}

/* A send CQE also retires the unsignalled WQEs before it. It has 16 bits of the counter. */
static __always_inline u64 mlx4_ib_retire_wqe(struct mlx4_ib_qp *qp, const struct mlx4_cqe *cqe)
{
	u16 index = be16_to_cpu(cqe->wqe_index);

	if (cqe->owner_sr_opcode & MLX4_CQE_IS_SEND_MASK)
		return mlx4_ib_wq_retire(&qp->sq, qp->sq.tail + (u16)(index - qp->sq.tail));
	if (qp->ib.srq)
		return mlx4_ib_retire_srq_wqe(to_mlx4_srq(qp->ib.srq), index);
	return mlx4_ib_wq_retire(&qp->rq, qp->rq.tail);
}

static void mlx4_ib_decode_error(const struct mlx4_err_cqe *cqe, struct ib_wc *wc)
{
	static const u8 statuses[] = {
		[MLX4_CQE_SYNDROME_WR_FLUSH_ERR] = IB_WC_WR_FLUSH_ERR,
		[MLX4_CQE_SYNDROME_LOCAL_LENGTH_ERR] = IB_WC_LOC_LEN_ERR,
		[MLX4_CQE_SYNDROME_LOCAL_PROT_ERR] = IB_WC_LOC_PROT_ERR,
		[MLX4_CQE_SYNDROME_LOCAL_ACCESS_ERR] = IB_WC_LOC_ACCESS_ERR,
		[MLX4_CQE_SYNDROME_LOCAL_QP_OP_ERR] = IB_WC_LOC_QP_OP_ERR,
		[MLX4_CQE_SYNDROME_REMOTE_ACCESS_ERR] = IB_WC_REM_ACCESS_ERR,
		[MLX4_CQE_SYNDROME_REMOTE_INVAL_REQ_ERR] = IB_WC_REM_INV_REQ_ERR,
		[MLX4_CQE_SYNDROME_REMOTE_OP_ERR] = IB_WC_REM_OP_ERR,
		[MLX4_CQE_SYNDROME_RNR_RETRY_EXC_ERR] = IB_WC_RNR_RETRY_EXC_ERR,
		[MLX4_CQE_SYNDROME_TRANSPORT_RETRY_EXC_ERR] = IB_WC_RETRY_EXC_ERR,
		[MLX4_CQE_SYNDROME_BAD_RESP_ERR] = IB_WC_BAD_RESP_ERR,
		[MLX4_CQE_SYNDROME_MW_BIND_ERR] = IB_WC_MW_BIND_ERR,
	};
	u8 status = cqe->syndrome < ARRAY_SIZE(statuses) ? statuses[cqe->syndrome] : 0;

	wc->status = status ?: IB_WC_GENERAL_ERR;
	wc->vendor_err = cqe->vendor_err_syndrome;
}

static void mlx4_ib_decode_source(const struct mlx4_cqe *cqe, struct ib_wc *wc)
{
	u32 source = be32_to_cpu(cqe->g_mlpath_rqpn);

	wc->src_qp = source & MLX4_CQE_QPN_MASK;
	wc->dlid_path_bits = FIELD_GET(CQE_PATH_BITS, source);
	wc->slid = be16_to_cpu(cqe->rlid);
	wc->sl = be16_get_bits(cqe->sl_vid, CQE_SL);
	wc->pkey_index = be32_get_bits(cqe->immed_rss_invalid, CQE_PKEY_INDEX);
	if (source & CQE_HAS_GRH)
		wc->wc_flags |= IB_WC_GRH;
}

static __always_inline void mlx4_ib_decode_cqe(struct mlx4_ib_qp *qp, const struct mlx4_cqe *cqe,
					       struct ib_wc *wc)
{
	/* The rest are IB_WC_SEND, which is 0. */
	static const u8 send_opcodes[MLX4_CQE_OPCODE_MASK + 1] = {
		[MLX4_OPCODE_RDMA_READ] = IB_WC_RDMA_READ,
		[MLX4_OPCODE_RDMA_WRITE ... MLX4_OPCODE_RDMA_WRITE_IMM] = IB_WC_RDMA_WRITE,
		[MLX4_OPCODE_FMR] = IB_WC_REG_MR,
		[MLX4_OPCODE_LOCAL_INVAL] = IB_WC_LOCAL_INV,
	};
	u8 opcode = cqe->owner_sr_opcode & MLX4_CQE_OPCODE_MASK;

	wc->qp = &qp->ib;
	wc->wr_id = mlx4_ib_retire_wqe(qp, cqe);
	wc->status = IB_WC_SUCCESS;
	wc->wc_flags = 0;
	wc->byte_len = be32_to_cpu(cqe->byte_cnt);
	if (unlikely(opcode == MLX4_CQE_OPCODE_ERROR))
		return mlx4_ib_decode_error((const void *)cqe, wc);
	if (cqe->owner_sr_opcode & MLX4_CQE_IS_SEND_MASK) {
		wc->opcode = send_opcodes[opcode];
		return;
	}

	wc->opcode = IB_WC_RECV;
	if (unlikely(opcode == MLX4_RECV_OPCODE_SEND_INVAL)) {
		wc->wc_flags = IB_WC_WITH_INVALIDATE;
		wc->ex.invalidate_rkey = be32_to_cpu(cqe->immed_rss_invalid);
	} else if (unlikely(opcode != MLX4_RECV_OPCODE_SEND)) {
		wc->wc_flags = IB_WC_WITH_IMM;
		wc->ex.imm_data = cqe->immed_rss_invalid;
		if (opcode == MLX4_RECV_OPCODE_RDMA_WRITE_IMM)
			wc->opcode = IB_WC_RECV_RDMA_WITH_IMM;
	}
	if (unlikely(!mlx4_ib_qp_is_connected(qp)))
		mlx4_ib_decode_source(cqe, wc);
}

/* A QP that a CQE names cannot be freed here: mlx4_ib_purge_cq() needs the CQ's lock first. */
static noinline struct mlx4_ib_qp *mlx4_ib_find_qp(struct mlx4_ib_dev *dev, u32 qpn)
{
	struct mlx4_qp *hw;

	scoped_guard(rcu)
		hw = __mlx4_qp_lookup(dev->core, qpn);
	if (hw)
		return container_of(hw, struct mlx4_ib_qp, hw);
	mlx4_ib_warn(dev, "dropped a completion of unknown QP 0x%x\n", qpn);
	return NULL;
}

/* A failed adapter completes nothing, yet clients wait for their requests before they detach. */
static noinline int mlx4_ib_flush_queues(struct mlx4_ib_cq *cq, int max, struct ib_wc *wc)
{
	struct mlx4_ib_wq *wq;
	int count = 0;

	list_for_each_entry(wq, &cq->queues, cq_node) {
		/* A post that comes after this lock sees the failure, and signals again. */
		spin_lock(&wq->lock);
		while (count < max && wq->tail != wq->head)
			wc[count++] = (struct ib_wc){
				.wr_id = mlx4_ib_wq_retire(wq, wq->tail),
				.status = IB_WC_WR_FLUSH_ERR,
				.qp = wq->ibqp,
			};
		spin_unlock(&wq->lock);
	}
	return count;
}

int mlx4_ib_poll_cq(struct ib_cq *ibcq, int max, struct ib_wc *wc)
{
	struct mlx4_ib_dev *dev = to_mlx4_dev(ibcq->device);
	struct mlx4_ib_cq *cq = to_mlx4_cq(ibcq);
	bool has_failed = mlx4_ib_has_failed(dev);
	struct mlx4_cqe *cqe;
	unsigned long flags;
	int count = 0;

	/* Read the state before the CQEs, so that flushes follow the adapter's last CQE. */
	dma_rmb();
	spin_lock_irqsave(&cq->lock, flags);
	while (count < max && (cqe = mlx4_ib_written_cqe(cq, cq->hw.cons_index))) {
		u32 qpn = mlx4_ib_cqe_qpn(cqe);

		if (!cq->last_qp || cq->last_qp->hw.qpn != qpn)
			cq->last_qp = mlx4_ib_find_qp(dev, qpn);
		if (likely(cq->last_qp))
			mlx4_ib_decode_cqe(cq->last_qp, cqe, &wc[count++]);
		cq->hw.cons_index++;
	}
	if (count)
		mlx4_cq_set_ci(&cq->hw);
	if (has_failed)
		count += mlx4_ib_flush_queues(cq, max - count, wc + count);
	spin_unlock_irqrestore(&cq->lock, flags);
	return count;
}

/*
 * Removes the CQEs of a QP that is in RESET, and so gets no more. The other CQEs move
 * towards the producer counter, in order, since the adapter may be adding to them.
 */
void mlx4_ib_purge_cq(struct ib_cq *ibcq, struct mlx4_ib_qp *qp)
{
	struct mlx4_ib_cq *cq = to_mlx4_cq(ibcq);
	u32 from, to;

	guard(spinlock_irqsave)(&cq->lock);
	cq->last_qp = NULL;
	from = cq->hw.cons_index;
	while (from - cq->hw.cons_index < cq->slots && mlx4_ib_written_cqe(cq, from))
		from++;

	for (to = from; from != cq->hw.cons_index;) {
		struct mlx4_cqe cqe = *mlx4_ib_cqe_at(cq, --from);

		if (mlx4_ib_cqe_qpn(&cqe) != qp->hw.qpn) {
			cqe.owner_sr_opcode &= ~MLX4_CQE_OWNER_MASK;
			cqe.owner_sr_opcode |= mlx4_ib_lap_owner(cq, --to);
			*mlx4_ib_cqe_at(cq, to) = cqe;
		} else if (qp->ib.srq && !(cqe.owner_sr_opcode & MLX4_CQE_IS_SEND_MASK)) {
			mlx4_ib_retire_wqe(qp, &cqe);
		}
	}
	cq->hw.cons_index = to;
	/* Finish with the entries before the adapter may write them again. */
	dma_wmb();
	mlx4_cq_set_ci(&cq->hw);
}
