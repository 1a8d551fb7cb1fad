// SPDX-License-Identifier: GPL-2.0
/* Creating and destroying QPs */

#include <linux/slab.h>
#include <uapi/rdma/mthca-abi.h>

#include "../dev.h"
#include "../mem/db.h"
#include "../mem/ring.h"
#include "../prm/doorbell.h"
#include "../prm/wqe.h"
#include "flush.h"
#include "mr.h"
#include "pd.h"
#include "post.h"
#include "qp.h"
#include "qp_create.h"
#include "qp_modify.h"
#include "ucontext.h"
#include "wq.h"

static void mthca_size_wq(struct mthca_qp *qp, struct mthca_wq *wq, u32 wqes, u32 max_sge,
			  u32 overhead)
{
	wq->ibqp = &qp->ib;
	wq->size = mthca_ring_slots(to_mthca_dev(qp->ib.device), qp->ucontext, wqes);
	wq->max_sge = max_sge;
	wq->stride_shift = mthca_stride_shift(overhead + max_sge * MTHCA_UNIT);
}

static u32 mthca_wq_bytes(const struct mthca_wq *wq)
{
	return wq->size << wq->stride_shift;
}

static u32 mthca_qp_ring_size(const struct mthca_qp *qp)
{
	return qp->sq.offset + mthca_wq_bytes(&qp->sq);
}

static u32 mthca_room_in_wqe(struct mthca_dev *dev, const struct mthca_wq *wq, u32 overhead)
{
	return min(1U << wq->stride_shift, dev->limits.wqe_size) - overhead;
}

/*
 * These rules must match libmthca's, which has sized its ring already. The
 * capacities are raised to all that fits in a WQE.
 */
static int mthca_size_user_qp(struct mthca_dev *dev, struct mthca_qp *qp,
			      const struct ib_qp_cap *cap)
{
	u32 overhead = mthca_send_overhead(qp->ib.qp_type);
	u32 header = sizeof(struct mthca_ctrl_seg);
	u32 units = DIV_ROUND_UP(cap->max_inline_data + sizeof(__be32), MTHCA_UNIT), room;

	if (cap->max_inline_data > dev->limits.wqe_size - overhead - sizeof(__be32))
		return -EINVAL;
	mthca_size_wq(qp, &qp->sq, cap->max_send_wr, max(cap->max_send_sge, units), overhead);
	mthca_size_wq(qp, &qp->rq, cap->max_recv_wr, cap->max_recv_sge, header);

	room = mthca_room_in_wqe(dev, &qp->sq, overhead);
	qp->max_inline = room - sizeof(__be32);
	qp->sq.max_sge = min(room >> MTHCA_UNIT_SHIFT, dev->limits.sges);
	qp->rq.max_sge = min(mthca_room_in_wqe(dev, &qp->rq, header) >> MTHCA_UNIT_SHIFT,
			     dev->limits.sges);
	return 0;
}

static int mthca_size_kernel_qp(struct mthca_dev *dev, struct mthca_qp *qp,
				const struct ib_qp_cap *cap)
{
	u32 av_room = qp->ib.qp_type == IB_QPT_UD ? dev->gen->av_room : 0;

	if (cap->max_inline_data)
		return -EINVAL;
	mthca_size_wq(qp, &qp->sq, max(cap->max_send_wr, 1), cap->max_send_sge,
		      mthca_send_overhead(qp->ib.qp_type) + av_room);
	mthca_size_wq(qp, &qp->rq, cap->max_recv_wr, cap->max_recv_sge,
		      sizeof(struct mthca_ctrl_seg));
	qp->takes_simple_wqes = mthca_qp_is_connected(qp) && qp->sq.max_sge &&
				!dev->gen->prepare_send_wqe;
	return 0;
}

