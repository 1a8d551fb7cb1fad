// SPDX-License-Identifier: GPL-2.0
/* Module parameters. A wrong value is corrected with a warning, and never fails the load. */

#include <linux/log2.h>
#include <linux/minmax.h>
#include <linux/module.h>
#include <linux/sizes.h>

#include "params.h"

#define MTHCA_MAX_SECONDS	3600

/* Busy firmware exceeds its nominal times by far, hence the long time-out. */
#define MTHCA_DEFAULTS {		\
	.msi_x = 1,			\
	.fw_cmd_timeout = 60,		\
	.max_restart_delay = 32,	\
	.num_qp = SZ_64K,		\
	.num_cq = SZ_64K,		\
	.rdb_per_qp = 4,		\
	.num_mcg = SZ_8K,		\
	.num_mpt = SZ_128K,		\
	.num_mtt = SZ_1M,		\
	.num_udav = SZ_32K,		\
	.fmr_reserved_mtts = SZ_256K,	\
	.log_mtts_per_seg = 3,		\
}

static const struct mthca_params defaults = MTHCA_DEFAULTS;
struct mthca_params mthca_params = MTHCA_DEFAULTS;

module_param_named(msi_x, mthca_params.msi_x, int, 0444);
MODULE_PARM_DESC(msi_x, "Try MSI-X before INTx, unless 0");
module_param_named(tune_pci, mthca_params.tune_pci, int, 0444);
MODULE_PARM_DESC(tune_pci, "Raise the size of bus reads to the maximum, unless 0");
module_param_named(debug_level, mthca_params.debug_level, int, 0644);
MODULE_PARM_DESC(debug_level, "Log every firmware command, unless 0");
module_param_named(fw_cmd_doorbell, mthca_params.fw_cmd_doorbell, int, 0644);
MODULE_PARM_DESC(fw_cmd_doorbell, "Post firmware commands through doorbells, unless 0");
module_param_named(fw_cmd_timeout, mthca_params.fw_cmd_timeout, int, 0444);
MODULE_PARM_DESC(fw_cmd_timeout, "Seconds that firmware may take to answer, 1 to 3600");
module_param_named(catas_reset_disable, mthca_params.catas_reset_disable, int, 0644);
MODULE_PARM_DESC(catas_reset_disable, "Leave the adapter stopped after a fatal error, unless 0");
module_param_named(max_restart_delay, mthca_params.max_restart_delay, int, 0444);
MODULE_PARM_DESC(max_restart_delay, "Most seconds between tries to restart an adapter, 1 to 3600");
module_param_named(num_qp, mthca_params.num_qp, int, 0444);
MODULE_PARM_DESC(num_qp, "Queue pairs per adapter");
module_param_named(num_cq, mthca_params.num_cq, int, 0444);
MODULE_PARM_DESC(num_cq, "Completion queues per adapter");
module_param_named(rdb_per_qp, mthca_params.rdb_per_qp, int, 0444);
MODULE_PARM_DESC(rdb_per_qp, "Responder resources (RDB entries) per queue pair");
module_param_named(num_mcg, mthca_params.num_mcg, int, 0444);
MODULE_PARM_DESC(num_mcg, "Entries in the multicast table");
module_param_named(num_mpt, mthca_params.num_mpt, int, 0444);
MODULE_PARM_DESC(num_mpt, "Memory regions (MPT entries) per adapter");
module_param_named(num_mtt, mthca_params.num_mtt, int, 0444);
MODULE_PARM_DESC(num_mtt, "Segments in the memory translation table (MTT)");
module_param_named(num_udav, mthca_params.num_udav, int, 0444);
MODULE_PARM_DESC(num_udav, "No effect");
module_param_named(fmr_reserved_mtts, mthca_params.fmr_reserved_mtts, int, 0444);
MODULE_PARM_DESC(fmr_reserved_mtts, "No effect");
module_param_named(log_mtts_per_seg, mthca_params.log_mtts_per_seg, int, 0444);
MODULE_PARM_DESC(log_mtts_per_seg, "Log2 of the pages in an MTT segment, 1 to 5");

static void mthca_correct_param(const char *name, int *value, int right, const char *rule)
{
	if (*value != right)
		pr_warn("%s=%d is not %s; using %d\n", name, *value, rule, right);
	*value = right;
}

static void mthca_correct_count(const char *name, int *value, int fallback)
{
	mthca_correct_param(name, value,
			    *value > 0 ? roundup_pow_of_two(min(*value, SZ_1G)) : fallback,
			    "a power of two");
}

static void mthca_correct_seconds(const char *name, int *value, int fallback)
{
	if (*value < 1 || *value > MTHCA_MAX_SECONDS)
		mthca_correct_param(name, value, fallback,
				    "from 1 to " __stringify(MTHCA_MAX_SECONDS));
}

void mthca_correct_params(void)
{
	struct mthca_params *params = &mthca_params;

	mthca_correct_count("num_qp", &params->num_qp, defaults.num_qp);
	mthca_correct_count("num_cq", &params->num_cq, defaults.num_cq);
	mthca_correct_count("rdb_per_qp", &params->rdb_per_qp, defaults.rdb_per_qp);
	mthca_correct_count("num_mcg", &params->num_mcg, defaults.num_mcg);
	mthca_correct_count("num_mpt", &params->num_mpt, defaults.num_mpt);
	mthca_correct_count("num_mtt", &params->num_mtt, defaults.num_mtt);
	mthca_correct_count("num_udav", &params->num_udav, defaults.num_udav);
	mthca_correct_count("fmr_reserved_mtts", &params->fmr_reserved_mtts,
			    defaults.fmr_reserved_mtts);

	if (params->fmr_reserved_mtts >= params->num_mtt)
		mthca_correct_param("fmr_reserved_mtts", &params->fmr_reserved_mtts,
				    params->num_mtt / 2, "below num_mtt");
	mthca_correct_seconds("fw_cmd_timeout", &params->fw_cmd_timeout, defaults.fw_cmd_timeout);
	mthca_correct_seconds("max_restart_delay", &params->max_restart_delay,
			      defaults.max_restart_delay);
	if (params->log_mtts_per_seg < 1 || params->log_mtts_per_seg > 5)
		mthca_correct_param("log_mtts_per_seg", &params->log_mtts_per_seg,
				    defaults.log_mtts_per_seg, "from 1 to 5");
}
