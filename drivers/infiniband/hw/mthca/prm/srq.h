/* SPDX-License-Identifier: GPL-2.0 */
/* The SRQ context, which differs between the two modes */
#ifndef MTHCA_PRM_SRQ_H
#define MTHCA_PRM_SRQ_H

#include <linux/bits.h>
#include <linux/types.h>

struct mthca_mem_free_srq {
	__be32 log_size_srqn;
#define SRQC_LOG_SIZE		GENMASK(27, 24)
	__be32 lkey;
	__be32 db;
	__be32 stride_uar;
#define SRQC_STRIDE		GENMASK(31, 29)
	__be64 start;
	__be32 pd;
	__be16 limit;
};

struct mthca_tavor_srq {
	__be32 start_high;
	__be32 first_units;
	__be32 pd;
	__be32 lkey;
	__be32 uar;
	__be16 limit;
};

union mthca_srq_context {
	struct mthca_mem_free_srq mem_free;
	struct mthca_tavor_srq tavor;
};

/* Tavor mode cannot describe a stride above 512 bytes. */
#define MTHCA_MAX_SRQ_SGES	31

#endif
