/* SPDX-License-Identifier: GPL-2.0 */
/* What tells one InfiniHost from another, beyond struct hcasim_chip. */
#ifndef HCASIM_INFINIHOST_VARIANT_H
#define HCASIM_INFINIHOST_VARIANT_H

#include "core/hca.h"

/* The limits in which the two modes differ. */
struct mode {
	u32 log_max_wqes, max_segments, max_wqe_size, reserved_pds;
};

struct variant {
	const struct mode *mode;
	const char *board_id;
	u8 eqpc_size;
	u8 static_rates;
	bool has_command_doorbell;
};

static inline const struct variant *variant_of(const struct hcasim *hca)
{
	return hca->chip->variant;
}

static inline const struct mode *mode_of(const struct hcasim *hca)
{
	return variant_of(hca)->mode;
}

/* Tavor mode keeps its contexts in on-board memory, and mem-free mode in ICM. */
static inline bool is_tavor(const struct hcasim *hca)
{
	return hca->chip->has_ddr;
}

#endif
