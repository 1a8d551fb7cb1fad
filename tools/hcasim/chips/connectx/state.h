/* SPDX-License-Identifier: GPL-2.0 */
/* What ConnectX keeps beside the shared state, and what tells its chips apart. */
#ifndef HCASIM_CONNECTX_STATE_H
#define HCASIM_CONNECTX_STATE_H

#include "chips/common/state.h"

#include "dev_cap.h"

#define INIT_HCA_SIZE 0x200

struct variant {
	u8 log_reserved_mpts, log_reserved_mtts;
	u8 max_vls_at_4096;
	bool has_large_entries;		/* CQEs and EQEs of 64 bytes */
	bool has_management_events;
};

struct connectx {
	struct firmware firmware;
	bool is_owned, is_flash_locked;		/* the two semaphores */

	/* From INIT_HCA */
	u8 parameters[INIT_HCA_SIZE];
	u64 cmpt_base, altc_base, auxc_base;
	u32 rdmarc_size;			/* for each QP */
	u32 cqe_size, eqe_size;
};

static inline struct connectx *to_connectx(const struct hcasim *hca)
{
	return hca->family_state;
}

static inline const struct variant *variant_of(const struct hcasim *hca)
{
	return hca->chip->variant;
}

#endif
