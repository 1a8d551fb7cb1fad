// SPDX-License-Identifier: GPL-2.0
/* Creating and destroying queue pairs */

#include <linux/slab.h>

#include "mthca.h"

/* A pair of numbers is set aside for each kind, even on a chip with one port. */
static u32 special_qpn(struct mthca_dev *dev, enum ib_qp_type type, u32 port)
{
	return dev->special_qpn + (type == IB_QPT_GSI ? MTHCA_MAX_PORTS : 0) + port - 1;
}

static void release_special(struct mthca_dev *dev, enum ib_qp_type type)
{
	mthca_cmd_reclaim(dev, MTHCA_CMD(CONF_SPECIAL_QP, .op_modifier = type == IB_QPT_GSI));
}

static int claim_special(struct mthca_dev *dev, enum ib_qp_type type)
{
	return mthca_cmd(dev, MTHCA_CMD(CONF_SPECIAL_QP, .op_modifier = type == IB_QPT_GSI,
					.modifier = special_qpn(dev, type, 1)));
}

/* From here on firmware passes every management packet to the host. */
int mthca_claim_special_qps(struct mthca_dev *dev)
{
	struct mthca_table *table = &dev->tables[MTHCA_QPC];
	int err;

	dev->special_qpn = ALIGN(table->reserved, 2);
	table->first_free = dev->special_qpn + 2 * MTHCA_MAX_PORTS;

	err = claim_special(dev, IB_QPT_SMI);
	if (err)
		return err;
	err = claim_special(dev, IB_QPT_GSI);
	if (err)
		release_special(dev, IB_QPT_SMI);
	return err;
}

void mthca_release_special_qps(struct mthca_dev *dev)
{
	release_special(dev, IB_QPT_GSI);
	release_special(dev, IB_QPT_SMI);
}

static void shape_wq(struct mthca_qp *qp, struct mthca_wq *wq, u32 wqes, u32 max_sge, u32 overhead)
{
	wq->qp = qp;
	wq->size = mthca_ring_slots(to_mthca_dev(qp->ib.device), qp->context, wqes);
	wq->max_sge = max_sge;
	wq->stride_shift = mthca_stride_shift(overhead + max_sge * MTHCA_UNIT);
}

static u32 wq_bytes(const struct mthca_wq *wq)
{
	return wq->size << wq->stride_shift;
}

static u32 ring_size(const struct mthca_qp *qp)
{
	return qp->sq.offset + wq_bytes(&qp->sq);
}

static u32 room_in_wqe(struct mthca_dev *dev, const struct mthca_wq *wq, u32 overhead)
{
	return min(1U << wq->stride_shift, dev->limits.wqe_size) - overhead;
}

/* libmthca has laid its rings out by these rules already, and is granted all that fits. */
static int shape_for_process(struct mthca_dev *dev, struct mthca_qp *qp,
			     const struct ib_qp_cap *cap)
{
	u32 overhead = mthca_send_overhead(qp->ib.qp_type);
	u32 header = sizeof(struct mthca_wqe_header);
	u32 units = DIV_ROUND_UP(cap->max_inline_data + sizeof(__be32), MTHCA_UNIT), room;

	if (cap->max_inline_data > dev->limits.wqe_size - overhead - sizeof(__be32))
		return -EINVAL;
	shape_wq(qp, &qp->sq, cap->max_send_wr, max(cap->max_send_sge, units), overhead);
	shape_wq(qp, &qp->rq, cap->max_recv_wr, cap->max_recv_sge, header);

	room = room_in_wqe(dev, &qp->sq, overhead);
	qp->max_inline = room - sizeof(__be32);
	qp->sq.max_sge = min(room >> MTHCA_UNIT_SHIFT, dev->limits.sges);
	qp->rq.max_sge = min(room_in_wqe(dev, &qp->rq, header) >> MTHCA_UNIT_SHIFT,
			     dev->limits.sges);
	return 0;
}

