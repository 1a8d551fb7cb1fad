// SPDX-License-Identifier: GPL-2.0
/*
 * What only Tavor mode needs. The driver never touches the on-board memory
 * itself, so it makes no difference whether a BAR shows it.
 */

#include <linux/slab.h>

#include "mthca.h"

#define TAVOR_EQES		SZ_128K
#define TAVOR_MPT_SIZE		64
#define TAVOR_MIN_LOG_SEGMENT	3

int mthca_enable_system(struct mthca_dev *dev)
{
	return mthca_cmd(dev, MTHCA_CMD(SYS_EN));
}

void mthca_disable_system(struct mthca_dev *dev)
{
	mthca_cmd_reclaim(dev, MTHCA_CMD(SYS_DIS));
}

int mthca_find_memory(struct mthca_dev *dev)
{
	__be64 first;
	int err;

	err = mthca_cmd(dev, MTHCA_CMD(QUERY_DDR, MTHCA_OUT(first)));
	if (err)
		return err;
	dev->contexts_start = be64_to_cpu(first);
	dev->contexts_room = max(dev->fw.ddr_start, dev->contexts_start) - dev->contexts_start;
	return 0;
}

static void read_firmware(struct mthca_dev *dev, const struct mthca_query_fw *fw)
{
	dev->fw.ddr_start = be64_to_cpu(fw->ddr_start);
	dev->fw.clear_interrupt = dev->regs + TAVOR_REG_CLEAR_INTERRUPT;
}

static void read_limits(struct mthca_dev *dev, const u8 *box)
{
	struct mthca_limits *limits = &dev->limits;

	/* A queue holds one entry less than is reported, and ours are powers of two. */
	limits->qp_wqes /= 2;
	limits->eqes = TAVOR_EQES;
	limits->mpt_size = TAVOR_MPT_SIZE;
}

static void describe_tables(struct mthca_dev *dev, struct mthca_init_hca *init)
{
	u32 order = ilog2(dev->limits.segment_pages) - TAVOR_MIN_LOG_SEGMENT;

	init->log_mpt_entries |= cpu_to_be32(FIELD_PREP(INIT_HCA_SEGMENT_ORDER, order));
}

static int write_mtt(struct mthca_dev *dev, struct mthca_write_mtt *box, u32 count)
{
	/* Firmware takes pairs. A segment's length is even, so the padding is the region's own. */
	if (count % 2)
		box->entries[count++] = 0;
	return mthca_cmd(dev, MTHCA_CMD(WRITE_MTT, .modifier = count, .in = box,
					.in_len = struct_size(box, entries, count)));
}

static int translate(struct mthca_dev *dev, u64 addr, size_t pages, mthca_next_page *next,
		     void *cursor)
{
	struct mthca_write_mtt *box __free(kfree) = kzalloc(MTHCA_MAILBOX_SIZE, GFP_KERNEL);
	int err = box ? 0 : -ENOMEM;

	for (size_t done = 0; !err && done < pages; done += WRITE_MTT_ENTRIES) {
		u32 count = min_t(size_t, pages - done, WRITE_MTT_ENTRIES);

		box->first = cpu_to_be64(addr + (u64)done * sizeof(__be64));
		for (u32 i = 0; i < count; i++)
			box->entries[i] = cpu_to_be64(next(cursor) | MTT_PRESENT);
		err = write_mtt(dev, box, count);
	}
	return err;
}

static void describe_eq(struct mthca_dev *dev, struct mthca_eq_context *context)
{
	context->log_size_uar |= cpu_to_be32(dev->uar_index);
	context->tavor_pd = cpu_to_be32(dev->own_pd);
}

static void describe_srq(const struct mthca_srq *srq, union mthca_srq_context *context)
{
	context->tavor = (struct mthca_tavor_srq){
		.first_units = cpu_to_be32(BIT(srq->stride_shift - MTHCA_UNIT_SHIFT)),
		.pd = cpu_to_be32(to_mthca_pd(srq->ib.pd)->number),
		.lkey = cpu_to_be32(srq->ring.lkey),
		.uar = cpu_to_be32(mthca_uar_of(to_mthca_dev(srq->ib.device), srq->context)),
	};
}

static u16 srq_limit(const union mthca_srq_context *context)
{
	return be16_to_cpu(context->tavor.limit);
}

/* The codes stand for rates of their own, whatever the port's is. */
static u8 encode_rate(unsigned int port_rate, unsigned int path_rate)
{
	if (path_rate >= 4)
		return TAVOR_RATE_10;
	return path_rate >= 2 ? TAVOR_RATE_5 : TAVOR_RATE_2_5;
}

static unsigned int decode_rate(unsigned int port_rate, u8 code)
{
	if (code == TAVOR_RATE_10)
		return 4;
	return code == TAVOR_RATE_5 ? 2 : 1;
}

static u32 take_causes(struct mthca_dev *dev)
{
	u32 eqs = ioread32be(dev->regs + TAVOR_REG_CAUSES);

	if (eqs)
		iowrite32be(eqs, dev->regs + TAVOR_REG_CLEAR_CAUSES);
	return eqs;
}

