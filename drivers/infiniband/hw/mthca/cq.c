// SPDX-License-Identifier: GPL-2.0
/* Completion queues */

#include "mthca.h"

static struct mthca_cqe *cqe_at(struct mthca_cq *cq, u32 index)
{
	return mthca_ring_at(&cq->ring, (index & cq->mask) * sizeof(struct mthca_cqe));
}

/* The entry at @index if the adapter has written it, else NULL */
static struct mthca_cqe *written_cqe(struct mthca_cq *cq, u32 index)
{
	struct mthca_cqe *cqe = cqe_at(cq, index);

	if (READ_ONCE(cqe->owner) & MTHCA_OWNER_HARDWARE)
		return NULL;
	/* The owner bit, then the rest of the entry */
	dma_rmb();
	return cqe;
}

static void consume_cqe(struct mthca_cq *cq, struct mthca_cqe *cqe)
{
	WRITE_ONCE(cqe->owner, MTHCA_OWNER_HARDWARE);
	cq->consumed++;
}

static void report_consumed(struct mthca_cq *cq, u32 since)
{
	if (cq->consumed != since)
		to_mthca_dev(cq->ib.device)->gen->cq_consumed(cq, cq->consumed - since);
}

static bool is_error(const struct mthca_cqe *cqe)
{
	return cqe->opcode >= CQE_RECV_ERROR;
}

static bool is_send(const struct mthca_cqe *cqe)
{
	return is_error(cqe) ? cqe->opcode == CQE_SEND_ERROR : cqe->flags & CQE_IS_SEND;
}

static u64 retire_wqes(struct mthca_wq *wq, u32 last)
{
	u64 wr_id = wq->wr_ids[last & (wq->size - 1)];

	/* The ID, then the tail that lets a poster overwrite it */
	smp_store_release(&wq->tail, last + 1);
	return wr_id;
}

/* A send's completion also stands for the unsignalled ones before it. */
static __always_inline u64 retire(struct mthca_qp *qp, const struct mthca_cqe *cqe)
{
	u32 offset = be32_to_cpu(cqe->wqe);
	struct mthca_wq *sq = &qp->sq;

	if (is_send(cqe)) {
		u32 slot = (offset - sq->offset) >> sq->stride_shift;

		return retire_wqes(sq, sq->tail + ((slot - sq->tail) & (sq->size - 1)));
	}
	if (qp->ib.srq)
		return mthca_retire_srq_wqe(to_mthca_srq(qp->ib.srq), offset);
	return retire_wqes(&qp->rq, qp->rq.tail);
}

static void decode_error(const struct mthca_cqe *cqe, struct ib_wc *wc)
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

static void decode_send(const struct mthca_cqe *cqe, struct ib_wc *wc)
{
	if (cqe->opcode == WQE_SEND || cqe->opcode == WQE_SEND_IMM)
		wc->opcode = IB_WC_SEND;
	else
		wc->opcode = cqe->opcode == WQE_RDMA_READ ? IB_WC_RDMA_READ : IB_WC_RDMA_WRITE;
}

static void decode_source(const struct mthca_cqe *cqe, struct ib_wc *wc)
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

static inline void decode_receive(struct mthca_qp *qp, const struct mthca_cqe *cqe,
				  struct ib_wc *wc)
{
	u8 operation = cqe->opcode & CQE_OPERATION;
	bool written = operation == BTH_WRITE_LAST_IMM || operation == BTH_WRITE_ONLY_IMM;

	wc->opcode = written ? IB_WC_RECV_RDMA_WITH_IMM : IB_WC_RECV;
	if (unlikely(!mthca_is_connected(qp)))
		decode_source(cqe, wc);

	/* QP1 claims immediate data, but that word holds the P_Key index. */
	if ((written || operation == BTH_SEND_LAST_IMM || operation == BTH_SEND_ONLY_IMM) &&
	    !mthca_is_special(qp)) {
		wc->wc_flags |= IB_WC_WITH_IMM;
		wc->ex.imm_data = cqe->extra;
	}
}

static __always_inline void decode(struct mthca_qp *qp, const struct mthca_cqe *cqe,
				   struct ib_wc *wc)
{
	wc->qp = &qp->ib;
	wc->wr_id = retire(qp, cqe);
	wc->status = IB_WC_SUCCESS;
	wc->wc_flags = 0;
	wc->byte_len = be32_to_cpu(cqe->byte_count);

	if (unlikely(is_error(cqe)))
		decode_error(cqe, wc);
	else if (cqe->flags & CQE_IS_SEND)
		decode_send(cqe, wc);
	else
		decode_receive(qp, cqe, wc);
}

/* Returns whether the entry stays, to report the next request as well. */
static bool take_error(struct mthca_qp *qp, struct mthca_cqe *cqe, struct ib_wc *wc)
{
	const struct mthca_generation *gen = to_mthca_dev(qp->ib.device)->gen;
	struct mthca_cqe present = *cqe;
	bool stays = false;

	/* First, since decoding gives the request's slot back */
	if (gen->extend_error && (is_send(cqe) || !qp->ib.srq))
		stays = gen->extend_error(is_send(cqe) ? &qp->sq : &qp->rq, cqe);
	decode(qp, &present, wc);
	return stays;
}

