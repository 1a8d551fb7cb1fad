// SPDX-License-Identifier: GPL-2.0
/* Shared receive queues. WQEs complete in any order, so the slots form a linked list. */

#include <linux/mlx4/qp.h>
#include <linux/mlx4/srq.h>
#include <linux/slab.h>
#include <uapi/rdma/mlx4-abi.h>

#include "pd.h"
#include "recv.h"
#include "srq.h"
#include "ucontext.h"
#include "wq.h"

static struct mlx4_wqe_srq_next_seg *mlx4_ib_srq_wqe_at(struct mlx4_ib_srq *srq, u32 slot)
{
	return mlx4_ib_ring_at(&srq->ring, slot << srq->hw.wqe_shift);
}

static u32 mlx4_ib_srq_bytes(const struct mlx4_ib_srq *srq)
{
	return srq->hw.max << srq->hw.wqe_shift;
}

static void mlx4_ib_srq_event(struct mlx4_srq *hw, enum mlx4_event type)
{
	struct ib_srq *srq = &container_of(hw, struct mlx4_ib_srq, hw)->ib;
	struct ib_event event = {
		.device = srq->device,
		.event = type == MLX4_EVENT_TYPE_SRQ_LIMIT ? IB_EVENT_SRQ_LIMIT_REACHED :
							     IB_EVENT_SRQ_ERR,
		.element.srq = srq,
	};

	if (srq->event_handler)
		srq->event_handler(&event, srq->srq_context);
}

static int mlx4_ib_alloc_srq_memory(struct mlx4_ib_dev *dev, struct mlx4_ib_srq *srq)
{
	int err;

	srq->wr_ids = kvcalloc(srq->hw.max, sizeof(*srq->wr_ids), GFP_KERNEL);
	if (!srq->wr_ids)
		return -ENOMEM;
	err = mlx4_ib_alloc_ring(dev, &srq->ring, mlx4_ib_srq_bytes(srq)) ?:
	      mlx4_ib_alloc_record(dev, &srq->record, 1);
	if (err)
		return err;

	srq->last_free = srq->hw.max - 1;
	for (u32 slot = 0; slot < srq->hw.max; slot++) {
		struct mlx4_wqe_srq_next_seg *wqe = mlx4_ib_srq_wqe_at(srq, slot);
		struct mlx4_wqe_data_seg *list = (void *)(wqe + 1);

		wqe->next_wqe_index = cpu_to_be16((slot + 1) % srq->hw.max);
		/* The adapter may look beyond the end of a list, so no entry is left zero. */
		for (int i = 0; i < srq->hw.max_gs; i++)
			list[i].lkey = cpu_to_be32(MLX4_INVALID_LKEY);
	}
	return 0;
}

static int mlx4_ib_pin_srq_memory(struct mlx4_ib_dev *dev, struct mlx4_ib_srq *srq,
				  struct ib_udata *udata)
{
	struct mlx4_ib_create_srq request;

	return ib_copy_from_udata(&request, udata, sizeof(request)) ?:
	       mlx4_ib_pin_record(dev, &srq->record, 1, request.db_addr) ?:
	       mlx4_ib_pin_ring(dev, &srq->ring, mlx4_ib_srq_bytes(srq), request.buf_addr);
}

static void mlx4_ib_free_srq_memory(struct mlx4_ib_dev *dev, struct mlx4_ib_srq *srq)
{
	mlx4_ib_free_ring(dev, &srq->ring);
	mlx4_ib_free_record(dev, &srq->record);
	kvfree(srq->wr_ids);
	mlx4_ib_uncharge(dev, to_mlx4_pd(srq->ib.pd)->is_user, MLX4_IB_SRQS, 1);
}

