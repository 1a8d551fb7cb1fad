// SPDX-License-Identifier: GPL-2.0
/* Mem-free mode: Sinai, and Arbel with its native firmware */

#include "../dev.h"
#include "../fw/commands.h"
#include "../mem/db.h"
#include "../mem/icm.h"
#include "../mem/tpt.h"
#include "../prm/av.h"
#include "../prm/doorbell.h"
#include "../prm/eq.h"
#include "../prm/init.h"
#include "../prm/qp.h"
#include "../prm/srq.h"
#include "../prm/wqe.h"
#include "../verbs/cq.h"
#include "../verbs/pd.h"
#include "../verbs/qp.h"
#include "../verbs/srq.h"
#include "../verbs/ucontext.h"
#include "doorbell.h"
#include "mem_free.h"

static void mthca_disable_lam(struct mthca_dev *dev)
{
	if (dev->fw.lam_enabled)
		mthca_DISABLE_LAM(&dev->hcr);
}

int mthca_start_firmware(struct mthca_dev *dev)
{
	int err;

	/* Firmware expects ENABLE_LAM first. The FA and ICM are in host memory even with LAM. */
	err = mthca_ENABLE_LAM(&dev->hcr);
	if (err && err != -ENODATA)
		return err;
	dev->fw.lam_enabled = !err;

	err = mthca_map_fa(&dev->icm, &dev->hcr, dev->fw.fa_pages);
	if (err)
		goto disable_lam;
	err = mthca_RUN_FW(&dev->hcr);
	if (err)
		goto unmap_fa;
	return 0;

unmap_fa:
	mthca_unmap_fa(&dev->icm);
disable_lam:
	mthca_disable_lam(dev);
	return err;
}

void mthca_stop_firmware(struct mthca_dev *dev)
{
	mthca_unmap_fa(&dev->icm);
	mthca_disable_lam(dev);
}

int mthca_start_icm(struct mthca_dev *dev)
{
	return mthca_map_aux(&dev->icm, dev->tables_size);
}

void mthca_stop_icm(struct mthca_dev *dev)
{
	mthca_unmap_aux(&dev->icm);
}

static void mthca_memfree_read_query_fw(struct mthca_dev *dev, const struct mthca_query_fw *fw)
{
	dev->fw.fa_pages = be16_to_cpu(fw->pages);
	dev->fw.clr_int = mthca_bar0_reg(dev, fw->clr_int);
	dev->fw.eq_arm = mthca_bar0_reg(dev, fw->eq_arm);
	dev->fw.eq_set_ci = mthca_bar0_reg(dev, fw->eq_set_ci);
}

static void mthca_memfree_read_dev_lim(struct mthca_dev *dev, const struct mthca_query_dev_lim *lim)
{
	struct mthca_limits *limits = &dev->limits;

	limits->eqes = mthca_dev_lim_max(lim, DEV_LIM_LOG_EQES, MTHCA_MAX_EQES);
	limits->sges = min(limits->sges, mthca_dev_lim(lim, DEV_LIM_RECV_SGES));
	limits->wqe_size = min(limits->wqe_size, mthca_dev_lim(lim, DEV_LIM_RECV_WQE_SIZE));
	limits->mpt_size = mthca_dev_lim(lim, DEV_LIM_MPT_SIZE);
	limits->uarc_size = MTHCA_UARC_SIZE;
	limits->mtts = DIV_ROUND_UP(limits->mtts, limits->segment_pages);
	limits->reserved_mtts = DIV_ROUND_UP(limits->reserved_mtts, limits->segment_pages);
	dev->tables_max_size = (u64)mthca_dev_lim(lim, DEV_LIM_ICM_SIZE_HIGH) << 32 |
			       mthca_dev_lim(lim, DEV_LIM_ICM_SIZE_LOW);
}

static void mthca_memfree_fill_init_hca(struct mthca_dev *dev, struct mthca_init_hca *init)
{
	const struct mthca_table *tables = dev->tables;
	u32 log_uars = ilog2(tables[MTHCA_UARC].count);

	init->key_flags = cpu_to_be32(dev->tpt.sinai_keys ? INIT_HCA_SINAI_KEYS : 0);
	init->eec = cpu_to_be64(tables[MTHCA_EEC].base);
	init->eeec = cpu_to_be64(tables[MTHCA_EEEC].base);
	init->uar_context = cpu_to_be64(tables[MTHCA_UARC].base);
	init->uar |= cpu_to_be32(FIELD_PREP(INIT_HCA_LOG_UARS, log_uars) |
				 FIELD_PREP(INIT_HCA_LOG_UARC_PAGES,
					    const_ilog2(MTHCA_UARC_SIZE) - MTHCA_PAGE_SHIFT));
}

