/* SPDX-License-Identifier: GPL-2.0 */
/* The fields of a QP context that every chip has. */
#ifndef HCASIM_COMMON_QP_CONTEXT_H
#define HCASIM_COMMON_QP_CONTEXT_H

#include "transport/qp.h"

#define QP_CONTEXT_SIZE 0xf8

enum {
	QPC_STATE			= FIELD(0x00, 31, 28),
	QPC_SERVICE			= FIELD(0x00, 18, 16),
	QPC_PATH_MIG_STATE		= FIELD(0x00, 12, 11),
	QPC_MTU				= FIELD(0x08, 31, 29),
	QPC_LOG_MAX_MESSAGE		= FIELD(0x08, 28, 24),
	QPC_LOG_RQ_SIZE			= FIELD(0x08, 22, 19),
	QPC_RQ_STRIDE			= FIELD(0x08, 18, 16),
	QPC_LOG_SQ_SIZE			= FIELD(0x08, 14, 11),
	QPC_SQ_STRIDE			= FIELD(0x08, 10, 8),
	QPC_UAR				= FIELD(0x0c, 23, 0),
	QPC_QPN				= FIELD(0x10, 23, 0),
	QPC_REMOTE_QPN			= FIELD(0x14, 23, 0),
	QPC_LOG_ACK_INTERVAL		= FIELD(0x70, 31, 28),
	QPC_LOG_INITIATOR_DEPTH		= FIELD(0x70, 23, 21),
	QPC_RETRY_COUNT			= FIELD(0x70, 18, 16),
	QPC_SEND_PSN			= FIELD(0x78, 23, 0),
	QPC_SEND_CQN			= FIELD(0x7c, 23, 0),
	QPC_LAST_ACKED_PSN		= FIELD(0x88, 23, 0),
	QPC_LOG_RESPONDER_RESOURCES	= FIELD(0x90, 23, 21),
	QPC_REMOTE_READ_ENABLE		= FLAG(0x90, 15),
	QPC_REMOTE_WRITE_ENABLE		= FLAG(0x90, 14),
	QPC_REMOTE_ATOMIC_ENABLE	= FLAG(0x90, 13),
	QPC_NO_CREDITS			= FLAG(0x90, 4),
	QPC_MIN_RNR_TIMER		= FIELD(0x94, 28, 24),
	QPC_RECEIVE_PSN			= FIELD(0x94, 23, 0),
	QPC_RECEIVE_CQN			= FIELD(0x9c, 23, 0),
	QPC_QKEY			= WORD(0xa8),
	QPC_USES_SRQ			= FLAG(0xac, 24),
	QPC_SRQN			= FIELD(0xac, 23, 0),
	QPC_MSN				= FIELD(0xb0, 23, 0),
	QPC_RQ_COUNTER			= FIELD(0xb4, 31, 16),
	QPC_SQ_COUNTER			= FIELD(0xb4, 15, 0),
};

enum {
	QPC_SERVICE_RC	= 0,
	QPC_SERVICE_UC	= 1,
	QPC_SERVICE_UD	= 3,
	QPC_SERVICE_MLX	= 7,
};

/* When a field is copied: the optional parameter mask, then the transitions that require it. */
enum {
	OPT_ALTERNATE_PATH	= 1 << 0,
	OPT_REMOTE_READ		= 1 << 1,
	OPT_REMOTE_ATOMIC	= 1 << 2,
	OPT_REMOTE_WRITE	= 1 << 3,
	OPT_PKEY_INDEX		= 1 << 4,
	OPT_QKEY		= 1 << 5,
	OPT_MIN_RNR_TIMER	= 1 << 6,
	OPT_PATH		= 1 << 7,
	OPT_INITIATOR_DEPTH	= 1 << 8,
	OPT_RESPONDER_RESOURCES	= 1 << 9,
	OPT_PATH_MIG_STATE	= 1 << 10,
	OPT_RETRY_COUNT		= 1 << 12,
	OPT_ACK_TIMEOUT		= 1 << 14,
	OPT_SCHEDULE_QUEUE	= 1 << 16,
	OPT_ALL			= (1 << 17) - 1,

	AT_INIT			= 1 << 17,
	AT_RTR			= 1 << 18,
	AT_RTS			= 1 << 19,
};

struct context_field {
	u32 field, when;
};

void qp_context_copy(const struct hcasim *hca, u8 *context, const u8 *from, u32 when);
void qp_context_decode(struct qp_attr *attr, const u8 *context);
u32 qp_context_state(enum qp_state state);

#endif
