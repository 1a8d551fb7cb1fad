// SPDX-License-Identifier: GPL-2.0
/*
 * Tavor mode: the MT23108, and Arbel with compatible firmware. The driver never
 * maps the on-board memory, so it makes no difference whether a BAR shows it.
 */

#include "../dev.h"
#include "../fw/commands.h"
#include "../mem/db.h"
#include "../mem/ring.h"
#include "../mem/tpt.h"
#include "../prm/av.h"
#include "../prm/cq.h"
#include "../prm/doorbell.h"
#include "../prm/eq.h"
#include "../prm/init.h"
#include "../prm/qp.h"
#include "../prm/regs.h"
#include "../prm/srq.h"
#include "../prm/wqe.h"
#include "../verbs/cq.h"
#include "../verbs/pd.h"
#include "../verbs/qp.h"
#include "../verbs/srq.h"
#include "../verbs/ucontext.h"
#include "../verbs/wq.h"
#include "doorbell.h"
#include "tavor.h"

#define TAVOR_MPT_SIZE		64
#define TAVOR_MIN_LOG_SEGMENT	3

int mthca_enable_system(struct mthca_dev *dev)
{
	return mthca_SYS_EN(&dev->hcr);
}

void mthca_disable_system(struct mthca_dev *dev)
{
	mthca_SYS_DIS(&dev->hcr);
}

int mthca_find_ddr(struct mthca_dev *dev)
{
	int err = mthca_QUERY_DDR(&dev->hcr, &dev->tables_start);

	if (err)
		return err;
	dev->tables_max_size = max(dev->fw.ddr_start, dev->tables_start) - dev->tables_start;
	return 0;
}

static void mthca_tavor_read_query_fw(struct mthca_dev *dev, const struct mthca_query_fw *fw)
{
	dev->fw.ddr_start = be64_to_cpu(fw->ddr_start);
	dev->fw.clr_int = dev->hca.regs + TAVOR_REG_CLR_INT;
}

static void mthca_tavor_read_dev_lim(struct mthca_dev *dev, const struct mthca_query_dev_lim *lim)
{
	struct mthca_limits *limits = &dev->limits;

	/* A queue holds 2^n - 1 WQEs, and the driver's rings are powers of two. */
	limits->qp_wqes /= 2;
	limits->eqes = MTHCA_MAX_EQES;
	limits->mpt_size = TAVOR_MPT_SIZE;
}

static void mthca_tavor_fill_init_hca(struct mthca_dev *dev, struct mthca_init_hca *init)
{
	u32 order = ilog2(dev->limits.segment_pages) - TAVOR_MIN_LOG_SEGMENT;

	init->log_mpt_entries |= cpu_to_be32(FIELD_PREP(INIT_HCA_SEGMENT_ORDER, order));
}

static void mthca_tavor_fill_eqc(struct mthca_dev *dev, struct mthca_eq_context *context)
{
	context->log_size_uar |= cpu_to_be32(dev->uar_index);
	context->tavor_pd = cpu_to_be32(dev->driver_pdn);
}

static void mthca_tavor_set_schedule_queue(struct mthca_qp_context *context, u32 queue)
{
	context->tavor_schedule_queue = cpu_to_be32(queue);
}

static void mthca_tavor_fill_srqc(const struct mthca_srq *srq, union mthca_srq_context *context)
{
	context->tavor = (struct mthca_tavor_srq){
		.first_units = cpu_to_be32(BIT(srq->stride_shift - MTHCA_UNIT_SHIFT)),
		.pd = cpu_to_be32(to_mthca_pd(srq->ib.pd)->pdn),
		.lkey = cpu_to_be32(srq->ring.lkey),
		.uar = cpu_to_be32(mthca_uar_index(to_mthca_dev(srq->ib.device), srq->ucontext)),
	};
}

static u16 mthca_tavor_srq_limit(const union mthca_srq_context *context)
{
	return be16_to_cpu(context->tavor.limit);
}

