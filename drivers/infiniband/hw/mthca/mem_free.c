// SPDX-License-Identifier: GPL-2.0
/* What only the mem-free adapters need: Sinai, and Arbel in its native mode */

#include "mthca.h"

int mthca_start_firmware(struct mthca_dev *dev)
{
	int err;

	/* Firmware expects this first. Its tables stay in host memory either way. */
	err = mthca_cmd(dev, MTHCA_CMD(ENABLE_LAM, .has_output = true,
				       .routine_status = MTHCA_STATUS_NO_LAM));
	if (err && err != -ENODATA)
		return err;

	err = mthca_lend_area(dev, &dev->fw.area, dev->fw.pages_wanted, MTHCA_OP_MAP_FA,
			      MTHCA_OP_UNMAP_FA);
	if (err)
		return err;

	err = mthca_cmd(dev, MTHCA_CMD(RUN_FW));
	if (err)
		mthca_stop_firmware(dev);
	return err;
}

void mthca_stop_firmware(struct mthca_dev *dev)
{
	mthca_reclaim_area(dev, &dev->fw.area, MTHCA_OP_UNMAP_FA);
}

static void read_firmware(struct mthca_dev *dev, const struct mthca_query_fw *fw)
{
	dev->fw.pages_wanted = be16_to_cpu(fw->pages);
	dev->fw.clear_interrupt = mthca_register_at(dev, fw->clear_interrupt);
	dev->fw.eq_arm = mthca_register_at(dev, fw->eq_arm);
	dev->fw.eq_index = mthca_register_at(dev, fw->eq_index);
}

static void read_limits(struct mthca_dev *dev, const u8 *box)
{
	struct mthca_limits *limits = &dev->limits;

	limits->eqes = mthca_limit_2n(box, DEV_LIM_LOG_EQES);
	limits->sges = min(limits->sges, mthca_limit(box, DEV_LIM_RECV_SGES));
	limits->wqe_size = min(limits->wqe_size, mthca_limit(box, DEV_LIM_RECV_WQE_SIZE));
	limits->mpt_size = mthca_limit(box, DEV_LIM_MPT_SIZE);
	limits->uarc_size = MTHCA_UARC_SIZE;
	limits->mtts = DIV_ROUND_UP(limits->mtts, limits->segment_pages);
	limits->reserved_mtts = DIV_ROUND_UP(limits->reserved_mtts, limits->segment_pages);
	dev->contexts_room = (u64)mthca_limit(box, DEV_LIM_ICM_SIZE_HIGH) << 32 |
			     mthca_limit(box, DEV_LIM_ICM_SIZE_LOW);
}

static void describe_tables(struct mthca_dev *dev, struct mthca_init_hca *init)
{
	const struct mthca_table *tables = dev->tables;
	u32 log_uars = ilog2(tables[MTHCA_UARC].count);

	init->key_flags = cpu_to_be32(dev->sinai_keys ? INIT_HCA_SINAI_KEYS : 0);
	init->eec = cpu_to_be64(tables[MTHCA_EEC].base);
	init->eeec = cpu_to_be64(tables[MTHCA_EEEC].base);
	init->uar_context = cpu_to_be64(tables[MTHCA_UARC].base);
	init->uar |= cpu_to_be32(FIELD_PREP(INIT_HCA_LOG_UARS, log_uars) |
				 FIELD_PREP(INIT_HCA_LOG_UARC_PAGES,
					    const_ilog2(MTHCA_UARC_SIZE) - MTHCA_PAGE_SHIFT));
}

static void describe_eq(struct mthca_dev *dev, struct mthca_eq_context *context)
{
	context->flags |= cpu_to_be32(EQC_MEM_FREE);
	context->pd = cpu_to_be32(dev->own_pd);
}

static void describe_rings(const struct mthca_qp *qp, struct mthca_qp_context *context)
{
	u32 log_rq = order_base_2(qp->rq.size), log_sq = order_base_2(qp->sq.size);
	u32 rq_stride = qp->rq.stride_shift - MTHCA_UNIT_SHIFT;
	u32 sq_stride = qp->sq.stride_shift - MTHCA_UNIT_SHIFT;

	context->sizes |= cpu_to_be32(FIELD_PREP(QPC_LOG_RQ_SIZE, log_rq) |
				      FIELD_PREP(QPC_RQ_STRIDE, rq_stride) |
				      FIELD_PREP(QPC_LOG_SQ_SIZE, log_sq) |
				      FIELD_PREP(QPC_SQ_STRIDE, sq_stride));
	context->send_ring = cpu_to_be32(qp->sq.offset);
	context->send_record = cpu_to_be32(qp->sq.record.index);
	context->recv_ring = cpu_to_be32(qp->rq.offset);
	context->recv_record = cpu_to_be32(qp->rq.record.index);
}

static void describe_srq(const struct mthca_srq *srq, union mthca_srq_context *context)
{
	u32 uar = mthca_uar_of(to_mthca_dev(srq->ib.device), srq->context);
	u32 log_size = ilog2(srq->size), stride = srq->stride_shift - MTHCA_UNIT_SHIFT;

	context->mem_free = (struct mthca_mem_free_srq){
		.log_size_srqn = cpu_to_be32(FIELD_PREP(SRQC_LOG_SIZE, log_size) | srq->number),
		.lkey = cpu_to_be32(srq->ring.lkey),
		.record = cpu_to_be32(srq->record.index),
		.stride_uar = cpu_to_be32(FIELD_PREP(SRQC_STRIDE, stride) | uar),
		.pd = cpu_to_be32(to_mthca_pd(srq->ib.pd)->number),
	};
}

