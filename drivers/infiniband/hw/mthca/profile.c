// SPDX-License-Identifier: GPL-2.0
/* The resource profile: the adapter's limits, and the size and place of each table */

#include "dev.h"
#include "fw/commands.h"
#include "params.h"
#include "prm/init.h"
#include "prm/mgm.h"
#include "prm/qp.h"
#include "prm/regs.h"
#include "prm/srq.h"
#include "prm/wqe.h"
#include "profile.h"
#include "verbs/post.h"

#define MTHCA_MIN_MCGS		8
#define MTHCA_SINAI_MAX_MPTS	BIT(23)

/* The limits where QUERY_DEV_LIM gives none */
#define MTHCA_MAX_RDBS		128
#define MTHCA_MAX_MCGS		SZ_64K
#define MTHCA_MAX_MPTS		SZ_16M
#define MTHCA_MAX_MTTS		SZ_1G

static void mthca_read_dev_lim(struct mthca_dev *dev, const struct mthca_query_dev_lim *lim)
{
	u32 log_segment = max_t(u32, mthca_params.log_mtts_per_seg, dev->gen->min_log_segment);
	struct mthca_limits *limits = &dev->limits;

	*limits = (struct mthca_limits){
		.ports = mthca_dev_lim(lim, DEV_LIM_PORTS),
		.mtu = mthca_dev_lim(lim, DEV_LIM_MTU),
		.width = mthca_dev_lim(lim, DEV_LIM_WIDTH),
		.vls = mthca_dev_lim(lim, DEV_LIM_VLS),
		.ack_delay = mthca_dev_lim(lim, DEV_LIM_ACK_DELAY),
		.rates = mthca_dev_lim(lim, DEV_LIM_RATES) ?: dev->chip->rates,
		.gids = mthca_dev_lim_pow2(lim, DEV_LIM_LOG_GIDS),
		.pkeys = mthca_dev_lim_pow2(lim, DEV_LIM_LOG_PKEYS),
		.has_srq = mthca_dev_lim(lim, DEV_LIM_HAS_SRQ),
		.has_migration = mthca_dev_lim(lim, DEV_LIM_HAS_MIGRATION),
		.has_atomics = mthca_dev_lim(lim, DEV_LIM_HAS_ATOMICS),
		.checks_ud_port = mthca_dev_lim(lim, DEV_LIM_CHECKS_UD_PORT),
		.qps_per_mcg = min(mthca_dev_lim_max(lim, DEV_LIM_LOG_QPS_PER_MCG, U32_MAX),
				   MTHCA_QPS_PER_MGM),
		.qp_wqes = mthca_dev_lim_pow2(lim, DEV_LIM_LOG_QP_WQES),
		.srq_wqes = min(mthca_dev_lim_pow2(lim, DEV_LIM_LOG_SRQ_WQES),
				1U << MTHCA_MAX_LOG_WQES),
		.cqes = mthca_dev_lim_pow2(lim, DEV_LIM_LOG_CQES),
		.wqe_size = mthca_dev_lim(lim, DEV_LIM_SEND_WQE_SIZE),
		.sges = mthca_dev_lim(lim, DEV_LIM_SEND_SGES),
		.initiator_depth = mthca_dev_lim_pow2(lim, DEV_LIM_LOG_RA_REQ_QP),
		.reserved_pds = mthca_dev_lim(lim, DEV_LIM_RESERVED_PDS),
		.segment_pages = BIT(log_segment),
		.mtts = mthca_dev_lim_max(lim, DEV_LIM_LOG_MTTS, MTHCA_MAX_MTTS),
		.reserved_mtts = mthca_dev_lim_pow2(lim, DEV_LIM_LOG_RESERVED_MTTS),
	};
	dev->gen->read_dev_lim(dev, lim);

	limits->qp_wqes = min(limits->qp_wqes, 1U << MTHCA_MAX_LOG_WQES);
	/* No more than fit in a WQE after the largest RC or UD segments */
	limits->sges = min(limits->sges,
			   (limits->wqe_size - mthca_send_overhead(IB_QPT_UD)) >> MTHCA_UNIT_SHIFT);
	limits->srq_sges = min(limits->sges, MTHCA_MAX_SRQ_SGES);
	if (log_segment != mthca_params.log_mtts_per_seg)
		mthca_warn(&dev->hca, "%s=%u is beyond what the adapter allows; using %u\n",
			   "log_mtts_per_seg", mthca_params.log_mtts_per_seg, log_segment);
}

