// SPDX-License-Identifier: GPL-2.0
/* Posting receives. A receive WQE is only a scatter list, and needs no doorbell. */

#include "cq.h"
#include "qp.h"
#include "recv.h"

int mlx4_ib_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
		      const struct ib_recv_wr **bad_wr)
{
	struct mlx4_ib_qp *qp = to_mlx4_qp(ibqp);
	struct mlx4_ib_wq *rq = &qp->rq;
	unsigned long flags;
	int err = 0;

	*bad_wr = wr;
	if (unlikely(ibqp->srq))
		return -EINVAL;

	spin_lock_irqsave(&rq->lock, flags);
	for (; wr; wr = wr->next) {
		err = likely(wr->num_sge <= rq->max_sge) ? mlx4_ib_wq_check_room(rq) : -EINVAL;
		if (unlikely(err))
			break;
		rq->wr_ids[mlx4_ib_wq_slot(rq, rq->head)] = wr->wr_id;
		mlx4_ib_write_scatter_list(mlx4_ib_wqe_at(qp, rq, rq->head++), rq->max_sge, wr);
	}
	/* Write the WQEs before the count that hands them over. */
	dma_wmb();
	WRITE_ONCE(*qp->record.db.db, cpu_to_be32((u16)rq->head));
	if (mlx4_ib_has_failed(to_mlx4_dev(ibqp->device)))
		mlx4_ib_signal_flush(ibqp->recv_cq);
	spin_unlock_irqrestore(&rq->lock, flags);
	*bad_wr = wr;
	return err;
}