static int shape_for_kernel(struct mthca_dev *dev, struct mthca_qp *qp, const struct ib_qp_cap *cap)
{
	u32 vector = qp->ib.qp_type == IB_QPT_UD ? dev->gen->vector_room : 0;

	if (cap->max_inline_data)
		return -EINVAL;
	shape_wq(qp, &qp->sq, max(cap->max_send_wr, 1), cap->max_send_sge,
		 mthca_send_overhead(qp->ib.qp_type) + vector);
	shape_wq(qp, &qp->rq, cap->max_recv_wr, cap->max_recv_sge, sizeof(struct mthca_wqe_header));
	return 0;
}

static int shape_queues(struct mthca_dev *dev, struct mthca_qp *qp, struct ib_qp_cap *cap)
{
	const struct mthca_limits *limits = &dev->limits;
	int err;

	if (qp->ib.srq && !qp->context) {
		cap->max_recv_wr = 0;
		cap->max_recv_sge = 0;
	}
	if (max(cap->max_send_wr, cap->max_recv_wr) > limits->qp_wqes ||
	    max(cap->max_send_sge, cap->max_recv_sge) > limits->sges ||
	    mthca_send_overhead(qp->ib.qp_type) + cap->max_send_sge * MTHCA_UNIT > limits->wqe_size)
		return -EINVAL;
	err = qp->context ? shape_for_process(dev, qp, cap) : shape_for_kernel(dev, qp, cap);
	if (err)
		return err;

	spin_lock_init(&qp->sq.lock);
	spin_lock_init(&qp->rq.lock);
	qp->sq.offset = ALIGN(wq_bytes(&qp->rq), BIT(qp->sq.stride_shift));
	*cap = mthca_capacities(qp);
	return 0;
}

/* Closes a queue into a ring. A send's link is rewritten when its successor is posted. */
static void link_wq(struct mthca_dev *dev, struct mthca_qp *qp, struct mthca_wq *wq)
{
	u32 units = min(1U << wq->stride_shift, dev->limits.wqe_size) / MTHCA_UNIT;

	for (u32 i = 0; i < wq->size; i++) {
		struct mthca_wqe_header *wqe = mthca_ring_at(&qp->ring, mthca_wqe_offset(wq, i));

		wqe->next = cpu_to_be32(mthca_wqe_offset(wq, i + 1));
		if (wq == &qp->sq)
			continue;
		wqe->next |= cpu_to_be32(dev->gen->recv_link_flags);
		wqe->next_size = cpu_to_be32(units);
	}
}

static int alloc_queues(struct mthca_dev *dev, struct mthca_qp *qp)
{
	int err;

	qp->sq.wr_ids = kvcalloc(qp->sq.size + qp->rq.size, sizeof(u64), GFP_KERNEL);
	if (!qp->sq.wr_ids)
		return -ENOMEM;
	qp->rq.wr_ids = qp->sq.wr_ids + qp->sq.size;

	err = mthca_alloc_ring(dev, &qp->ring, ring_size(qp), to_mthca_pd(qp->ib.pd)->number, 0);
	if (err) {
		kvfree(qp->sq.wr_ids);
		return err;
	}
	link_wq(dev, qp, &qp->sq);
	link_wq(dev, qp, &qp->rq);
	return 0;
}

static int adopt_queues(struct mthca_qp *qp, struct ib_udata *udata)
{
	struct mthca_create_qp given;

	return ib_copy_from_udata(&given, udata, sizeof(given)) ?:
	       mthca_adopt_ring(qp->context, &qp->ring, given.lkey, ring_size(qp),
				to_mthca_pd(qp->ib.pd)->number, false) ?:
	       mthca_adopt_record(qp->context, &qp->sq.record, given.sq_db_page,
				  given.sq_db_index) ?:
	       mthca_adopt_record(qp->context, &qp->rq.record, given.rq_db_page, given.rq_db_index);
}