/* Most CQs serve one QP, which then needs no lookup. */
static struct mthca_qp *first_qp(struct mthca_cq *cq)
{
	struct mthca_wq *wq = list_first_entry_or_null(&cq->queues, struct mthca_wq, cq_node);

	return wq ? wq->qp : NULL;
}

/* A QP outlives its entries: it takes this lock to purge them before it goes. */
int mthca_poll_cq(struct ib_cq *ibcq, int max, struct ib_wc *wc)
{
	struct mthca_dev *dev = to_mthca_dev(ibcq->device);
	struct mthca_cq *cq = to_mthca_cq(ibcq);
	struct mthca_cqe *cqe;
	struct mthca_qp *qp;
	unsigned long flags;
	int count = 0;
	bool stopped;
	u32 start;

	spin_lock_irqsave(&cq->lock, flags);
	/* The state, then the entries: flushing must not overtake the adapter's last one. */
	stopped = smp_load_acquire(&dev->state) == MTHCA_STOPPED;
	start = cq->consumed;
	qp = first_qp(cq);
	while (count < max && (cqe = written_cqe(cq, cq->consumed))) {
		u32 qpn = be32_to_cpu(cqe->qpn);

		if (!qp || qp->number != qpn)
			qp = mthca_table_find(dev, MTHCA_QPC, qpn);
		if (unlikely(!qp))
			mthca_warn_limited(dev, "dropped a completion of unknown QP 0x%x\n", qpn);
		else if (likely(!is_error(cqe)))
			decode(qp, cqe, &wc[count++]);
		else if (take_error(qp, cqe, &wc[count++]))
			continue;
		consume_cqe(cq, cqe);
	}
	report_consumed(cq, start);
	if (unlikely(stopped))
		count += mthca_poll_flushed(cq, max - count, wc + count);
	spin_unlock_irqrestore(&cq->lock, flags);
	return count;
}

/* The adapter fires at once for entries already written, so no event is ever missed. */
int mthca_arm_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags flags)
{
	bool solicited = (flags & IB_CQ_SOLICITED_MASK) == IB_CQ_SOLICITED;
	struct mthca_cq *cq = to_mthca_cq(ibcq);

	WRITE_ONCE(cq->armed, true);
	to_mthca_dev(ibcq->device)->gen->arm_cq(cq, solicited);
	return 0;
}

/*
 * Removes the entries of a QP that has been reset, and so gets no more. The
 * others move up, in order, to meet those that the adapter may be adding.
 */
void mthca_purge_cq(struct mthca_cq *cq, struct mthca_qp *qp)
{
	unsigned long flags;
	u32 start, end, keep;

	spin_lock_irqsave(&cq->lock, flags);
	start = cq->consumed;
	for (end = start; end - start <= cq->mask && written_cqe(cq, end);)
		end++;

	for (keep = end; end != start;) {
		struct mthca_cqe *cqe = cqe_at(cq, --end);

		if (be32_to_cpu(cqe->qpn) != qp->number)
			*cqe_at(cq, --keep) = *cqe;
		else if (qp->ib.srq && !is_send(cqe))
			retire(qp, cqe);
	}

	while (cq->consumed != keep)
		consume_cqe(cq, cqe_at(cq, cq->consumed));
	report_consumed(cq, start);
	spin_unlock_irqrestore(&cq->lock, flags);
}

static int start_cq(struct mthca_dev *dev, struct mthca_cq *cq)
{
	struct mthca_cq_context context = {
		.flags = cpu_to_be32(CQC_TRANSLATE),
		.log_size_uar = cpu_to_be32(FIELD_PREP(CQC_LOG_SIZE, hweight32(cq->mask)) |
					    mthca_uar_of(dev, cq->context)),
		.error_eqn = cpu_to_be32(dev->eqs[MTHCA_EQ_ASYNC].number),
		.completion_eqn = cpu_to_be32(cq->eq->number),
		.pd = cpu_to_be32(cq->context ? cq->context->cq_pd : dev->own_pd),
		.lkey = cpu_to_be32(cq->ring.lkey),
		.cqn = cpu_to_be32(cq->number),
		.consumer_record = cpu_to_be32(cq->consumer_record.index),
		.arm_record = cpu_to_be32(cq->arm_record.index),
	};

	return mthca_cmd(dev, MTHCA_CMD(SW2HW_CQ, .modifier = cq->number, MTHCA_IN(context)));
}

static size_t ring_size(u32 mask)
{
	return (mask + 1) * sizeof(struct mthca_cqe);
}

/* Returns 0 for a size that cannot be had. One entry of the ring stays empty. */
static u32 mask_for(struct mthca_dev *dev, u32 completions)
{
	return completions < dev->limits.cqes ? roundup_pow_of_two(completions + 1) - 1 : 0;
}