/* A static rate code is an absolute rate. */
static u8 mthca_tavor_encode_rate(unsigned int port_rate, unsigned int path_rate)
{
	if (path_rate >= 4)
		return TAVOR_RATE_10;
	return path_rate >= 2 ? TAVOR_RATE_5 : TAVOR_RATE_2_5;
}

static unsigned int mthca_tavor_decode_rate(unsigned int port_rate, u8 code)
{
	if (code == TAVOR_RATE_10)
		return 4;
	return code == TAVOR_RATE_5 ? 2 : 1;
}

static u32 mthca_tavor_read_clear_ecr(struct mthca_dev *dev)
{
	u32 eqs = ioread32be(dev->hca.regs + TAVOR_REG_ECR);

	if (eqs)
		iowrite32be(eqs, dev->hca.regs + TAVOR_REG_CLR_ECR);
	return eqs;
}

static void mthca_tavor_eq_doorbell(struct mthca_dev *dev, u32 eqn, u32 command, u32 parameter)
{
	mthca_ring_doorbell(dev, UAR_EQ, FIELD_PREP(TAVOR_DB_COMMAND, command) | eqn, parameter);
}

static void mthca_tavor_set_eq_ci(struct mthca_eq *eq)
{
	mthca_tavor_eq_doorbell(eq->dev, eq->eqn, TAVOR_EQ_SET_CI, eq->cons_index & (eq->size - 1));
}

static void mthca_tavor_arm_eqs(struct mthca_dev *dev, u32 eqs)
{
	for (; eqs; eqs &= eqs - 1)
		mthca_tavor_eq_doorbell(dev, __ffs(eqs), TAVOR_EQ_ARM, 0);
}

/* A CQ that has fired must be disarmed before it can be armed again. */
static void mthca_tavor_cq_fired(struct mthca_eq *eq, struct mthca_cq *cq)
{
	mthca_tavor_eq_doorbell(eq->dev, eq->eqn, TAVOR_EQ_DISARM_CQ, cq->cqn);
}

static void mthca_tavor_cq_doorbell(struct mthca_cq *cq, u32 command, u32 parameter)
{
	mthca_ring_doorbell(to_mthca_dev(cq->ib.device), UAR_CQ,
			    FIELD_PREP(TAVOR_DB_COMMAND, command) | cq->cqn, parameter);
}

static void mthca_tavor_update_cq_ci(struct mthca_cq *cq, u32 count)
{
	mthca_tavor_cq_doorbell(cq, TAVOR_CQ_INC_CI, count - 1);
}

static void mthca_tavor_arm_cq(struct mthca_cq *cq, bool solicited)
{
	mthca_tavor_cq_doorbell(cq, solicited ? TAVOR_CQ_ARM_SOLICITED : TAVOR_CQ_ARM_ANY, U32_MAX);
}

/* An error CQE also covers the rest of its WQE chain, across as many doorbells as it counts. */
static bool mthca_tavor_extend_error_cqe(const struct mthca_ring *ring, const struct mthca_wq *wq,
					 struct mthca_cqe *cqe)
{
	u32 slot = (be32_to_cpu(cqe->wqe) - wq->offset) >> wq->stride_shift;
	struct mthca_ctrl_seg *wqe = mthca_ring_at(ring, mthca_wqe_offset(wq, slot));
	u32 doorbells = be32_get_bits(cqe->extra, CQE_DOORBELLS);
	u32 link = be32_to_cpu(READ_ONCE(wqe->next_size));
	u32 crossed = FIELD_GET(WQE_NEXT_DBD, link);

	if (!(link & WQE_NEXT_NDS) || crossed > doorbells)
		return false;
	cqe->wqe = cpu_to_be32(mthca_wqe_offset(wq, slot + 1));
	cqe->extra = cpu_to_be32(FIELD_PREP(CQE_SYNDROME, CQE_FLUSHED) | (doorbells - crossed));
	return true;
}

