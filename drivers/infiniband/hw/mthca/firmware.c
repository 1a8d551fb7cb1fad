// SPDX-License-Identifier: GPL-2.0
/* Learning the firmware's version and limits, and telling it where its tables are */

#include "mthca.h"

#define MTHCA_MC_ENTRY_SIZE	sizeof(struct mthca_mgm_entry)
#define MTHCA_MIN_MCGS		8
#define MTHCA_SINAI_MAX_MPTS	BIT(23)

/* Without it commands go through the command register, so this cannot fail. */
static void map_command_doorbell(struct mthca_dev *dev, const struct mthca_query_fw *fw)
{
	resource_size_t bar_size = pci_resource_len(dev->pdev, MTHCA_UAR_BAR);
	unsigned long start = be64_to_cpu(fw->doorbell_base) & (bar_size - 1);
	unsigned long len = 0;

	if (!(be32_to_cpu(fw->flags) & QUERY_FW_DOORBELL))
		return;
	for (int i = 0; i < ARRAY_SIZE(fw->doorbell_offsets); i++) {
		dev->cmd.doorbell_offsets[i] = be16_to_cpu(fw->doorbell_offsets[i]);
		len = max(len, dev->cmd.doorbell_offsets[i] + (unsigned long)sizeof(u32));
	}
	if (start + len <= bar_size)
		dev->cmd.doorbell = pci_iomap_range(dev->pdev, MTHCA_UAR_BAR, start, len);
}

static void format_version(char *text, u64 version)
{
	snprintf(text, MTHCA_VERSION_SIZE, "%u.%u.%u", (u16)(version >> 32), (u16)(version >> 16),
		 (u16)version);
}

static void check_version(struct mthca_dev *dev)
{
	char latest[MTHCA_VERSION_SIZE];

	format_version(dev->fw.version_text, dev->fw.version);
	format_version(latest, dev->chip->current_firmware);
	if (dev->fw.version < dev->chip->current_firmware)
		mthca_warn(dev, "firmware %s is older than %s; if the adapter misbehaves, update it\n",
			   dev->fw.version_text, latest);
}

int mthca_query_firmware(struct mthca_dev *dev)
{
	struct mthca_query_fw fw;
	int err;

	err = mthca_cmd(dev, MTHCA_CMD(QUERY_FW, MTHCA_OUT(fw)));
	if (err)
		return err;

	dev->fw = (struct mthca_firmware){
		.version = MTHCA_FIRMWARE(be16_to_cpu(fw.major), be16_to_cpu(fw.minor),
					  be16_to_cpu(fw.subminor)),
		.error_buffer = mthca_register_at(dev, fw.error_buffer),
		.error_words = be32_to_cpu(fw.error_words),
	};
	dev->gen->read_firmware(dev, &fw);
	check_version(dev);
	map_command_doorbell(dev, &fw);
	return 0;
}

void mthca_forget_firmware(struct mthca_dev *dev)
{
	if (dev->cmd.doorbell)
		pci_iounmap(dev->pdev, dev->cmd.doorbell);
}

