/* SPDX-License-Identifier: GPL-2.0 */
/* InfiniHost's part of a QP context. */
#ifndef HCASIM_INFINIHOST_QP_CONTEXT_H
#define HCASIM_INFINIHOST_QP_CONTEXT_H

#include "chips/common/chip_qp.h"

enum {
	QPC_EVENTS_ALLOWED		= FLAG(0x00, 8),
	QPC_TAVOR_SCHEDULE_QUEUE	= FIELD(0x04, 3, 0),
	QPC_QUEUE_SIZES			= FIELD(0x08, 23, 8),
	QPC_SCHEDULE_QUEUE		= FIELD(0x08, 3, 0),
	QPC_PATH			= 0x20,
	QPC_PORT			= FIELD(0x20, 25, 24),
	QPC_PKEY_INDEX			= FIELD(0x20, 6, 0),
	QPC_RNR_RETRY			= FIELD(0x24, 31, 29),
	QPC_REMOTE_LID			= FIELD(0x24, 15, 0),
	QPC_ACK_TIMEOUT			= FIELD(0x28, 31, 27),
	QPC_PD				= FIELD(0x64, 23, 0),
	QPC_WQE_BASE_HIGH		= WORD(0x68),
	QPC_WQE_LKEY			= WORD(0x6c),
	QPC_LOG_IN_FLIGHT		= FIELD(0x70, 27, 24),
	QPC_SEND_ENABLES		= FIELD(0x70, 15, 13),
	QPC_SEND_READ_ENABLE		= FLAG(0x70, 15),
	QPC_SEND_WRITE_ENABLE		= FLAG(0x70, 14),
	QPC_SEND_ATOMIC_ENABLE		= FLAG(0x70, 13),
	QPC_IGNORE_CREDITS		= FLAG(0x70, 4),
	QPC_SIGNAL_ALL_SENDS		= FLAG(0x70, 3),
	QPC_SQ_BASE			= FIELD(0x80, 31, 6),
	QPC_SQ_DB_RECORD		= WORD(0x84),
	QPC_SIGNAL_ALL_RECEIVES		= FLAG(0x90, 3),
	QPC_RDB				= FIELD(0x98, 31, 5),
	QPC_RQ_BASE			= FIELD(0xa0, 31, 6),
	QPC_RQ_DB_RECORD		= WORD(0xa4),
};

#define QP_FIELDS 36

extern const struct context_field qp_fields[QP_FIELDS];

enum status qp_attach(struct hcasim *hca, const struct command *cmd, struct chip_qp *qp);
const char *qp_problem(struct hcasim *hca, const u8 *context, bool to_rtr);
void qp_update(struct chip_qp *qp, bool to_rtr);

#endif
