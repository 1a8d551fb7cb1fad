// SPDX-License-Identifier: GPL-2.0
/* Creating and destroying queue pairs */

#include <linux/slab.h>
#include <uapi/rdma/mlx4-abi.h>

#include "cq.h"
#include "multicast.h"
#include "qp_create.h"
#include "qp_modify.h"
#include "send.h"
#include "ucontext.h"

static void mlx4_ib_qp_event(struct mlx4_qp *hw, enum mlx4_event type)
{
	/* No event of a QP has the number of IB_EVENT_CQ_ERR, which is 0. */
	static const u8 events[] = {
		[MLX4_EVENT_TYPE_COMM_EST] = IB_EVENT_COMM_EST,
		[MLX4_EVENT_TYPE_SRQ_QP_LAST_WQE] = IB_EVENT_QP_LAST_WQE_REACHED,
		[MLX4_EVENT_TYPE_SQ_DRAINED] = IB_EVENT_SQ_DRAINED,
		[MLX4_EVENT_TYPE_PATH_MIG] = IB_EVENT_PATH_MIG,
		[MLX4_EVENT_TYPE_PATH_MIG_FAILED] = IB_EVENT_PATH_MIG_ERR,
		[MLX4_EVENT_TYPE_WQ_CATAS_ERROR] = IB_EVENT_QP_FATAL,
		[MLX4_EVENT_TYPE_WQ_INVAL_REQ_ERROR] = IB_EVENT_QP_REQ_ERR,
		[MLX4_EVENT_TYPE_WQ_ACCESS_ERROR] = IB_EVENT_QP_ACCESS_ERR,
	};

	if (type < ARRAY_SIZE(events) && events[type])
		mlx4_ib_dispatch_qp_event(container_of(hw, struct mlx4_ib_qp, hw), events[type]);
	/* mlx4_core has taken a reference for this call. */
	mlx4_put_qp(hw);
}

/* libmlx4 works out the same sizes for itself. */
static int mlx4_ib_size_rq(struct mlx4_ib_qp *qp, const struct ib_qp_cap *cap)
{
	const struct ib_device_attr *limits = &qp->ib.device->attrs;
	struct mlx4_ib_wq *rq = &qp->rq;

	if (qp->ib.srq)
		return 0;
	if (cap->max_recv_wr > limits->max_qp_wr || cap->max_recv_sge > limits->max_recv_sge)
		return -EINVAL;
	rq->slots = roundup_pow_of_two(max(cap->max_recv_wr, 1));
	rq->max_wr = min_t(u32, rq->slots, limits->max_qp_wr);
	rq->max_sge = roundup_pow_of_two(max(cap->max_recv_sge, 1));
	rq->stride_shift = ilog2(rq->max_sge) + MLX4_IB_UNIT_SHIFT;
	return 0;
}

static int mlx4_ib_size_kernel_sq(struct mlx4_ib_qp *qp, const struct ib_qp_cap *cap)
{
	const struct mlx4_caps *caps = &to_mlx4_dev(qp->ib.device)->core->caps;
	const struct ib_device_attr *limits = &qp->ib.device->attrs;
	struct mlx4_ib_wq *sq = &qp->sq;
	u32 size, headroom;

	if (cap->max_send_wr > limits->max_qp_wr || cap->max_send_sge > limits->max_send_sge ||
	    cap->max_inline_data > caps->max_sq_desc_sz)
		return -EINVAL;
	size = mlx4_ib_send_wqe_size(qp->ib.qp_type, cap->max_send_sge, cap->max_inline_data);
	if (size > caps->max_sq_desc_sz)
		return -EINVAL;

	sq->stride_shift = order_base_2(size);
	headroom = (MLX4_IB_PREFETCH >> sq->stride_shift) + 1;
	sq->slots = roundup_pow_of_two(cap->max_send_wr + headroom);
	sq->max_wr = sq->slots - headroom;
	sq->max_sge = cap->max_send_sge;
	qp->max_inline = cap->max_inline_data;
	return 0;
}

