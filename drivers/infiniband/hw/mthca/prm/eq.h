/* SPDX-License-Identifier: GPL-2.0 */
/* The EQ context and the EQE */
#ifndef MTHCA_PRM_EQ_H
#define MTHCA_PRM_EQ_H

#include "types.h"

#define MTHCA_MAX_EQES		BIT(17)

/* PRM: eqc */
struct mthca_eq_context {
	__be32 flags;
#define EQC_HARDWARE_OWNED	BIT(24)
#define EQC_TRANSLATE		BIT(18)
#define EQC_MEM_FREE		BIT(11)
#define EQC_ARMED		BIT(8)
	mthca_be64 start;
	__be32 log_size_uar;
#define EQC_LOG_SIZE		GENMASK(28, 24)
	__be32 tavor_pd;
	__be32 interrupt;
#define EQC_MSIX		BIT(7)
	__be32 pd;
	__be32 lkey;
};

static_assert(offsetof(struct mthca_eq_context, lkey) == 0x1c);

enum mthca_event_type {
	MTHCA_EVENT_COMPLETION = 0x00,
	MTHCA_EVENT_PATH_MIGRATED = 0x01,
	MTHCA_EVENT_COMM_EST = 0x02,
	MTHCA_EVENT_SQ_DRAINED = 0x03,
	MTHCA_EVENT_CQ_ERROR = 0x04,
	MTHCA_EVENT_QP_FATAL = 0x05,
	MTHCA_EVENT_EE_FATAL = 0x06,
	MTHCA_EVENT_PATH_MIG_FAILED = 0x07,
	MTHCA_EVENT_CATASTROPHIC = 0x08,
	MTHCA_EVENT_PORT_CHANGE = 0x09,
	MTHCA_EVENT_COMMAND = 0x0a,
	MTHCA_EVENT_ECC = 0x0e,
	MTHCA_EVENT_INVALID_REQUEST = 0x10,
	MTHCA_EVENT_ACCESS_VIOLATION = 0x11,
	MTHCA_EVENT_SRQ_FATAL = 0x12,
	MTHCA_EVENT_LAST_WQE = 0x13,
	MTHCA_EVENT_SRQ_LIMIT = 0x14,
};

/* PRM: event_queue_entry */
struct mthca_eqe {
	u8 reserved1;
	u8 type;
	u8 reserved2;
	u8 subtype;
#define EQE_PORT_ACTIVE		4
	__be32 object;		/* its number, or a command's token */
	__be32 reserved3;
	__be32 detail;
#define EQE_PORT		GENMASK(29, 28)
#define EQE_STATUS		GENMASK(7, 0)
#define EQE_CQ_OVERRUN		1
	__be64 result;
	u8 reserved4[7];
	u8 owner;
};

static_assert(sizeof(struct mthca_eqe) == 32);

#endif