static u32 mthca_clamp_param(struct mthca_dev *dev, const char *param, u32 wanted, u32 least,
			     u32 most)
{
	u32 count = clamp_t(u32, wanted, min_t(u32, roundup_pow_of_two(least), most), most);

	if (count != wanted)
		mthca_warn(&dev->hca, "%s=%u is beyond what the adapter allows; using %u\n",
			   param, wanted, count);
	return count;
}

static void mthca_size_table(struct mthca_dev *dev, enum mthca_table_id id, u32 entry_size,
			     u32 count, u32 reserved)
{
	dev->tables[id].entry_size = entry_size;
	dev->tables[id].count = count;
	dev->tables[id].reserved = reserved;
}

static void mthca_size_queue_tables(struct mthca_dev *dev, const struct mthca_query_dev_lim *lim)
{
	u32 reserved_qps = mthca_dev_lim_pow2(lim, DEV_LIM_LOG_RESERVED_QPS);
	u32 reserved_cqs = mthca_dev_lim_pow2(lim, DEV_LIM_LOG_RESERVED_CQS);
	u32 reserved_srqs = mthca_dev_lim_pow2(lim, DEV_LIM_LOG_RESERVED_SRQS);
	u32 qps = mthca_clamp_param(dev, "num_qp", mthca_params.num_qp, 2 * reserved_qps,
				    mthca_dev_lim_pow2(lim, DEV_LIM_LOG_QPS));
	/* A completion EQ needs an EQE for each CQ. */
	u32 cqs = mthca_clamp_param(dev, "num_cq", mthca_params.num_cq, 2 * reserved_cqs,
				    min(mthca_dev_lim_pow2(lim, DEV_LIM_LOG_CQS),
					dev->limits.eqes));
	u32 rdbs = mthca_clamp_param(dev, "rdb_per_qp", mthca_params.rdb_per_qp, 1,
				     mthca_dev_lim_max(lim, DEV_LIM_LOG_RA_RES_QP, MTHCA_MAX_RDBS));

	dev->limits.responder_resources = rdbs;

	mthca_size_table(dev, MTHCA_QPC, mthca_dev_lim(lim, DEV_LIM_QPC_SIZE), qps, reserved_qps);
	mthca_size_table(dev, MTHCA_EQPC, mthca_dev_lim(lim, DEV_LIM_EQPC_SIZE), qps, reserved_qps);
	mthca_size_table(dev, MTHCA_RDB, MTHCA_RDB_SIZE * rdbs, qps, reserved_qps);
	mthca_size_table(dev, MTHCA_EEC, mthca_dev_lim(lim, DEV_LIM_EEC_SIZE), 1, 0);
	mthca_size_table(dev, MTHCA_EEEC, mthca_dev_lim(lim, DEV_LIM_EEEC_SIZE), 1, 0);
	mthca_size_table(dev, MTHCA_CQC, mthca_dev_lim(lim, DEV_LIM_CQC_SIZE), cqs, reserved_cqs);
	mthca_size_table(dev, MTHCA_EQC, mthca_dev_lim(lim, DEV_LIM_EQC_SIZE), MTHCA_NUM_EQS,
			 mthca_dev_lim(lim, DEV_LIM_RESERVED_EQS));
	mthca_size_table(dev, MTHCA_SRQC, mthca_dev_lim(lim, DEV_LIM_SRQC_SIZE),
			 mthca_dev_lim_pow2(lim, DEV_LIM_LOG_SRQS),
			 dev->limits.has_srq ? reserved_srqs : 0);
}

