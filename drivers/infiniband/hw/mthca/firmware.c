// SPDX-License-Identifier: GPL-2.0
/* The steps of bring-up that identify the firmware and the board, and INIT_HCA */

#include <linux/unaligned.h>

#include "dev.h"
#include "firmware.h"
#include "fw/commands.h"
#include "fw/hcr.h"
#include "prm/init.h"
#include "prm/mgm.h"

static void mthca_format_fw_version(char *text, u64 version)
{
	snprintf(text, MTHCA_VERSION_SIZE, "%u.%u.%u", (u16)(version >> 32), (u16)(version >> 16),
		 (u16)version);
}

static void mthca_check_fw_version(struct mthca_dev *dev)
{
	char latest[MTHCA_VERSION_SIZE];

	mthca_format_fw_version(dev->hca.fw_version, dev->fw.version);
	mthca_format_fw_version(latest, dev->chip->current_firmware);
	if (dev->fw.version < dev->chip->current_firmware)
		mthca_warn(&dev->hca,
			   "firmware %s is older than %s; if the adapter misbehaves, update it\n",
			   dev->hca.fw_version, latest);
}

int mthca_identify_firmware(struct mthca_dev *dev)
{
	struct mthca_query_fw fw;
	int err;

	err = mthca_QUERY_FW(&dev->hcr, &fw);
	if (err)
		return err;

	dev->fw.version = MTHCA_FIRMWARE(be16_to_cpu(fw.major), be16_to_cpu(fw.minor),
					 be16_to_cpu(fw.subminor));
	dev->hca.error_buffer = mthca_bar0_reg(dev, fw.error_buffer);
	dev->fw.error_words = be32_to_cpu(fw.error_words);
	dev->gen->read_query_fw(dev, &fw);
	mthca_check_fw_version(dev);
	mthca_hcr_map_doorbell(&dev->hcr, &fw);
	return 0;
}

void mthca_unmap_cmd_doorbell(struct mthca_dev *dev)
{
	mthca_hcr_unmap_doorbell(&dev->hcr);
}

static __be64 mthca_table_base_and_log(const struct mthca_table *table)
{
	return cpu_to_be64(table->base | ilog2(table->count));
}

int mthca_start_hca(struct mthca_dev *dev)
{
	const struct mthca_table *tables = dev->tables;
	struct mthca_init_hca init = {
		.flags = cpu_to_be32(INIT_HCA_CHECK_UD_PORT |
				     (IS_ENABLED(CONFIG_CPU_BIG_ENDIAN) ? INIT_HCA_BIG_ENDIAN : 0)),
		.qpc = mthca_table_base_and_log(&tables[MTHCA_QPC]),
		.srqc = mthca_table_base_and_log(&tables[MTHCA_SRQC]),
		.cqc = mthca_table_base_and_log(&tables[MTHCA_CQC]),
		.eqc = mthca_table_base_and_log(&tables[MTHCA_EQC]),
		.eqpc = cpu_to_be64(tables[MTHCA_EQPC].base),
		.rdb = cpu_to_be64(tables[MTHCA_RDB].base),
		.mc = cpu_to_be64(tables[MTHCA_MC].base),
		.log_mc_entry_size = cpu_to_be32(ilog2(sizeof(struct mthca_mgm_entry))),
		.mc_buckets = cpu_to_be32(mthca_mgm_buckets(dev)),
		.log_mc_entries = cpu_to_be32(ilog2(tables[MTHCA_MC].count)),
		.mpt = cpu_to_be64(tables[MTHCA_MPT].base),
		.log_mpt_entries = cpu_to_be32(ilog2(tables[MTHCA_MPT].count)),
		.mtt = cpu_to_be64(tables[MTHCA_MTT].base),
		.uar_scratch = cpu_to_be64(tables[MTHCA_UAR_SCRATCH].base),
		.uar = cpu_to_be32(FIELD_PREP(INIT_HCA_LOG_UAR_PAGES,
					      PAGE_SHIFT - MTHCA_PAGE_SHIFT)),
	};
	int err;

	dev->gen->fill_init_hca(dev, &init);
	err = mthca_INIT_HCA(&dev->hcr, &init);
	if (!err)
		dev->hca.error_words = dev->fw.error_words;
	return err;
}

void mthca_stop_hca(struct mthca_dev *dev)
{
	dev->hca.error_words = 0;
	mthca_CLOSE_HCA(&dev->hcr);
}

int mthca_identify_board(struct mthca_dev *dev)
{
	struct mthca_query_adapter adapter;
	int err;

	err = mthca_QUERY_ADAPTER(&dev->hcr, &adapter);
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