static void mthca_memfree_fill_eqc(struct mthca_dev *dev, struct mthca_eq_context *context)
{
	context->flags |= cpu_to_be32(EQC_MEM_FREE);
	context->pd = cpu_to_be32(dev->driver_pdn);
}

static void mthca_memfree_fill_qpc(const struct mthca_qp *qp, struct mthca_qp_context *context)
{
	u32 log_rq = order_base_2(qp->rq.size), log_sq = order_base_2(qp->sq.size);
	u32 rq_stride = qp->rq.stride_shift - MTHCA_UNIT_SHIFT;
	u32 sq_stride = qp->sq.stride_shift - MTHCA_UNIT_SHIFT;

	context->sizes |= cpu_to_be32(FIELD_PREP(QPC_LOG_RQ_SIZE, log_rq) |
				      FIELD_PREP(QPC_RQ_STRIDE, rq_stride) |
				      FIELD_PREP(QPC_LOG_SQ_SIZE, log_sq) |
				      FIELD_PREP(QPC_SQ_STRIDE, sq_stride));
	context->send_ring = cpu_to_be32(qp->sq.offset);
	context->sq_db = cpu_to_be32(qp->sq.db.index);
	context->recv_ring = cpu_to_be32(qp->rq.offset);
	context->rq_db = cpu_to_be32(qp->rq.db.index);
}

static void mthca_memfree_set_schedule_queue(struct mthca_qp_context *context, u32 queue)
{
	context->sizes |= cpu_to_be32(FIELD_PREP(QPC_SCHEDULE_QUEUE, queue));
}

static void mthca_memfree_fill_srqc(const struct mthca_srq *srq, union mthca_srq_context *context)
{
	u32 uar = mthca_uar_index(to_mthca_dev(srq->ib.device), srq->ucontext);
	u32 log_size = ilog2(srq->size), stride = srq->stride_shift - MTHCA_UNIT_SHIFT;

	context->mem_free = (struct mthca_mem_free_srq){
		.log_size_srqn = cpu_to_be32(FIELD_PREP(SRQC_LOG_SIZE, log_size) | srq->srqn),
		.lkey = cpu_to_be32(srq->ring.lkey),
		.db = cpu_to_be32(srq->db.index),
		.stride_uar = cpu_to_be32(FIELD_PREP(SRQC_STRIDE, stride) | uar),
		.pd = cpu_to_be32(to_mthca_pd(srq->ib.pd)->pdn),
	};
}

static u16 mthca_memfree_srq_limit(const union mthca_srq_context *context)
{
	return be16_to_cpu(context->mem_free.limit);
}

/* A static rate code is a fraction of the port's rate. */
static u8 mthca_memfree_encode_rate(unsigned int port_rate, unsigned int path_rate)
{
	if (2 * path_rate >= port_rate)
		return MTHCA_RATE_HALF;
	return 4 * path_rate >= port_rate ? MTHCA_RATE_QUARTER : MTHCA_RATE_EIGHTH;
}

static unsigned int mthca_memfree_decode_rate(unsigned int port_rate, u8 code)
{
	if (code == MTHCA_RATE_HALF)
		return port_rate / 2;
	return code == MTHCA_RATE_QUARTER ? port_rate / 4 : port_rate / 8;
}

/* Mem-free mode has no ECR, so any EQ may have fired. */
static u32 mthca_memfree_read_clear_ecr(struct mthca_dev *dev)
{
	return U32_MAX;
}

static void mthca_memfree_set_eq_ci(struct mthca_eq *eq)
{
	iowrite32be(eq->cons_index, eq->dev->fw.eq_set_ci + eq->eqn * sizeof(u64));
}

static void mthca_memfree_arm_eqs(struct mthca_dev *dev, u32 eqs)
{
	iowrite32be(eqs, dev->fw.eq_arm + sizeof(u32));
}

static void mthca_memfree_cq_fired(struct mthca_eq *eq, struct mthca_cq *cq)
{
	WRITE_ONCE(cq->arm_sn, cq->arm_sn + 1);
}

