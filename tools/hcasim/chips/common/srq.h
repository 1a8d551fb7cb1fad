/* SPDX-License-Identifier: GPL-2.0 */
/* Shared receive queues. */
#ifndef HCASIM_COMMON_SRQ_H
#define HCASIM_COMMON_SRQ_H

#include "object.h"
#include "ring.h"

#define SRQ_CONTEXT_SIZE 0x30

/* Tavor mode has another layout. */
enum {
	SRQC_STATE	= FIELD(0x00, 31, 28),
	SRQC_LOG_SIZE	= FIELD(0x00, 27, 24),
	SRQC_SRQN	= FIELD(0x00, 23, 0),
	SRQC_PD		= FIELD(0x18, 23, 0),
	SRQC_LIMIT	= FIELD(0x1c, 31, 16),
	SRQC_AVAILABLE	= FIELD(0x1c, 15, 0),
	SRQC_COUNTER	= FIELD(0x20, 15, 0),

	SRQ_SOFTWARE_OWNS = 0xf,
};

struct srq {
	struct object object;
	u8 context[SRQ_CONTEXT_SIZE];
	struct db_record db_record;
	struct ring_memory memory;
	u32 capacity, limit, wqe_size, next_address;
	bool has_failed;
	u16 posted, taken;	/* doorbells post in Tavor mode, the record otherwise */
};

struct srq *srq_new(const struct command *cmd, u32 capacity, u32 wqe_size);
u16 srq_check_count(struct hcasim *hca, const struct srq *srq, u16 posted);
void srq_fail(struct hcasim *hca, struct srq *srq);
void srq_count_taken(struct hcasim *hca, struct srq *srq, u32 available);
void srq_describe(const struct srq *srq, u16 available, u8 *out);

enum status cmd_arm_srq(struct hcasim *hca, struct command *cmd);

#endif