/* Both queues share one ring, the one with the larger stride first. Returns its size. */
static u32 mlx4_ib_place_queues(struct mlx4_ib_qp *qp)
{
	u32 sq_bytes = qp->sq.slots << qp->sq.stride_shift;
	u32 rq_bytes = qp->rq.slots << qp->rq.stride_shift;

	if (qp->rq.stride_shift > qp->sq.stride_shift)
		qp->sq.offset = rq_bytes;
	else
		qp->rq.offset = sq_bytes;
	return sq_bytes + rq_bytes;
}

static int mlx4_ib_alloc_qp_memory(struct mlx4_ib_dev *dev, struct mlx4_ib_qp *qp,
				   const struct ib_qp_cap *cap)
{
	int err = mlx4_ib_size_kernel_sq(qp, cap);

	if (err)
		return err;
	qp->uar = &dev->uar;
	qp->sq.wr_ids = kvmalloc_array(qp->sq.slots + qp->rq.slots, sizeof(u64), GFP_KERNEL);
	if (!qp->sq.wr_ids)
		return -ENOMEM;
	qp->rq.wr_ids = qp->sq.wr_ids + qp->sq.slots;
	return mlx4_ib_alloc_ring(dev, &qp->ring, mlx4_ib_place_queues(qp)) ?:
	       qp->ib.srq ? 0 : mlx4_ib_alloc_record(dev, &qp->record, 1);
}

/* libmlx4 chooses the send queue's shape, and reports its capacity to the program. */
static int mlx4_ib_pin_qp_memory(struct mlx4_ib_dev *dev, struct mlx4_ib_qp *qp,
				 const struct ib_qp_cap *cap, struct ib_udata *udata)
{
	const struct mlx4_caps *caps = &dev->core->caps;
	struct mlx4_ib_create_qp request;
	int err;

	err = ib_copy_from_udata(&request, udata, sizeof(request));
	if (err)
		return err;
	if (request.inl_recv_sz)
		return -EOPNOTSUPP;
	if (request.log_sq_bb_count > ilog2(caps->max_wqes) ||
	    request.log_sq_stride < ilog2(MLX4_IB_PIECE) ||
	    request.log_sq_stride > order_base_2(caps->max_sq_desc_sz))
		return -EINVAL;

	qp->uar = &mlx4_ib_caller(udata)->uar;
	qp->no_prefetch = request.sq_no_prefetch;
	qp->sq.slots = BIT(request.log_sq_bb_count);
	qp->sq.stride_shift = request.log_sq_stride;
	qp->sq.max_wr = cap->max_send_wr;
	qp->sq.max_sge = cap->max_send_sge;
	qp->max_inline = cap->max_inline_data;
	err = qp->ib.srq ? 0 : mlx4_ib_pin_record(dev, &qp->record, 1, request.db_addr);
	return err ?: mlx4_ib_pin_ring(dev, &qp->ring, mlx4_ib_place_queues(qp), request.buf_addr);
}

static void mlx4_ib_free_qp_memory(struct mlx4_ib_dev *dev, struct mlx4_ib_qp *qp)
{
	mlx4_ib_free_ring(dev, &qp->ring);
	mlx4_ib_free_record(dev, &qp->record);
	kvfree(qp->sq.wr_ids);
	mlx4_ib_uncharge(dev, qp->is_user, MLX4_IB_QPS, 1);
}

/* The special QPs have fixed numbers: QP0 of each port, then QP1 of each. */
static int mlx4_ib_number_qp(struct mlx4_ib_dev *dev, struct mlx4_ib_qp *qp)
{
	struct mlx4_dev *core = dev->core;
	int qpn, err;

	qp->hw.event = mlx4_ib_qp_event;
	qp->hw.usage = qp->is_user ? MLX4_RES_USAGE_USER_VERBS : MLX4_RES_USAGE_DRIVER;
	if (mlx4_ib_qp_is_special(qp)) {
		qp->ib.qp_num = qp->ib.qp_type == IB_QPT_GSI;
		qpn = core->phys_caps.base_sqpn + qp->ib.qp_num * MLX4_MAX_PORTS;
		return mlx4_qp_alloc(core, qpn + qp->settings.port - 1, &qp->hw);
	}

	err = mlx4_qp_reserve_range(core, 1, 1, &qpn, 0, qp->hw.usage);
	if (err)
		return err;
	qp->ib.qp_num = qpn;
	err = mlx4_qp_alloc(core, qpn, &qp->hw);
	if (err)
		mlx4_qp_release_range(core, qpn, 1);
	return err;
}

