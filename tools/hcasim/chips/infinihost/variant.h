/* SPDX-License-Identifier: GPL-2.0 */
/* What tells one InfiniHost from another, beyond struct hcasim_chip. */
#ifndef HCASIM_INFINIHOST_VARIANT_H
#define HCASIM_INFINIHOST_VARIANT_H

#include "chips/common/state.h"

#include "dev_lim.h"

/* The limits in which the two modes differ. */
struct mode {
	u32 log_max_wqes, max_segments, max_wqe_size;
};

struct variant {
	const struct mode *mode;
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

#endif
