/* SPDX-License-Identifier: GPL-2.0 */
/* The CQ context and the CQE */
#ifndef MTHCA_PRM_CQ_H
#define MTHCA_PRM_CQ_H

#include "types.h"

/* PRM: completion_queue_context */
struct mthca_cq_context {
	__be32 flags;
#define CQC_TRANSLATE		BIT(18)
	mthca_be64 start;
	__be32 log_size_uar;
#define CQC_LOG_SIZE		GENMASK(28, 24)
	__be32 error_eqn;
	__be32 completion_eqn;
	__be32 pd;
	__be32 lkey;
	__be32 reserved[4];
	__be32 cqn;
	__be32 ci_db;
	__be32 arm_db;
};

static_assert(offsetof(struct mthca_cq_context, arm_db) == 0x38);

/* PRM: completion_queue_entry, completion_with_error */
struct mthca_cqe {
	__be32 qpn;
	__be32 reserved1;
	__be32 source_qpn;
	__be32 address;
#define CQE_SL			GENMASK(31, 28)
#define CQE_GRH			BIT(23)
#define CQE_PATH_BITS		GENMASK(22, 16)
#define CQE_SLID		GENMASK(15, 0)
	__be32 extra;		/* immediate data, or one of: */
#define CQE_PKEY_INDEX		GENMASK(31, 16)
#define CQE_SYNDROME		GENMASK(31, 24)
#define CQE_FLUSHED		0x05
#define CQE_VENDOR_ERROR	GENMASK(23, 16)
#define CQE_DOORBELLS		GENMASK(15, 0)
	__be32 byte_count;
	__be32 wqe;
	u8 opcode;		/* of the WQE, or of the last packet received */
#define CQE_RECV_ERROR		0xfe
#define CQE_SEND_ERROR		0xff
#define CQE_OPERATION		GENMASK(4, 0)
	u8 flags;
#define CQE_IS_SEND		BIT(7)
	u8 reserved2;
	u8 owner;
};

static_assert(sizeof(struct mthca_cqe) == 32);

#endif
