// SPDX-License-Identifier: GPL-2.0
/* Completion queues: their counters, arming and errors. */
#include <string.h>

#include "cq.h"
#include "eq.h"
#include "ops.h"

enum {
	DOORBELL_SEQUENCE	= FIELD(0x00, 29, 28),
	DOORBELL_COMMAND	= FIELD(0x00, 26, 24),
	DOORBELL_CQN		= FIELD(0x00, 23, 0),

	CQ_OVERFLOWED		= 0x9,
	CQ_WRITE_FAILED		= 0xa,
	EVENT_OVERRUN		= 1,
	EVENT_BAD_ACCESS	= 2,
	NO_SEQUENCE		= -1,
};

u8 cqe_syndrome(enum wc_status status)
{
	static const u8 syndromes[] = {
		[WC_LOC_LEN_ERR]	= 0x01,
		[WC_LOC_QP_OP_ERR]	= 0x02,
		[WC_LOC_PROT_ERR]	= 0x04,
		[WC_WR_FLUSH_ERR]	= 0x05,
		[WC_BAD_RESP_ERR]	= 0x10,
		[WC_REM_INV_REQ_ERR]	= 0x12,
		[WC_REM_ACCESS_ERR]	= 0x13,
		[WC_REM_OP_ERR]		= 0x14,
		[WC_RETRY_EXC_ERR]	= 0x15,
		[WC_RNR_RETRY_EXC_ERR]	= 0x16,
	};

	return syndromes[status];
}

static void cq_fire(struct hcasim *hca, struct cq *cq)
{
	if (cq->fire_queued)
		LIST_REMOVE(cq, fire_link);
	cq->fire_queued = false;
	cq->arming = CQ_FIRED;
	cq->fired_sequence = cq->armed_sequence;
	event_completion(hca, cq->eqn, cq->object.number);
}

void cq_set_consumer(struct hcasim *hca, struct cq *cq, u32 consumer)
{
	if (consumer - cq->consumer > cq->producer - cq->consumer)
		violation(hca, "consumer counter %u of CQ %#x is outside %u to %u", consumer,
			  cq->object.number, cq->consumer, cq->producer);
	else
		cq->consumer = consumer;
}

u32 cq_unconsumed(struct hcasim *hca, struct cq *cq)
{
	cq_set_consumer(hca, cq, firmware_ops(hca)->read_cq_consumer(hca, cq));
	return cq->producer - cq->consumer;
}

static bool cq_is_full(struct hcasim *hca, struct cq *cq)
{
	return !get(cq->context, CQC_OVERRUN_IGNORE) &&
	       cq->producer - cq->consumer >= cq_size(cq) - 1 &&
	       cq_unconsumed(hca, cq) >= cq_size(cq) - 1;
}

static bool cq_fail(struct hcasim *hca, struct cq *cq, u32 status, u8 syndrome)
{
	note(hca, "CQ %#x %s", cq->object.number,
	     status == CQ_OVERFLOWED ? "overflows" : "cannot be written");
	put(cq->context, CQC_STATUS, status);
	event_object(hca, EVENT_CQ_ERROR, cq->object.number, syndrome);
	return false;
}

/* Returns false if the CQ is, or now becomes, unusable. */
bool cq_add(struct hcasim *hca, struct cq *cq, u32 qpn, const struct completion *completion)
{
	bool solicited = completion->solicited || completion->status;

	if (get(cq->context, CQC_STATUS))
		return false;
	if (cq_is_full(hca, cq))
		return cq_fail(hca, cq, CQ_OVERFLOWED, EVENT_OVERRUN);
	if (hca->faults.cqes_to_fail) {
		hca->faults.cqes_to_fail--;
		return cq_fail(hca, cq, CQ_WRITE_FAILED, EVENT_BAD_ACCESS);
	}
	if (!firmware_ops(hca)->write_cqe(hca, cq, qpn, completion))
		return cq_fail(hca, cq, CQ_WRITE_FAILED, EVENT_BAD_ACCESS);

	cq->producer++;
	if (solicited)
		cq->solicited_end = cq->producer;
	if (cq->arming == CQ_ARMED || (cq->arming == CQ_SOLICITED && solicited))
		cq_fire(hca, cq);
	return true;
}

/* Like cq_add(), for a completion that comes later.  No more can wait than the CQ holds. */
bool cq_reserve(struct hcasim *hca, struct cq *cq)
{
	if (get(cq->context, CQC_STATUS))
		return false;
	if (cq->reserved >= cq_size(cq))
		return cq_fail(hca, cq, CQ_OVERFLOWED, EVENT_OVERRUN);
	cq->reserved++;
	return true;
}