static void read_limits(struct mthca_dev *dev, const u8 *box)
{
	u32 log_segment = max_t(u32, mthca_params.log_mtts_per_seg, dev->gen->min_log_segment);
	struct mthca_limits *limits = &dev->limits;

	*limits = (struct mthca_limits){
		.ports = mthca_limit(box, DEV_LIM_PORTS),
		.mtu = mthca_limit(box, DEV_LIM_MTU),
		.width = mthca_limit(box, DEV_LIM_WIDTH),
		.vls = mthca_limit(box, DEV_LIM_VLS),
		.ack_delay = mthca_limit(box, DEV_LIM_ACK_DELAY),
		.rates = mthca_limit(box, DEV_LIM_RATES) ?: dev->chip->rates,
		.gids = mthca_limit_2n(box, DEV_LIM_LOG_GIDS),
		.pkeys = mthca_limit_2n(box, DEV_LIM_LOG_PKEYS),
		.has_srq = mthca_limit(box, DEV_LIM_HAS_SRQ),
		.has_migration = mthca_limit(box, DEV_LIM_HAS_MIGRATION),
		.has_atomics = mthca_limit(box, DEV_LIM_HAS_ATOMICS),
		.checks_ud_port = mthca_limit(box, DEV_LIM_CHECKS_UD_PORT),
		.group_size = min(mthca_limit_2n(box, DEV_LIM_LOG_GROUP_SIZE),
				  MTHCA_GROUP_MEMBERS),
		.qp_wqes = mthca_limit_2n(box, DEV_LIM_LOG_QP_WQES),
		.srq_wqes = min(mthca_limit_2n(box, DEV_LIM_LOG_SRQ_WQES),
				1U << MTHCA_MAX_LOG_WQES),
		.cqes = mthca_limit_2n(box, DEV_LIM_LOG_CQES),
		.wqe_size = mthca_limit(box, DEV_LIM_SEND_WQE_SIZE),
		.sges = mthca_limit(box, DEV_LIM_SEND_SGES),
		.reads_issued = mthca_limit_2n(box, DEV_LIM_LOG_READS_ISSUED),
		.reserved_pds = mthca_limit(box, DEV_LIM_RESERVED_PDS),
		.segment_pages = BIT(log_segment),
		.mtts = mthca_limit_2n(box, DEV_LIM_LOG_MTTS),
		.reserved_mtts = mthca_limit_2n(box, DEV_LIM_LOG_RESERVED_MTTS),
	};
	dev->gen->read_limits(dev, box);

	limits->qp_wqes = min(limits->qp_wqes, 1U << MTHCA_MAX_LOG_WQES);
	/* What fits behind the headers of any RC or UD request */
	limits->sges = min(limits->sges,
			   (limits->wqe_size - mthca_send_overhead(IB_QPT_UD)) >> MTHCA_UNIT_SHIFT);
	limits->srq_sges = min(limits->sges, MTHCA_MAX_SRQ_SGES);
	if (log_segment != mthca_params.log_mtts_per_seg)
		mthca_warn(dev, "%s=%u is beyond what the adapter allows; using %u\n",
			   "log_mtts_per_seg", mthca_params.log_mtts_per_seg, log_segment);
}

static u32 fit(struct mthca_dev *dev, const char *param, u32 wanted, u32 least, u32 most)
{
	u32 count = clamp_t(u32, wanted, min_t(u32, roundup_pow_of_two(least), most), most);

	if (count != wanted)
		mthca_warn(dev, "%s=%u is beyond what the adapter allows; using %u\n",
			   param, wanted, count);
	return count;
}

static void size_table(struct mthca_dev *dev, enum mthca_table_id id, u32 entry_size, u32 count,
		       u32 reserved)
{
	dev->tables[id].entry_size = entry_size;
	dev->tables[id].count = count;
	dev->tables[id].reserved = reserved;
}