static int mthca_size_qp(struct mthca_dev *dev, struct mthca_qp *qp, struct ib_qp_cap *cap)
{
	const struct mthca_limits *limits = &dev->limits;
	int err;

	if (qp->ib.srq && !qp->ucontext) {
		cap->max_recv_wr = 0;
		cap->max_recv_sge = 0;
	}
	if (max(cap->max_send_wr, cap->max_recv_wr) > limits->qp_wqes ||
	    max(cap->max_send_sge, cap->max_recv_sge) > limits->sges ||
	    mthca_send_overhead(qp->ib.qp_type) + cap->max_send_sge * MTHCA_UNIT > limits->wqe_size)
		return -EINVAL;
	err = qp->ucontext ? mthca_size_user_qp(dev, qp, cap) : mthca_size_kernel_qp(dev, qp, cap);
	if (err)
		return err;

	spin_lock_init(&qp->sq.lock);
	spin_lock_init(&qp->rq.lock);
	qp->sq.offset = ALIGN(mthca_wq_bytes(&qp->rq), BIT(qp->sq.stride_shift));
	*cap = mthca_qp_cap(qp);
	return 0;
}

/* Links the WQEs in a circle. A send WQE's link is rewritten when the next one is posted. */
static void mthca_link_wqes(struct mthca_dev *dev, struct mthca_qp *qp, struct mthca_wq *wq)
{
	u32 units = min(1U << wq->stride_shift, dev->limits.wqe_size) / MTHCA_UNIT;

	for (u32 i = 0; i < wq->size; i++) {
		struct mthca_ctrl_seg *wqe = mthca_ring_at(&qp->ring, mthca_wqe_offset(wq, i));

		wqe->next = cpu_to_be32(mthca_wqe_offset(wq, i + 1));
		if (wq == &qp->sq)
			continue;
		wqe->next |= cpu_to_be32(dev->gen->recv_link_flags);
		wqe->next_size = cpu_to_be32(units);
		mthca_init_scatter_list(wqe, wq->stride_shift);
	}
}

static int mthca_qp_alloc_ring(struct mthca_dev *dev, struct mthca_qp *qp)
{
	int err;

	qp->sq.wr_ids = kvcalloc(qp->sq.size + qp->rq.size, sizeof(u64), GFP_KERNEL);
	if (!qp->sq.wr_ids)
		return -ENOMEM;
	qp->rq.wr_ids = qp->sq.wr_ids + qp->sq.size;

	err = mthca_alloc_ring(&dev->tpt, &qp->ring, mthca_qp_ring_size(qp),
			       to_mthca_pd(qp->ib.pd)->pdn, 0);
	if (err) {
		kvfree(qp->sq.wr_ids);
		return err;
	}
	mthca_link_wqes(dev, qp, &qp->sq);
	mthca_link_wqes(dev, qp, &qp->rq);
	return 0;
}

static int mthca_qp_map_user(struct mthca_qp *qp, struct ib_udata *udata)
{
	struct mthca_create_qp given;

	return ib_copy_from_udata(&given, udata, sizeof(given)) ?:
	       mthca_check_user_ring(qp->ucontext, &qp->ring, given.lkey, mthca_qp_ring_size(qp),
				     to_mthca_pd(qp->ib.pd)->pdn, false) ?:
	       mthca_map_user_db(qp->ucontext, &qp->sq.db, given.sq_db_page, given.sq_db_index) ?:
	       mthca_map_user_db(qp->ucontext, &qp->rq.db, given.rq_db_page, given.rq_db_index);
}

/* For kernel QPs only */
static int mthca_qp_start_queues(struct mthca_dev *dev, struct mthca_qp *qp)
{
	int err = mthca_alloc_db(&dev->db_table, &qp->sq.db, DB_TYPE_SQ, qp->qpn) ?:
		  mthca_alloc_db(&dev->db_table, &qp->rq.db, DB_TYPE_RQ, qp->qpn);

	if (!err)
		mthca_link_to_cqs(qp);
	return err;
}

