/* SPDX-License-Identifier: GPL-2.0 */
/* What the adapter and the driver together allow */
#ifndef MTHCA_DEV_LIMITS_H
#define MTHCA_DEV_LIMITS_H

#include <linux/bitops.h>
#include <linux/minmax.h>

#include "prm/init.h"

struct mthca_limits {
	u8 ports;
	u8 mtu;
	u8 width;
	u8 vls;
	u8 ack_delay;
	u16 rates;
	u16 gids;
	u16 pkeys;
	bool has_srq;
	bool has_migration;
	bool has_atomics;
	bool checks_ud_port;
	u32 qps_per_mcg;
	u32 qp_wqes;
	u32 srq_wqes;
	u32 cqes;
	u32 eqes;
	u32 sges;
	u32 srq_sges;
	u32 wqe_size;
	u32 initiator_depth;		/* RDMA reads and atomics that a QP has outstanding */
	u32 responder_resources;	/* the same, as responder */
	u32 reserved_pds;
	u32 mpt_size;
	u32 uarc_size;
	u32 segment_pages;
	u32 mtts;			/* this and the next in segments */
	u32 reserved_mtts;
};

/* Returns a DEV_LIM_* field. */
static inline u32 mthca_dev_lim(const struct mthca_query_dev_lim *lim, u64 field)
{
	u32 word = be32_to_cpu(lim->words[upper_32_bits(field) / sizeof(u32)]);
	u32 mask = lower_32_bits(field);

	return (word & mask) >> __ffs(mask);
}

/* Returns 2 to the power of a DEV_LIM_LOG_* field. */
static inline u32 mthca_dev_lim_pow2(const struct mthca_query_dev_lim *lim, u64 field)
{
	return 1U << min(mthca_dev_lim(lim, field), 30);
}

/* For a maximum that no proven driver reads, and that firmware may therefore leave at 0 */
static inline u32 mthca_dev_lim_max(const struct mthca_query_dev_lim *lim, u64 field, u32 otherwise)
{
	return mthca_dev_lim(lim, field) ? mthca_dev_lim_pow2(lim, field) : otherwise;
}

#endif