static void size_queue_tables(struct mthca_dev *dev, const u8 *box)
{
	u32 reserved_qps = mthca_limit_2n(box, DEV_LIM_LOG_RESERVED_QPS);
	u32 reserved_cqs = mthca_limit_2n(box, DEV_LIM_LOG_RESERVED_CQS);
	u32 qps = fit(dev, "num_qp", mthca_params.num_qp, 2 * reserved_qps,
		      mthca_limit_2n(box, DEV_LIM_LOG_QPS));
	/* The completion EQ needs an entry for each. */
	u32 cqs = fit(dev, "num_cq", mthca_params.num_cq, 2 * reserved_cqs,
		      min(mthca_limit_2n(box, DEV_LIM_LOG_CQS), dev->limits.eqes));

	dev->limits.reads_served = fit(dev, "rdb_per_qp", mthca_params.rdb_per_qp, 1,
				       mthca_limit_2n(box, DEV_LIM_LOG_READS_SERVED));

	size_table(dev, MTHCA_QPC, mthca_limit(box, DEV_LIM_QPC_SIZE), qps, reserved_qps);
	size_table(dev, MTHCA_EQPC, mthca_limit(box, DEV_LIM_EQPC_SIZE), qps, reserved_qps);
	size_table(dev, MTHCA_RDB, MTHCA_RDB_SIZE * dev->limits.reads_served, qps, 0);
	size_table(dev, MTHCA_EEC, mthca_limit(box, DEV_LIM_EEC_SIZE), 1, 0);
	size_table(dev, MTHCA_EEEC, mthca_limit(box, DEV_LIM_EEEC_SIZE), 1, 0);
	size_table(dev, MTHCA_CQC, mthca_limit(box, DEV_LIM_CQC_SIZE), cqs, reserved_cqs);
	size_table(dev, MTHCA_EQC, mthca_limit(box, DEV_LIM_EQC_SIZE), MTHCA_NUM_EQS,
		   mthca_limit(box, DEV_LIM_RESERVED_EQS));
	size_table(dev, MTHCA_SRQC, mthca_limit(box, DEV_LIM_SRQC_SIZE),
		   mthca_limit_2n(box, DEV_LIM_LOG_SRQS),
		   dev->limits.has_srq ? mthca_limit_2n(box, DEV_LIM_LOG_RESERVED_SRQS) : 0);
}

/* An entry of the MTT table is a segment. */
static void size_memory_tables(struct mthca_dev *dev, const u8 *box)
{
	const struct mthca_limits *limits = &dev->limits;
	u32 reserved_mpts = mthca_limit_2n(box, DEV_LIM_LOG_RESERVED_MPTS);
	u32 uars = (SZ_1M >> PAGE_SHIFT) * mthca_limit_2n(box, DEV_LIM_LOG_UAR_MIB);
	u32 mpts = fit(dev, "num_mpt", mthca_params.num_mpt, 2 * reserved_mpts,
		       mthca_limit_2n(box, DEV_LIM_LOG_MPTS));
	u32 mtts = fit(dev, "num_mtt", mthca_params.num_mtt, 2 * limits->reserved_mtts,
		       limits->mtts);
	u32 mcgs = fit(dev, "num_mcg", mthca_params.num_mcg, MTHCA_MIN_MCGS,
		       mthca_limit_2n(box, DEV_LIM_LOG_MCGS));

	size_table(dev, MTHCA_MPT, limits->mpt_size, mpts, reserved_mpts);
	size_table(dev, MTHCA_MTT, limits->segment_pages * sizeof(__be64), mtts,
		   limits->reserved_mtts);
	size_table(dev, MTHCA_MC, MTHCA_MC_ENTRY_SIZE, mcgs,
		   mthca_limit(box, DEV_LIM_RESERVED_MCGS));
	size_table(dev, MTHCA_UAR_SCRATCH, mthca_limit(box, DEV_LIM_UAR_SCRATCH_SIZE), uars, 0);
	size_table(dev, MTHCA_UARC, limits->uarc_size, uars,
		   mthca_limit(box, DEV_LIM_RESERVED_UARS));
	dev->sinai_keys = dev->chip->has_fast_keys && mpts <= MTHCA_SINAI_MAX_MPTS;
}