static void mthca_qp_free_memory(struct mthca_dev *dev, struct mthca_qp *qp)
{
	mthca_free_db(&dev->db_table, &qp->rq.db);
	mthca_free_db(&dev->db_table, &qp->sq.db);
	mthca_free_ring(&dev->tpt, &qp->ring);
	kvfree(qp->sq.wr_ids);
}

/* Allocates the QPN, and maps ICM for the QP's QPC, EQPC and RDB entries. */
static int mthca_qp_add_contexts(struct mthca_dev *dev, struct mthca_qp *qp)
{
	int err;

	if (mthca_qp_is_special(qp)) {
		qp->qpn = mthca_special_qpn(dev, qp->ib.qp_type, qp->port);
		err = mthca_table_add_at(&dev->tables[MTHCA_QPC], qp, qp->qpn);
	} else {
		err = mthca_table_add(&dev->tables[MTHCA_QPC], qp->ucontext, qp, &qp->qpn);
	}
	if (err)
		return err;

	err = mthca_table_get(&dev->tables[MTHCA_EQPC], qp->qpn, 1);
	if (err)
		goto remove;
	err = mthca_table_get(&dev->tables[MTHCA_RDB], qp->qpn, 1);
	if (err)
		goto put_eqpc;
	return 0;

put_eqpc:
	mthca_table_put(&dev->tables[MTHCA_EQPC], qp->qpn, 1);
remove:
	mthca_remove_queue(dev, MTHCA_QPC, qp->qpn);
	return err;
}

static void mthca_qp_remove_contexts(struct mthca_dev *dev, struct mthca_qp *qp)
{
	mthca_table_put(&dev->tables[MTHCA_RDB], qp->qpn, 1);
	mthca_table_put(&dev->tables[MTHCA_EQPC], qp->qpn, 1);
	mthca_remove_queue(dev, MTHCA_QPC, qp->qpn);
}

int mthca_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *attr, struct ib_udata *udata)
{
	struct mthca_dev *dev = to_mthca_dev(ibqp->device);
	struct mthca_qp *qp = to_mthca_qp(ibqp);
	int err;

	if (attr->create_flags ||
	    (!mthca_qp_is_special(qp) && !mthca_qp_is_connected(qp) && ibqp->qp_type != IB_QPT_UD))
		return -EOPNOTSUPP;
	if (mthca_qp_is_special(qp)) {
		if (!rdma_is_port_valid(ibqp->device, attr->port_num))
			return -EINVAL;
		qp->port = attr->port_num;
	}
	mutex_init(&qp->mutex);
	qp->ucontext = mthca_udata_ucontext(udata);
	qp->state = IB_QPS_RESET;
	qp->signal_all = attr->sq_sig_type == IB_SIGNAL_ALL_WR;

	err = mthca_size_qp(dev, qp, &attr->cap) ?:
	      udata ? mthca_qp_map_user(qp, udata) : mthca_qp_alloc_ring(dev, qp);
	if (err)
		return err;
	err = mthca_qp_add_contexts(dev, qp);
	if (err)
		goto free_memory;
	err = udata ? 0 : mthca_qp_start_queues(dev, qp);
	if (err)
		goto remove_contexts;

	ibqp->qp_num = mthca_qp_is_special(qp) ? ibqp->qp_type == IB_QPT_GSI : qp->qpn;
	return 0;

remove_contexts:
	mthca_qp_remove_contexts(dev, qp);
free_memory:
	mthca_qp_free_memory(dev, qp);
	return err;
}

int mthca_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata)
{
	struct mthca_dev *dev = to_mthca_dev(ibqp->device);
	struct mthca_qp *qp = to_mthca_qp(ibqp);

	if (!qp->ucontext)
		mthca_unlink_from_cqs(qp);
	scoped_guard(mutex, &qp->mutex)
		mthca_reset_qp(qp, true);
	mthca_qp_remove_contexts(dev, qp);
	mthca_qp_free_memory(dev, qp);
	return 0;
}