static int adopt_memory(struct mthca_cq *cq, struct ib_udata *udata)
{
	struct mthca_create_cq given;

	return ib_copy_from_udata(&given, udata, sizeof(given)) ?:
	       mthca_adopt_ring(cq->context, &cq->ring, given.lkey, ring_size(cq->mask), given.pdn,
				true) ?:
	       mthca_adopt_record(cq->context, &cq->consumer_record, given.set_db_page,
				  given.set_db_index) ?:
	       mthca_adopt_record(cq->context, &cq->arm_record, given.arm_db_page,
				  given.arm_db_index) ?:
	       ib_copy_to_udata(udata, &cq->number, sizeof(cq->number));
}

static void free_memory(struct mthca_dev *dev, struct mthca_cq *cq)
{
	mthca_free_record(dev, &cq->arm_record);
	mthca_free_record(dev, &cq->consumer_record);
	mthca_free_ring(dev, &cq->ring);
}

static int alloc_ring(struct mthca_dev *dev, struct mthca_cq *cq)
{
	int err = mthca_alloc_ring(dev, &cq->ring, ring_size(cq->mask), dev->own_pd,
				   IB_ACCESS_LOCAL_WRITE);

	for (u32 i = 0; !err && i <= cq->mask; i++)
		cqe_at(cq, i)->owner = MTHCA_OWNER_HARDWARE;
	return err;
}

static int alloc_records(struct mthca_dev *dev, struct mthca_cq *cq)
{
	return mthca_alloc_record(dev, &cq->consumer_record, RECORD_CQ_CONSUMER, cq->number) ?:
	       mthca_alloc_record(dev, &cq->arm_record, RECORD_CQ_ARM, cq->number);
}

int mthca_create_cq(struct ib_cq *ibcq, const struct ib_cq_init_attr *attr,
		    struct uverbs_attr_bundle *attrs)
{
	struct ib_udata *udata = attrs ? &attrs->driver_udata : NULL;
	struct mthca_dev *dev = to_mthca_dev(ibcq->device);
	struct mthca_cq *cq = to_mthca_cq(ibcq);
	int err;

	if (attr->flags)
		return -EOPNOTSUPP;
	cq->mask = mask_for(dev, attr->cqe);
	if (!cq->mask)
		return -EINVAL;

	ibcq->cqe = cq->mask;
	cq->context = mthca_caller(udata);
	cq->arm_sequence = 1;
	spin_lock_init(&cq->lock);
	INIT_LIST_HEAD(&cq->queues);

	err = udata ? 0 : alloc_ring(dev, cq);
	if (err)
		return err;
	err = mthca_table_add(dev, MTHCA_CQC, cq->context, cq, &cq->number);
	if (err)
		goto free_memory;
	cq->eq = mthca_join_eq(dev, attr->comp_vector);
	err = (udata ? adopt_memory(cq, udata) : alloc_records(dev, cq)) ?: start_cq(dev, cq);
	if (err)
		goto remove;
	return 0;

remove:
	atomic_inc(&cq->eq->room);
	mthca_table_remove(dev, MTHCA_CQC, cq->number);
free_memory:
	free_memory(dev, cq);
	return err;
}

/* The process moves the entries that are left in the old ring. No part of the kernel resizes. */
int mthca_resize_cq(struct ib_cq *ibcq, int cqe, struct ib_udata *udata)
{
	struct mthca_dev *dev = to_mthca_dev(ibcq->device);
	struct mthca_cq *cq = to_mthca_cq(ibcq);
	struct mthca_cq_context context = {};
	u32 mask = mask_for(dev, cqe);
	struct mthca_resize_cq given;
	struct mthca_ring ring = {};
	int err;

	if (!udata)
		return -EOPNOTSUPP;
	if (!mask)
		return -EINVAL;
	err = ib_copy_from_udata(&given, udata, sizeof(given)) ?:
	      mthca_adopt_ring(cq->context, &ring, given.lkey, ring_size(mask), cq->context->cq_pd,
			       true);
	if (err)
		return err;

	context.log_size_uar = cpu_to_be32(FIELD_PREP(CQC_LOG_SIZE, hweight32(mask)));
	context.lkey = cpu_to_be32(ring.lkey);
	err = mthca_cmd(dev, MTHCA_CMD(RESIZE_CQ, .modifier = cq->number, MTHCA_IN(context),
				       .op_modifier = RESIZE_KEEP_COUNTERS,
				       .routine_status = MTHCA_STATUS_TOO_SMALL));
	if (err)
		return err;
	cq->ring = ring;
	cq->mask = mask;
	ibcq->cqe = mask;
	return 0;
}

/* A completion handler may poll and arm, so the handlers end before the ring and records go. */
int mthca_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata)
{
	struct mthca_dev *dev = to_mthca_dev(ibcq->device);
	struct mthca_cq *cq = to_mthca_cq(ibcq);

	mthca_cmd_reclaim(dev, MTHCA_CMD(HW2SW_CQ, .modifier = cq->number, .has_output = true));
	atomic_inc(&cq->eq->room);
	mthca_table_remove(dev, MTHCA_CQC, cq->number);
	free_memory(dev, cq);
	return 0;
}