int mthca_query_limits(struct mthca_dev *dev)
{
	u8 box[DEV_LIM_SIZE];
	int err;

	err = mthca_cmd(dev, MTHCA_CMD(QUERY_DEV_LIM, MTHCA_OUT(box)));
	if (err)
		return err;
	read_limits(dev, box);

	if (!dev->limits.ports || dev->limits.ports > MTHCA_MAX_PORTS) {
		mthca_err(dev, "the adapter claims %u ports\n", dev->limits.ports);
		return -ENODEV;
	}
	if (mthca_limit(box, DEV_LIM_LOG_MIN_PAGE) > PAGE_SHIFT) {
		mthca_err(dev, "the adapter needs pages of %u bytes, more than this kernel's\n",
			  mthca_limit_2n(box, DEV_LIM_LOG_MIN_PAGE));
		return -ENODEV;
	}
	if ((u64)SZ_1M * mthca_limit_2n(box, DEV_LIM_LOG_UAR_MIB) >
	    pci_resource_len(dev->pdev, MTHCA_UAR_BAR)) {
		mthca_err(dev, "BAR 2 is too small for %u MiB of doorbells\n",
			  mthca_limit_2n(box, DEV_LIM_LOG_UAR_MIB));
		return -ENODEV;
	}

	size_queue_tables(dev, box);
	size_memory_tables(dev, box);
	return 0;
}

static __be64 base_and_log(const struct mthca_table *table)
{
	return cpu_to_be64(table->base | ilog2(table->count));
}

int mthca_open_adapter(struct mthca_dev *dev)
{
	const struct mthca_table *tables = dev->tables;
	struct mthca_init_hca init = {
		.flags = cpu_to_be32(INIT_HCA_CHECK_UD_PORT |
				     (IS_ENABLED(CONFIG_CPU_BIG_ENDIAN) ? INIT_HCA_BIG_ENDIAN : 0)),
		.qpc = base_and_log(&tables[MTHCA_QPC]),
		.srqc = base_and_log(&tables[MTHCA_SRQC]),
		.cqc = base_and_log(&tables[MTHCA_CQC]),
		.eqc = base_and_log(&tables[MTHCA_EQC]),
		.eqpc = cpu_to_be64(tables[MTHCA_EQPC].base),
		.rdb = cpu_to_be64(tables[MTHCA_RDB].base),
		.mc = cpu_to_be64(tables[MTHCA_MC].base),
		.log_mc_entry_size = cpu_to_be32(ilog2(MTHCA_MC_ENTRY_SIZE)),
		.mc_buckets = cpu_to_be32(mthca_multicast_buckets(dev)),
		.log_mc_entries = cpu_to_be32(ilog2(tables[MTHCA_MC].count)),
		.mpt = cpu_to_be64(tables[MTHCA_MPT].base),
		.log_mpt_entries = cpu_to_be32(ilog2(tables[MTHCA_MPT].count)),
		.mtt = cpu_to_be64(tables[MTHCA_MTT].base),
		.uar_scratch = cpu_to_be64(tables[MTHCA_UAR_SCRATCH].base),
		.uar = cpu_to_be32(FIELD_PREP(INIT_HCA_LOG_UAR_PAGES,
					      PAGE_SHIFT - MTHCA_PAGE_SHIFT)),
	};

	dev->gen->describe_tables(dev, &init);
	return mthca_cmd(dev, MTHCA_CMD(INIT_HCA, MTHCA_IN(init)));
}

void mthca_close_adapter(struct mthca_dev *dev)
{
	mthca_cmd_reclaim(dev, MTHCA_CMD(CLOSE_HCA));
}

int mthca_query_adapter(struct mthca_dev *dev)
{
	struct mthca_query_adapter adapter;
	int err;

	err = mthca_cmd(dev, MTHCA_CMD(QUERY_ADAPTER, MTHCA_OUT(adapter)));
	if (err)
		return err;

	dev->intx_pin = adapter.intx_pin;
	if (be16_to_cpu(adapter.vsd_signature) == VSD_TOPSPIN) {
		strscpy(dev->board_id, adapter.topspin_board_id);
		return 0;
	}
	for (int i = 0; i < ARRAY_SIZE(adapter.board_id); i++)
		put_unaligned_le32(be32_to_cpu(adapter.board_id[i]), dev->board_id + 4 * i);
	return 0;
}