/* libmlx4 works out the same sizes for itself. */
int mlx4_ib_create_srq(struct ib_srq *ibsrq, struct ib_srq_init_attr *init, struct ib_udata *udata)
{
	struct mlx4_ib_dev *dev = to_mlx4_dev(ibsrq->device);
	struct mlx4_ib_srq *srq = to_mlx4_srq(ibsrq);
	struct ib_srq_attr *attr = &init->attr;
	int err;

	if (attr->max_wr > dev->ib.attrs.max_srq_wr || attr->max_sge > dev->ib.attrs.max_srq_sge)
		return -EINVAL;
	err = mlx4_ib_charge(dev, udata, MLX4_IB_SRQS, 1);
	if (err)
		return err;
	srq->hw.max = roundup_pow_of_two(attr->max_wr + 1);
	srq->hw.max_gs = roundup_pow_of_two(max(attr->max_sge, 1) + 1) - 1;
	srq->hw.wqe_shift = ilog2(srq->hw.max_gs + 1) + MLX4_IB_UNIT_SHIFT;
	srq->hw.event = mlx4_ib_srq_event;
	spin_lock_init(&srq->lock);

	err = udata ? mlx4_ib_pin_srq_memory(dev, srq, udata) : mlx4_ib_alloc_srq_memory(dev, srq);
	err = err ?: mlx4_srq_alloc(dev->core, to_mlx4_pd(ibsrq->pd)->pdn, 0,
				    dev->core->caps.reserved_xrcds, &srq->ring.mtt,
				    srq->record.db.dma, &srq->hw);
	if (err) {
		mlx4_ib_free_srq_memory(dev, srq);
		return err;
	}
	attr->max_wr = srq->hw.max - 1;

	err = udata ? ib_copy_to_udata(udata, &srq->hw.srqn, sizeof(srq->hw.srqn)) : 0;
	if (err)
		mlx4_ib_destroy_srq(ibsrq, udata);
	return err;
}

/* The adapter cannot resize an SRQ. */
int mlx4_ib_modify_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr, enum ib_srq_attr_mask mask,
		       struct ib_udata *udata)
{
	struct mlx4_srq *hw = &to_mlx4_srq(ibsrq)->hw;

	if (mask & IB_SRQ_MAX_WR || (mask && attr->srq_limit >= hw->max))
		return -EINVAL;
	return mask ? mlx4_srq_arm(to_mlx4_dev(ibsrq->device)->core, hw, attr->srq_limit) : 0;
}

int mlx4_ib_query_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr)
{
	struct mlx4_srq *hw = &to_mlx4_srq(ibsrq)->hw;
	int limit = 0, err = mlx4_srq_query(to_mlx4_dev(ibsrq->device)->core, hw, &limit);

	*attr = (struct ib_srq_attr){ hw->max - 1, hw->max_gs, limit };
	return err;
}

int mlx4_ib_destroy_srq(struct ib_srq *ibsrq, struct ib_udata *udata)
{
	struct mlx4_ib_dev *dev = to_mlx4_dev(ibsrq->device);
	struct mlx4_ib_srq *srq = to_mlx4_srq(ibsrq);

	mlx4_srq_free(dev->core, &srq->hw);
	mlx4_ib_free_srq_memory(dev, srq);
	return 0;
}

static int mlx4_ib_write_srq_wqe(struct mlx4_ib_srq *srq, const struct ib_recv_wr *wr)
{
	struct mlx4_wqe_srq_next_seg *wqe = mlx4_ib_srq_wqe_at(srq, srq->first_free);

	if (unlikely(wr->num_sge > srq->hw.max_gs))
		return -EINVAL;
	if (unlikely(srq->first_free == srq->last_free))
		return -ENOMEM;
	mlx4_ib_write_scatter_list((void *)(wqe + 1), srq->hw.max_gs, wr);
	srq->wr_ids[srq->first_free] = wr->wr_id;
	srq->first_free = be16_to_cpu(wqe->next_wqe_index);
	srq->posted++;
	return 0;
}

int mlx4_ib_post_srq_recv(struct ib_srq *ibsrq, const struct ib_recv_wr *wr,
			  const struct ib_recv_wr **bad_wr)
{
	struct mlx4_ib_srq *srq = to_mlx4_srq(ibsrq);
	unsigned long flags;
	int err = 0;

	spin_lock_irqsave(&srq->lock, flags);
	while (wr && !(err = mlx4_ib_write_srq_wqe(srq, wr)))
		wr = wr->next;
	/* Write the WQEs before the count that hands them over. */
	dma_wmb();
	WRITE_ONCE(*srq->record.db.db, cpu_to_be32(srq->posted));
	spin_unlock_irqrestore(&srq->lock, flags);
	*bad_wr = wr;
	return err;
}

/* Frees a slot that a CQE names, and returns its wr_id. Interrupts are off. */
u64 mlx4_ib_retire_srq_wqe(struct mlx4_ib_srq *srq, u16 slot)
{
	slot &= srq->hw.max - 1;
	guard(spinlock)(&srq->lock);
	mlx4_ib_srq_wqe_at(srq, srq->last_free)->next_wqe_index = cpu_to_be16(slot);
	srq->last_free = slot;
	return srq->wr_ids[slot];
}