static u16 srq_limit(const union mthca_srq_context *context)
{
	return be16_to_cpu(context->mem_free.limit);
}

/* A path is slowed to a fraction of its port's rate. */
static u8 encode_rate(unsigned int port_rate, unsigned int path_rate)
{
	if (2 * path_rate >= port_rate)
		return MTHCA_RATE_HALF;
	return 4 * path_rate >= port_rate ? MTHCA_RATE_QUARTER : MTHCA_RATE_EIGHTH;
}

static unsigned int decode_rate(unsigned int port_rate, u8 code)
{
	if (code == MTHCA_RATE_HALF)
		return port_rate / 2;
	return code == MTHCA_RATE_QUARTER ? port_rate / 4 : port_rate / 8;
}

/* There is no cause register. */
static u32 take_causes(struct mthca_dev *dev)
{
	return U32_MAX;
}

static void eq_consumed(struct mthca_eq *eq)
{
	iowrite32be(eq->consumed, eq->dev->fw.eq_index + eq->number * sizeof(u64));
}

static void arm_eqs(struct mthca_dev *dev, u32 eqs)
{
	iowrite32be(eqs, dev->fw.eq_arm + sizeof(u32));
}

static void cq_fired(struct mthca_eq *eq, struct mthca_cq *cq)
{
	WRITE_ONCE(cq->arm_sequence, cq->arm_sequence + 1);
}

static void cq_consumed(struct mthca_cq *cq, u32 count)
{
	/* The owner bits, then the counter that lets the adapter reuse their entries */
	dma_wmb();
	WRITE_ONCE(cq->consumer_record.entry->counter, cpu_to_be32(cq->consumed));
}

static void arm_cq(struct mthca_cq *cq, bool solicited)
{
	struct mthca_record_entry *record = cq->arm_record.entry;
	u32 command = solicited ? CQ_ARM_SOLICITED : CQ_ARM_ANY;
	u32 sequence = READ_ONCE(cq->arm_sequence) % 4;
	u32 consumed = READ_ONCE(cq->consumed);

	WRITE_ONCE(record->counter, cpu_to_be32(consumed));
	/* The counter, then the command that refers to it */
	dma_wmb();
	WRITE_ONCE(record->owner, cpu_to_be32(FIELD_PREP(RECORD_NUMBER, cq->number) |
					      FIELD_PREP(RECORD_TYPE, RECORD_CQ_ARM) |
					      FIELD_PREP(RECORD_ARM_SEQUENCE, sequence) | command));

	mthca_ring_doorbell(to_mthca_dev(cq->ib.device), UAR_CQ,
			    FIELD_PREP(CQ_DB_SEQUENCE, sequence) |
			    FIELD_PREP(CQ_DB_COMMAND, command) | cq->number, consumed);
}

static void record_posted(struct mthca_record *record, u32 total)
{
	/* The entries, then the count that announces them */
	dma_wmb();
	WRITE_ONCE(record->entry->counter, cpu_to_be32(total & RECORD_WQE_COUNTER));
}

static void write_vector(const struct mthca_qp *qp, struct mthca_wqe_datagram *datagram,
			 const struct mthca_path *av)
{
	datagram->av = *av;
}

static void announce_sends(struct mthca_qp *qp, const struct mthca_batch *batch)
{
	record_posted(&qp->sq.record, qp->sq.head);
	mthca_ring_doorbell(to_mthca_dev(qp->ib.device), UAR_SEND,
			    FIELD_PREP(SEND_DB_COUNT, batch->count) |
			    FIELD_PREP(SEND_DB_COUNTER, (u16)(qp->sq.head - batch->count)) |
			    FIELD_PREP(SEND_DB_FENCE, batch->fence) | batch->opcode,
			    FIELD_PREP(DB_QUEUE, qp->number) | batch->units);
}

static void announce_recvs(struct mthca_dev *dev, u32 number, struct mthca_record *record,
			   u32 total, const struct mthca_batch *batch)
{
	record_posted(record, total);
}

const struct mthca_generation mthca_mem_free = {
	.has_records = true,
	.rounds_rings = true,
	.key_rotation = 8,

	.read_firmware = read_firmware,
	.read_limits = read_limits,
	.describe_tables = describe_tables,
	.back = mthca_icm_get,
	.unback = mthca_icm_put,
	.translate = mthca_icm_translate,

	.describe_eq = describe_eq,
	.describe_rings = describe_rings,
	.describe_srq = describe_srq,
	.srq_limit = srq_limit,
	.encode_rate = encode_rate,
	.decode_rate = decode_rate,

	.take_causes = take_causes,
	.eq_consumed = eq_consumed,
	.arm_eqs = arm_eqs,

	.cq_fired = cq_fired,
	.cq_consumed = cq_consumed,
	.arm_cq = arm_cq,

	.write_vector = write_vector,
	.announce_sends = announce_sends,
	.announce_recvs = announce_recvs,
};