void cq_arm(struct hcasim *hca, struct cq *cq, u32 command, u32 consumer)
{
	u32 end = command == ARM_ANY ? cq->producer : cq->solicited_end;

	if (cq->arming != CQ_ARMED)
		cq->arming = command == ARM_ANY ? CQ_ARMED : CQ_SOLICITED;

	/* Entries that software has not seen yet count as new. */
	if (end - consumer - 1 < cq->producer - consumer && !cq->fire_queued) {
		cq->fire_queued = true;
		LIST_INSERT_HEAD(&init_state(hca)->cqs_to_fire, cq, fire_link);
		hca_wake(hca);
	}
}

struct cq *cq_of_doorbell(struct hcasim *hca, u32 uar, const u8 *doorbell)
{
	u32 cqn = get(doorbell, DOORBELL_CQN);
	struct cq *cq = (struct cq *)object_find(hca, OBJECT_CQ, cqn);

	if (cq && get(cq->context, CQC_UAR) == uar)
		return cq;
	violation(hca, "doorbell for CQ %#x, which UAR %u does not own", cqn, uar);
	return NULL;
}

/* Takes the consumer counters of the doorbell and of the arm doorbell record. */
void cq_arm_by_doorbell(struct hcasim *hca, struct cq *cq, const u8 *doorbell, u32 consumer,
			u32 recorded)
{
	u32 cqn = cq->object.number, command = get(doorbell, DOORBELL_COMMAND);
	int sequence = (int)get(doorbell, DOORBELL_SEQUENCE);

	if (command != ARM_SOLICITED && command != ARM_ANY) {
		violation(hca, "doorbell command %u for CQ %#x is not modelled", command, cqn);
	} else if ((int32_t)(consumer - cq->producer) > 0) {
		violation(hca, "CQ %#x is armed at %u, past its producer counter %u", cqn, consumer,
			  cq->producer);
	} else if ((int32_t)(recorded - consumer) < 0) {
		violation(hca, "CQ %#x is armed before its arm doorbell record is written", cqn);
	} else if (sequence != cq->fired_sequence) {
		cq->armed_sequence = sequence;
		cq_arm(hca, cq, command, consumer);
	}
}

void cq_run(struct hcasim *hca)
{
	while (!LIST_EMPTY(&init_state(hca)->cqs_to_fire))
		cq_fire(hca, LIST_FIRST(&init_state(hca)->cqs_to_fire));
}

/* The CQ of an SW2HW_CQ, to be added or freed */
struct cq *cq_new(const struct hcasim *hca, const struct command *cmd, u32 eqn)
{
	struct cq *cq = zalloc(1, sizeof(*cq));

	cq->object = (struct object) { .kind = OBJECT_CQ, .number = cmd->modifier };
	memcpy(cq->context, cmd->in, QUEUE_CONTEXT_SIZE);
	put(cq->context, CQC_STATUS, 0);
	cq->eqn = eqn;
	cq->arming = is_tavor(hca) ? CQ_DISARMED : CQ_FIRED;
	cq->fired_sequence = NO_SEQUENCE;
	return cq;
}

enum status cq_check_eq(struct hcasim *hca, const struct command *cmd, const struct cq *cq)
{
	if (cq->eqn == NO_EQN || eq_find(hca, cq->eqn))
		return STATUS_OK;
	return command_reject(hca, cmd, STATUS_BAD_RESOURCE, "the hardware owns no EQ %u", cq->eqn);
}

enum status cmd_query_cq(struct hcasim *hca, struct command *cmd)
{
	struct object *object;
	enum status status = object_of_command(hca, cmd, OBJECT_CQ, &object);
	const struct cq *cq = (struct cq *)object;

	if (status)
		return status;
	memcpy(cmd->out, cq->context, QUEUE_CONTEXT_SIZE);
	put(cmd->out, CQC_ARMING, cq->arming);
	put(cmd->out, CQC_CONSUMER, cq->consumer);
	put(cmd->out, CQC_PRODUCER, cq->producer);
	if (firmware_ops(hca)->describe_cq)
		firmware_ops(hca)->describe_cq(hca, cq, cmd->out);
	return STATUS_OK;
}

enum status cmd_hw2sw_cq(struct hcasim *hca, struct command *cmd)
{
	enum status status = cmd_query_cq(hca, cmd);

	if (status)
		return status;
	/* Events that are due precede the command's own. */
	cq_run(hca);
	return object_remove(hca, cmd, object_find(hca, OBJECT_CQ, cmd->modifier));
}
