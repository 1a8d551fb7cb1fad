/* SPDX-License-Identifier: GPL-2.0 */
/* Module parameters */
#ifndef MTHCA_PARAMS_H
#define MTHCA_PARAMS_H

struct mthca_params {
	int msi_x;
	int tune_pci;
	int debug_level;
	int fw_cmd_doorbell;
	int fw_cmd_timeout;
	int catas_reset_disable;
	int max_restart_delay;
	int num_qp;
	int num_cq;
	int rdb_per_qp;
	int num_mcg;
	int num_mpt;
	int num_mtt;
	int num_udav;
	int fmr_reserved_mtts;
	int log_mtts_per_seg;
};

extern struct mthca_params mthca_params;

void mthca_correct_params(void);

#endif