/* The kernel's queues only */
static int start_queues(struct mthca_dev *dev, struct mthca_qp *qp)
{
	int err = mthca_alloc_record(dev, &qp->sq.record, RECORD_SEND, qp->number) ?:
		  mthca_alloc_record(dev, &qp->rq.record, RECORD_RECV, qp->number);

	if (!err)
		mthca_link_to_cqs(qp);
	return err;
}

static void free_queues(struct mthca_dev *dev, struct mthca_qp *qp)
{
	mthca_free_record(dev, &qp->rq.record);
	mthca_free_record(dev, &qp->sq.record);
	mthca_free_ring(dev, &qp->ring);
	kvfree(qp->sq.wr_ids);
}

/* Gives the QP its number, and backs the three tables that firmware keeps for it. */
static int add_contexts(struct mthca_dev *dev, struct mthca_qp *qp)
{
	int err;

	if (mthca_is_special(qp)) {
		qp->number = special_qpn(dev, qp->ib.qp_type, qp->port);
		err = mthca_table_add_at(dev, MTHCA_QPC, qp, qp->number);
	} else {
		err = mthca_table_add(dev, MTHCA_QPC, qp->context, qp, &qp->number);
	}
	if (err)
		return err;

	err = mthca_table_get(dev, MTHCA_EQPC, qp->number, 1);
	if (err)
		goto remove;
	err = mthca_table_get(dev, MTHCA_RDB, qp->number, 1);
	if (err)
		goto put_extended;
	return 0;

put_extended:
	mthca_table_put(dev, MTHCA_EQPC, qp->number, 1);
remove:
	mthca_table_remove(dev, MTHCA_QPC, qp->number);
	return err;
}

static void remove_contexts(struct mthca_dev *dev, struct mthca_qp *qp)
{
	mthca_table_put(dev, MTHCA_RDB, qp->number, 1);
	mthca_table_put(dev, MTHCA_EQPC, qp->number, 1);
	mthca_table_remove(dev, MTHCA_QPC, qp->number);
}

int mthca_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *attr, struct ib_udata *udata)
{
	struct mthca_dev *dev = to_mthca_dev(ibqp->device);
	struct mthca_qp *qp = to_mthca_qp(ibqp);
	int err;

	if (attr->create_flags ||
	    (!mthca_is_special(qp) && !mthca_is_connected(qp) && ibqp->qp_type != IB_QPT_UD))
		return -EOPNOTSUPP;
	if (mthca_is_special(qp)) {
		if (!rdma_is_port_valid(ibqp->device, attr->port_num))
			return -EINVAL;
		qp->port = attr->port_num;
	}
	mutex_init(&qp->mutex);
	qp->context = mthca_caller(udata);
	qp->state = IB_QPS_RESET;
	qp->signal_all = attr->sq_sig_type == IB_SIGNAL_ALL_WR;

	err = shape_queues(dev, qp, &attr->cap) ?:
	      udata ? adopt_queues(qp, udata) : alloc_queues(dev, qp);
	if (err)
		return err;
	err = add_contexts(dev, qp);
	if (err)
		goto free_queues;
	err = udata ? 0 : start_queues(dev, qp);
	if (err)
		goto remove_contexts;

	ibqp->qp_num = mthca_is_special(qp) ? ibqp->qp_type == IB_QPT_GSI : qp->number;
	return 0;

remove_contexts:
	remove_contexts(dev, qp);
free_queues:
	free_queues(dev, qp);
	return err;
}

int mthca_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata)
{
	struct mthca_dev *dev = to_mthca_dev(ibqp->device);
	struct mthca_qp *qp = to_mthca_qp(ibqp);

	if (!qp->context)
		mthca_unlink_from_cqs(qp);
	scoped_guard(mutex, &qp->mutex)
		mthca_reset_qp(qp);
	remove_contexts(dev, qp);
	free_queues(dev, qp);
	return 0;
}