/* The MTT is counted in segments. */
static void mthca_size_memory_tables(struct mthca_dev *dev, const struct mthca_query_dev_lim *lim)
{
	const struct mthca_limits *limits = &dev->limits;
	u32 reserved_mpts = mthca_dev_lim_pow2(lim, DEV_LIM_LOG_RESERVED_MPTS);
	u32 uars = (SZ_1M >> PAGE_SHIFT) * mthca_dev_lim_pow2(lim, DEV_LIM_LOG_UAR_MIB);
	u32 mpts = mthca_clamp_param(dev, "num_mpt", mthca_params.num_mpt, 2 * reserved_mpts,
				     mthca_dev_lim_max(lim, DEV_LIM_LOG_MPTS, MTHCA_MAX_MPTS));
	u32 mtts = mthca_clamp_param(dev, "num_mtt", mthca_params.num_mtt,
				     2 * limits->reserved_mtts, limits->mtts);
	u32 mcgs = mthca_clamp_param(dev, "num_mcg", mthca_params.num_mcg, MTHCA_MIN_MCGS,
				     mthca_dev_lim_max(lim, DEV_LIM_LOG_MCGS, MTHCA_MAX_MCGS));

	mthca_size_table(dev, MTHCA_MPT, limits->mpt_size, mpts, reserved_mpts);
	mthca_size_table(dev, MTHCA_MTT, limits->segment_pages * sizeof(__be64), mtts,
			 limits->reserved_mtts);
	mthca_size_table(dev, MTHCA_MC, sizeof(struct mthca_mgm_entry), mcgs,
			 mthca_dev_lim(lim, DEV_LIM_RESERVED_MCGS));
	mthca_size_table(dev, MTHCA_UAR_SCRATCH, mthca_dev_lim(lim, DEV_LIM_UAR_SCRATCH_SIZE),
			 uars, 0);
	mthca_size_table(dev, MTHCA_UARC, limits->uarc_size, uars,
			 mthca_dev_lim(lim, DEV_LIM_RESERVED_UARS));
	dev->tpt.sinai_keys = dev->chip->has_fast_keys && mpts <= MTHCA_SINAI_MAX_MPTS;
}

int mthca_read_limits(struct mthca_dev *dev)
{
	struct mthca_query_dev_lim lim;
	int err;

	err = mthca_QUERY_DEV_LIM(&dev->hcr, &lim);
	if (err)
		return err;
	mthca_read_dev_lim(dev, &lim);

	if (!dev->limits.ports || dev->limits.ports > MTHCA_MAX_PORTS) {
		mthca_err(&dev->hca, "the adapter claims %u ports\n", dev->limits.ports);
		return -ENODEV;
	}
	if (mthca_dev_lim(&lim, DEV_LIM_LOG_MIN_PAGE) > PAGE_SHIFT) {
		mthca_err(&dev->hca,
			  "the adapter needs pages of %u bytes, more than this kernel's\n",
			  mthca_dev_lim_pow2(&lim, DEV_LIM_LOG_MIN_PAGE));
		return -ENODEV;
	}
	if ((u64)SZ_1M * mthca_dev_lim_pow2(&lim, DEV_LIM_LOG_UAR_MIB) >
	    pci_resource_len(dev->hca.pdev, MTHCA_UAR_BAR)) {
		mthca_err(&dev->hca, "BAR 2 is too small for %u MiB of UARs\n",
			  mthca_dev_lim_pow2(&lim, DEV_LIM_LOG_UAR_MIB));
		return -ENODEV;
	}

	dev->ib.phys_port_cnt = dev->limits.ports;
	mthca_size_queue_tables(dev, &lim);
	mthca_size_memory_tables(dev, &lim);
	return 0;
}

int mthca_place_tables(struct mthca_dev *dev)
{
	dev->tables_size = mthca_tables_lay_out(dev->tables, dev->tables_start);
	if (dev->tables_size > dev->tables_max_size) {
		mthca_err(&dev->hca,
			  "the tables need %llu MiB and the adapter allows %llu; lower num_qp or num_mtt\n",
			  DIV_ROUND_UP_ULL(dev->tables_size, SZ_1M), dev->tables_max_size >> 20);
		return -ENOMEM;
	}
	mthca_tables_init(dev->tables, &dev->hca, dev->gen->has_icm ? &dev->icm : NULL);
	return 0;
}

void mthca_remove_tables(struct mthca_dev *dev)
{
	mthca_tables_exit(dev->tables);
}