static void mthca_memfree_update_cq_ci(struct mthca_cq *cq, u32 count)
{
	/* Write the owner bits before the counter that lets the adapter reuse the CQEs. */
	dma_wmb();
	WRITE_ONCE(cq->ci_db.record->counter, cpu_to_be32(cq->cons_index));
}

static void mthca_memfree_arm_cq(struct mthca_cq *cq, bool solicited)
{
	struct mthca_db_record *record = cq->arm_db.record;
	u32 command = solicited ? CQ_ARM_SOLICITED : CQ_ARM_ANY;
	u32 sequence = READ_ONCE(cq->arm_sn) % 4;
	u32 ci = READ_ONCE(cq->cons_index);

	WRITE_ONCE(record->counter, cpu_to_be32(ci));
	/* Write the counter before the arm command that refers to it. */
	dma_wmb();
	WRITE_ONCE(record->resource, cpu_to_be32(FIELD_PREP(DB_RECORD_NUMBER, cq->cqn) |
						 FIELD_PREP(DB_RECORD_TYPE, DB_TYPE_CQ_ARM) |
						 FIELD_PREP(DB_RECORD_CMD_SN, sequence) | command));

	mthca_ring_doorbell(to_mthca_dev(cq->ib.device), UAR_CQ,
			    FIELD_PREP(CQ_DB_CMD_SN, sequence) |
			    FIELD_PREP(CQ_DB_COMMAND, command) | cq->cqn, ci);
}

static void mthca_memfree_set_wqe_counter(struct mthca_db *db, u32 total)
{
	/* Write the WQEs before the counter that hands them to the adapter. */
	dma_wmb();
	WRITE_ONCE(db->record->counter, cpu_to_be32(total & DB_RECORD_WQE_COUNTER));
}

static void mthca_memfree_write_av(const struct mthca_qp *qp, struct mthca_ud_seg *ud,
				   const struct mthca_path *av)
{
	ud->av = *av;
}

static void mthca_memfree_ring_sq_doorbell(struct mthca_qp *qp, const struct mthca_batch *batch)
{
	mthca_memfree_set_wqe_counter(&qp->sq.db, qp->sq.head);
	mthca_ring_doorbell(to_mthca_dev(qp->ib.device), UAR_SEND,
			    FIELD_PREP(SEND_DB_COUNT, batch->count) |
			    FIELD_PREP(SEND_DB_COUNTER, (u16)(qp->sq.head - batch->count)) |
			    FIELD_PREP(SEND_DB_FENCE, batch->fence) | batch->opcode,
			    FIELD_PREP(DB_QUEUE, qp->qpn) | batch->units);
}

static void mthca_memfree_ring_rq_doorbell(struct mthca_dev *dev, u32 number, struct mthca_db *db,
					   u32 total, const struct mthca_batch *batch)
{
	mthca_memfree_set_wqe_counter(db, total);
}

const struct mthca_generation mthca_mem_free = {
	.has_icm = true,
	.rounds_rings = true,
	.key_rotation = 8,

	.read_query_fw = mthca_memfree_read_query_fw,
	.read_dev_lim = mthca_memfree_read_dev_lim,
	.fill_init_hca = mthca_memfree_fill_init_hca,
	.write_mtt = mthca_write_mtt_in_icm,

	.fill_eqc = mthca_memfree_fill_eqc,
	.fill_qpc = mthca_memfree_fill_qpc,
	.set_schedule_queue = mthca_memfree_set_schedule_queue,
	.fill_srqc = mthca_memfree_fill_srqc,
	.srq_limit = mthca_memfree_srq_limit,
	.encode_rate = mthca_memfree_encode_rate,
	.decode_rate = mthca_memfree_decode_rate,

	.read_clear_ecr = mthca_memfree_read_clear_ecr,
	.set_eq_ci = mthca_memfree_set_eq_ci,
	.arm_eqs = mthca_memfree_arm_eqs,

	.cq_fired = mthca_memfree_cq_fired,
	.update_cq_ci = mthca_memfree_update_cq_ci,
	.arm_cq = mthca_memfree_arm_cq,

	.write_av = mthca_memfree_write_av,
	.ring_sq_doorbell = mthca_memfree_ring_sq_doorbell,
	.ring_rq_doorbell = mthca_memfree_ring_rq_doorbell,
};
