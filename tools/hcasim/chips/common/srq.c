// SPDX-License-Identifier: GPL-2.0
/* An SRQ's counters, its limit and its errors. */
#include <string.h>

#include "eq.h"
#include "srq.h"

/* The SRQ of an SW2HW_SRQ, to be added or freed */
struct srq *srq_new(const struct command *cmd, u32 capacity, u32 wqe_size)
{
	struct srq *srq = zalloc(1, sizeof(*srq));

	srq->object = (struct object) { .kind = OBJECT_SRQ, .number = cmd->modifier };
	memcpy(srq->context, cmd->in, SRQ_CONTEXT_SIZE);
	srq->capacity = capacity;
	srq->wqe_size = wqe_size;
	return srq;
}

/* How many WQEs are left, if so many have been posted in all */
u16 srq_check_count(struct hcasim *hca, const struct srq *srq, u16 posted)
{
	u16 count = posted - srq->taken;

	if (count <= srq->capacity)
		return count;
	violation(hca, "SRQ %#x is given %u WQEs, more than it holds", srq->object.number, count);
	return 0;
}

void srq_fail(struct hcasim *hca, struct srq *srq)
{
	srq->has_failed = true;
	event_object(hca, EVENT_SRQ_FATAL, srq->object.number, 0);
}

/* Counts one of so many WQEs as taken. */
void srq_count_taken(struct hcasim *hca, struct srq *srq, u32 available)
{
	srq->taken++;
	if (available - 1 < srq->limit) {
		srq->limit = 0;
		event_object(hca, EVENT_SRQ_LIMIT, srq->object.number, 0);
	}
}

void srq_describe(const struct srq *srq, u16 available, u8 *out)
{
	memcpy(out, srq->context, SRQ_CONTEXT_SIZE);
	put(out, SRQC_STATE, srq->has_failed);
	put(out, SRQC_SRQN, srq->object.number);
	put(out, SRQC_LIMIT, srq->limit);
	put(out, SRQC_AVAILABLE, available);
	put(out, SRQC_COUNTER, srq->taken);
}

enum status cmd_arm_srq(struct hcasim *hca, struct command *cmd)
{
	struct object *object;
	enum status status = object_of_command(hca, cmd, OBJECT_SRQ, &object);
	struct srq *srq = (struct srq *)object;

	if (status)
		return status;
	if (cmd->in_param > srq->capacity)
		return command_reject(hca, cmd, STATUS_BAD_PARAM,
				      "the limit exceeds the SRQ's size");
	srq->limit = cmd->in_param;
	return STATUS_OK;
}