static void command_eq(struct mthca_dev *dev, u32 number, u32 command, u32 parameter)
{
	mthca_ring_doorbell(dev, UAR_EQ, FIELD_PREP(TAVOR_DB_COMMAND, command) | number, parameter);
}

static void eq_consumed(struct mthca_eq *eq)
{
	command_eq(eq->dev, eq->number, TAVOR_EQ_SET_CONSUMER, eq->consumed & (eq->size - 1));
}

static void arm_eqs(struct mthca_dev *dev, u32 eqs)
{
	for (; eqs; eqs &= eqs - 1)
		command_eq(dev, __ffs(eqs), TAVOR_EQ_ARM, 0);
}

/* Until this, the CQ cannot be armed again. */
static void cq_fired(struct mthca_eq *eq, struct mthca_cq *cq)
{
	command_eq(eq->dev, eq->number, TAVOR_EQ_DISARM_CQ, cq->number);
}

static void command_cq(struct mthca_cq *cq, u32 command, u32 parameter)
{
	mthca_ring_doorbell(to_mthca_dev(cq->ib.device), UAR_CQ,
			    FIELD_PREP(TAVOR_DB_COMMAND, command) | cq->number, parameter);
}

static void cq_consumed(struct mthca_cq *cq, u32 count)
{
	command_cq(cq, TAVOR_CQ_ADVANCE, count - 1);
}

static void arm_cq(struct mthca_cq *cq, bool solicited)
{
	command_cq(cq, solicited ? TAVOR_CQ_ARM_SOLICITED : TAVOR_CQ_ARM_ANY, U32_MAX);
}

/* An error stands for the rest of its chain, across as many doorbells as it counts. */
static bool extend_error(const struct mthca_wq *wq, struct mthca_cqe *cqe)
{
	u32 slot = (be32_to_cpu(cqe->wqe) - wq->offset) >> wq->stride_shift;
	struct mthca_wqe_header *wqe = mthca_ring_at(&wq->qp->ring, mthca_wqe_offset(wq, slot));
	u32 doorbells = be32_get_bits(cqe->extra, CQE_DOORBELLS);
	u32 link = be32_to_cpu(READ_ONCE(wqe->next_size));
	u32 crossed = FIELD_GET(WQE_NEXT_RUNG, link);

	if (!(link & WQE_NEXT_UNITS) || crossed > doorbells)
		return false;
	cqe->wqe = cpu_to_be32(mthca_wqe_offset(wq, slot + 1));
	cqe->extra = cpu_to_be32(FIELD_PREP(CQE_SYNDROME, CQE_FLUSHED) | (doorbells - crossed));
	return true;
}

/* The adapter follows links until one is empty or has a doorbell of its own. */
static u32 prepare_send(struct mthca_wqe_header *wqe, bool first)
{
	wqe->next = 0;
	wqe->next_size = 0;
	return first ? WQE_NEXT_RUNG : 0;
}

/* The adapter fetches the vector. A copy in the entry's own slot lasts just long enough. */
static void write_vector(const struct mthca_qp *qp, struct mthca_wqe_datagram *datagram,
			 const struct mthca_path *av)
{
	const struct mthca_wq *sq = &qp->sq;
	u32 offset = mthca_wqe_offset(sq, sq->head) + BIT(sq->stride_shift) - sizeof(*av);

	memcpy(mthca_ring_at(&qp->ring, offset), av, sizeof(*av));
	datagram->av_pointer = (struct mthca_wqe_pointer){
		.lkey = cpu_to_be32(qp->ring.lkey),
		.addr = cpu_to_be64(offset),
	};
}

static void announce_sends(struct mthca_qp *qp, const struct mthca_batch *batch)
{
	mthca_ring_doorbell(to_mthca_dev(qp->ib.device), UAR_SEND,
			    batch->offset | FIELD_PREP(SEND_DB_FENCE, batch->fence) | batch->opcode,
			    FIELD_PREP(DB_QUEUE, qp->number) | batch->units);
}

static void link_recv(struct mthca_wqe_header *previous, struct mthca_wqe_header *wqe, u8 units)
{
	wqe->next_size = cpu_to_be32(units ? WQE_NEXT_RUNG : 0);
	/* The entry, then the link that leads to it */
	dma_wmb();
	WRITE_ONCE(previous->next_size, cpu_to_be32(WQE_NEXT_RUNG | units));
}

static void announce_recvs(struct mthca_dev *dev, u32 number, struct mthca_record *record,
			   u32 total, const struct mthca_batch *batch)
{
	mthca_ring_doorbell(dev, UAR_RECV, batch->offset | batch->units,
			    FIELD_PREP(DB_QUEUE, number) | batch->count);
}

const struct mthca_generation mthca_tavor = {
	.vector_room = sizeof(struct mthca_path),
	/* An erratum forbids a first word of zero. */
	.recv_link_flags = WQE_RECV_LINK,
	.min_log_segment = TAVOR_MIN_LOG_SEGMENT,

	.read_firmware = read_firmware,
	.read_limits = read_limits,
	.describe_tables = describe_tables,
	.translate = translate,

	.describe_eq = describe_eq,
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
	.extend_error = extend_error,

	.prepare_send = prepare_send,
	.write_vector = write_vector,
	.announce_sends = announce_sends,
	.link_recv = link_recv,
	.announce_recvs = announce_recvs,
};