/* For flushing, if the adapter fails */
static void mlx4_ib_list_wq(struct mlx4_ib_qp *qp, struct mlx4_ib_wq *wq, struct ib_cq *ibcq)
{
	spin_lock_init(&wq->lock);
	wq->ibqp = &qp->ib;
	guard(spinlock)(&to_mlx4_cq(ibcq)->lock);
	list_add_tail(&wq->cq_node, &to_mlx4_cq(ibcq)->queues);
}

static void mlx4_ib_unlist_wq(struct mlx4_ib_wq *wq, struct ib_cq *ibcq)
{
	guard(spinlock)(&to_mlx4_cq(ibcq)->lock);
	list_del(&wq->cq_node);
}

int mlx4_ib_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *init, struct ib_udata *udata)
{
	struct mlx4_ib_dev *dev = to_mlx4_dev(ibqp->device);
	struct mlx4_ib_qp *qp = to_mlx4_qp(ibqp);
	int err;

	if (ibqp->qp_type > IB_QPT_UD || init->create_flags)
		return -EOPNOTSUPP;
	qp->settings.port = mlx4_ib_qp_is_special(qp) ? init->port_num : dev->first_ib_port;
	if (!mlx4_ib_is_ib_port(dev->core, qp->settings.port))
		return -EINVAL;
	qp->is_user = udata;
	qp->forced_send_flags = init->sq_sig_type == IB_SIGNAL_ALL_WR ? IB_SEND_SIGNALED : 0;
	mutex_init(&qp->mutex);
	INIT_LIST_HEAD(&qp->groups);

	err = mlx4_ib_size_rq(qp, &init->cap) ?: mlx4_ib_charge(dev, udata, MLX4_IB_QPS, 1);
	if (err)
		return err;
	err = udata ? mlx4_ib_pin_qp_memory(dev, qp, &init->cap, udata) :
		      mlx4_ib_alloc_qp_memory(dev, qp, &init->cap);
	err = err ?: mlx4_ib_number_qp(dev, qp);
	if (err) {
		mlx4_ib_free_qp_memory(dev, qp);
		return err;
	}
	init->cap = mlx4_ib_qp_cap(qp);
	if (udata)
		return 0;

	qp->takes_simple_wqes = mlx4_ib_qp_is_connected(qp) && qp->sq.max_sge &&
				!qp->forced_send_flags;
	guard(spinlock_irq)(&dev->qps_lock);
	mlx4_ib_list_wq(qp, &qp->sq, ibqp->send_cq);
	mlx4_ib_list_wq(qp, &qp->rq, ibqp->recv_cq);
	list_add_tail(&qp->node, &dev->kernel_qps);
	return 0;
}

int mlx4_ib_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata)
{
	struct mlx4_ib_dev *dev = to_mlx4_dev(ibqp->device);
	struct mlx4_ib_qp *qp = to_mlx4_qp(ibqp);
	bool number_is_free;

	mutex_lock(&qp->mutex);
	number_is_free = mlx4_ib_leave_groups(qp) && !mlx4_ib_qp_is_special(qp);
	mlx4_ib_reset_qp(qp);
	mutex_unlock(&qp->mutex);

	if (!qp->is_user) {
		spin_lock_irq(&dev->qps_lock);
		list_del(&qp->node);
		mlx4_ib_unlist_wq(&qp->sq, ibqp->send_cq);
		mlx4_ib_unlist_wq(&qp->rq, ibqp->recv_cq);
		spin_unlock_irq(&dev->qps_lock);
	}
	mlx4_qp_remove(dev->core, &qp->hw);
	mlx4_qp_free(dev->core, &qp->hw);
	if (number_is_free)
		mlx4_qp_release_range(dev->core, qp->hw.qpn, 1);
	mlx4_ib_free_qp_memory(dev, qp);
	return 0;
}