/* The adapter follows links until one has size 0 or has DBD set. */
static u32 mthca_tavor_prepare_send_wqe(struct mthca_ctrl_seg *wqe, bool first)
{
	wqe->next = 0;
	wqe->next_size = 0;
	return first ? WQE_NEXT_DBD : 0;
}

/*
 * The adapter fetches the AV by address. A copy at the end of the WQE's own
 * slot stays valid until the WQE completes.
 */
static void mthca_tavor_write_av(const struct mthca_qp *qp, struct mthca_ud_seg *ud,
				 const struct mthca_path *av)
{
	u32 offset = mthca_wqe_end(&qp->sq, qp->sq.head) - sizeof(*av);

	memcpy(mthca_ring_at(&qp->ring, offset), av, sizeof(*av));
	ud->av_pointer = (struct mthca_data_seg){
		.lkey = cpu_to_be32(qp->ring.lkey),
		.addr = cpu_to_be64(offset),
	};
}

static void mthca_tavor_ring_sq_doorbell(struct mthca_qp *qp, const struct mthca_batch *batch)
{
	mthca_ring_doorbell(to_mthca_dev(qp->ib.device), UAR_SEND,
			    batch->offset | FIELD_PREP(SEND_DB_FENCE, batch->fence) | batch->opcode,
			    FIELD_PREP(DB_QUEUE, qp->qpn) | batch->units);
}

static void mthca_tavor_link_recv_wqe(struct mthca_ctrl_seg *previous, struct mthca_ctrl_seg *wqe,
				      u8 units)
{
	wqe->next_size = cpu_to_be32(units ? WQE_NEXT_DBD : 0);
	/* Write the WQE before the link to it. */
	dma_wmb();
	WRITE_ONCE(previous->next_size, cpu_to_be32(WQE_NEXT_DBD | units));
}

static void mthca_tavor_ring_rq_doorbell(struct mthca_dev *dev, u32 number, struct mthca_db *db,
					 u32 total, const struct mthca_batch *batch)
{
	mthca_ring_doorbell(dev, UAR_RECV, batch->offset | batch->units,
			    FIELD_PREP(DB_QUEUE, number) | batch->count);
}

const struct mthca_generation mthca_tavor = {
	.av_room = sizeof(struct mthca_path),
	/* An erratum forbids a receive WQE whose first word is zero. */
	.recv_link_flags = WQE_RECV_LINK,
	.min_log_segment = TAVOR_MIN_LOG_SEGMENT,

	.read_query_fw = mthca_tavor_read_query_fw,
	.read_dev_lim = mthca_tavor_read_dev_lim,
	.fill_init_hca = mthca_tavor_fill_init_hca,
	.write_mtt = mthca_write_mtt_by_command,

	.fill_eqc = mthca_tavor_fill_eqc,
	.set_schedule_queue = mthca_tavor_set_schedule_queue,
	.fill_srqc = mthca_tavor_fill_srqc,
	.srq_limit = mthca_tavor_srq_limit,
	.encode_rate = mthca_tavor_encode_rate,
	.decode_rate = mthca_tavor_decode_rate,

	.read_clear_ecr = mthca_tavor_read_clear_ecr,
	.set_eq_ci = mthca_tavor_set_eq_ci,
	.arm_eqs = mthca_tavor_arm_eqs,

	.cq_fired = mthca_tavor_cq_fired,
	.update_cq_ci = mthca_tavor_update_cq_ci,
	.arm_cq = mthca_tavor_arm_cq,
	.extend_error_cqe = mthca_tavor_extend_error_cqe,

	.prepare_send_wqe = mthca_tavor_prepare_send_wqe,
	.write_av = mthca_tavor_write_av,
	.ring_sq_doorbell = mthca_tavor_ring_sq_doorbell,
	.link_recv_wqe = mthca_tavor_link_recv_wqe,
	.ring_rq_doorbell = mthca_tavor_ring_rq_doorbell,
};
