// SPDX-License-Identifier: GPL-2.0
/* Completion queues. */
#include <stdlib.h>
#include <string.h>

#include "core/hca.h"

#include "command.h"
#include "cq.h"
#include "db_record.h"
#include "eq.h"
#include "mpt.h"
#include "object.h"
#include "state.h"
#include "variant.h"
#include "wqe.h"

enum {
	CQC_STATUS		= FIELD(0x00, 31, 28),
	CQC_OVERRUN_IGNORE	= FLAG(0x00, 17),
	CQC_ARMING		= FIELD(0x00, 11, 8),
	CQC_START		= 0x04,
	CQC_LOG_SIZE		= FIELD(0x0c, 28, 24),
	CQC_UAR			= FIELD(0x0c, 23, 0),
	CQC_EQN			= FIELD(0x14, 7, 0),
	CQC_PD			= FIELD(0x18, 23, 0),
	CQC_LKEY		= WORD(0x1c),
	CQC_CONSUMER		= WORD(0x28),
	CQC_PRODUCER		= WORD(0x2c),
	CQC_CQN			= FIELD(0x30, 23, 0),
	CQC_CI_DB_RECORD	= WORD(0x34),
	CQC_ARM_DB_RECORD	= WORD(0x38),

	CQE_QPN			= FIELD(0x00, 23, 0),
	CQE_SOURCE_QP		= FIELD(0x08, 23, 0),
	CQE_SL			= FIELD(0x0c, 31, 28),
	CQE_HAS_GRH		= FLAG(0x0c, 23),
	CQE_PATH_BITS		= FIELD(0x0c, 22, 16),
	CQE_SLID		= FIELD(0x0c, 15, 0),
	CQE_IMMEDIATE		= WORD(0x10),
	CQE_SYNDROME		= FIELD(0x10, 31, 24),
	CQE_DOORBELLS		= FIELD(0x10, 15, 0),
	CQE_LENGTH		= WORD(0x14),
	CQE_WQE_ADDRESS		= WORD(0x18),
	CQE_OPCODE		= FIELD(0x1c, 31, 24),
	CQE_IS_SEND		= FLAG(0x1c, 23),

	DOORBELL_SEQUENCE	= FIELD(0x00, 29, 28),
	DOORBELL_COMMAND	= FIELD(0x00, 26, 24),
	DOORBELL_CQN		= FIELD(0x00, 23, 0),
	DOORBELL_CONSUMER	= WORD(0x04),
	DOORBELL_TAVOR_COMMAND	= FIELD(0x00, 31, 24),
};

enum {
	ARM_SOLICITED		= 1,
	ARM_ANY			= 2,

	TAVOR_ADVANCE		= 1,
	TAVOR_ARM_ANY		= 2,
	TAVOR_ARM_SOLICITED	= 3,
	TAVOR_ARMED		= 1,
	TAVOR_SOLICITED		= 4,

	OPCODE_RECEIVE_ERROR	= 0xfe,
	OPCODE_SEND_ERROR	= 0xff,

	CQ_OVERFLOWED		= 0x9,
	CQ_WRITE_FAILED		= 0xa,
	EVENT_OVERRUN		= 1,
	EVENT_BAD_ACCESS	= 2,

	PKEY_INDEX_SHIFT	= 16,
	NO_SEQUENCE		= -1,
};

static u32 cq_size(const struct cq *cq)
{
	return BIT(get(cq->context, CQC_LOG_SIZE));
}

static void cq_fire(struct hcasim *hca, struct cq *cq)
{
	if (cq->fire_queued)
		LIST_REMOVE(cq, fire_link);
	cq->fire_queued = false;
	cq->arming = CQ_FIRED;
	cq->fired_sequence = cq->armed_sequence;
	event_completion(hca, get(cq->context, CQC_EQN), cq->object.number);
}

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

static void cqe_encode(u8 *cqe, u32 qpn, const struct completion *completion)
{
	put(cqe, CQE_QPN, qpn);
	put(cqe, CQE_WQE_ADDRESS, completion->wqe_id);
	if (completion->status) {
		put(cqe, CQE_SYNDROME, syndromes[completion->status]);
		put(cqe, CQE_DOORBELLS, completion->doorbells);
		put(cqe, CQE_OPCODE,
		    completion->is_send ? OPCODE_SEND_ERROR : OPCODE_RECEIVE_ERROR);
		return;
	}
	put(cqe, CQE_SOURCE_QP, completion->source_qp);
	put(cqe, CQE_SL, completion->sl);
	put(cqe, CQE_HAS_GRH, completion->has_grh);
	put(cqe, CQE_PATH_BITS, completion->path_bits);
	put(cqe, CQE_SLID, completion->slid);
	put(cqe, CQE_IMMEDIATE, completion->immediate);
	put(cqe, CQE_LENGTH, completion->length);
	put(cqe, CQE_OPCODE, completion->is_send ? wqe_encode_opcode(completion->wr_opcode) :
						   completion->bth_opcode);
	put(cqe, CQE_IS_SEND, completion->is_send);

	/* A CQE has no field for the P_Key index, so QP1 reports it as immediate data. */
	if (completion->is_gsi) {
		put(cqe, CQE_OPCODE, UD_SEND_IMM);
		put(cqe, CQE_IMMEDIATE, completion->pkey_index << PKEY_INDEX_SHIFT);
	}
}

static void cq_set_consumer(struct hcasim *hca, struct cq *cq, u32 consumer)
{
	if (consumer - cq->consumer > cq->producer - cq->consumer)
		violation(hca, "consumer counter %u of CQ %#x is outside %u to %u", consumer,
			  cq->object.number, cq->consumer, cq->producer);
	else
		cq->consumer = consumer;
}

static u32 cq_unconsumed(struct hcasim *hca, struct cq *cq)
{
	if (!is_tavor(hca))
		cq_set_consumer(hca, cq, db_record_read(hca, &cq->ci_db_record));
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
	u64 slot = cq->producer % cq_size(cq);
	struct mr_range range = {
		.pd = get(cq->context, CQC_PD),
		.key = get(cq->context, CQC_LKEY),
		.address = get64(cq->context, CQC_START) + slot * ENTRY_SIZE,
		.length = ENTRY_SIZE,
	};
	u8 cqe[ENTRY_SIZE] = {};

	if (get(cq->context, CQC_STATUS))
		return false;
	if (cq_is_full(hca, cq))
		return cq_fail(hca, cq, CQ_OVERFLOWED, EVENT_OVERRUN);
	cqe_encode(cqe, qpn, completion);
	if (!mr_write_entry(hca, range, cqe))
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

static void cq_arm(struct hcasim *hca, struct cq *cq, u32 command, u32 consumer)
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

/* A CQ that has fired ignores arm requests until the driver has disarmed it. */
static void cq_tavor_doorbell(struct hcasim *hca, struct cq *cq, u32 command, u32 parameter)
{
	if (command == TAVOR_ADVANCE)
		cq_set_consumer(hca, cq, cq->consumer + parameter + 1);
	else if ((command != TAVOR_ARM_ANY && command != TAVOR_ARM_SOLICITED) ||
		 parameter != UINT32_MAX)
		violation(hca, "doorbell command %u with %#x for CQ %#x is wrong or not modelled",
			  command, parameter, cq->object.number);
	else if (cq->arming != CQ_FIRED)
		cq_arm(hca, cq, command == TAVOR_ARM_ANY ? ARM_ANY : ARM_SOLICITED, cq->consumer);
}

/* A driver also disarms a CQ that was destroyed after its event, so that is no violation. */
void cq_disarm(struct hcasim *hca, u32 cqn)
{
	struct cq *cq = (struct cq *)object_find(hca, OBJECT_CQ, cqn);

	if (cq && !cq->fire_queued)
		cq->arming = CQ_DISARMED;
}

void cq_doorbell(struct hcasim *hca, u32 uar, const u8 *doorbell)
{
	u32 cqn = get(doorbell, DOORBELL_CQN), command = get(doorbell, DOORBELL_COMMAND);
	u32 consumer = get(doorbell, DOORBELL_CONSUMER);
	struct cq *cq = (struct cq *)object_find(hca, OBJECT_CQ, cqn);
	int sequence = (int)get(doorbell, DOORBELL_SEQUENCE);

	if (!cq || get(cq->context, CQC_UAR) != uar) {
		violation(hca, "doorbell for CQ %#x, which UAR %u does not own", cqn, uar);
	} else if (is_tavor(hca)) {
		cq_tavor_doorbell(hca, cq, get(doorbell, DOORBELL_TAVOR_COMMAND), consumer);
	} else if (command != ARM_SOLICITED && command != ARM_ANY) {
		violation(hca, "doorbell command %u for CQ %#x is not modelled", command, cqn);
	} else if ((int32_t)(consumer - cq->producer) > 0) {
		violation(hca, "CQ %#x is armed at %u, past its producer counter %u", cqn, consumer,
			  cq->producer);
	} else if ((int32_t)(db_record_read(hca, &cq->arm_db_record) - consumer) < 0) {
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

static enum status cq_check_ring(struct hcasim *hca, const struct command *cmd)
{
	if (get(cmd->in, CQC_LOG_SIZE) > LOG_MAX_CQES || get64(cmd->in, CQC_START) % ENTRY_SIZE)
		return command_reject(hca, cmd, STATUS_BAD_PARAM,
				      "the ring is too large or misaligned");
	return STATUS_OK;
}

static enum status cq_attach(struct hcasim *hca, const struct command *cmd, struct cq *cq)
{
	u32 uar = get(cmd->in, CQC_UAR), eqn = get(cmd->in, CQC_EQN);
	enum status status = cq_check_ring(hca, cmd);

	if (!status && eqn < BIT(LOG_MAX_EQS) && !object_find(hca, OBJECT_EQ, eqn))
		status = command_reject(hca, cmd, STATUS_BAD_RESOURCE, "the hardware owns no EQ %u",
					eqn);
	if (!status)
		status = db_record_attach(hca, cmd, &cq->object, &cq->ci_db_record,
					  DB_RECORD_CQ_SET_CI, uar, get(cmd->in, CQC_CI_DB_RECORD));
	if (!status)
		status = db_record_attach(hca, cmd, &cq->object, &cq->arm_db_record,
					  DB_RECORD_CQ_ARM, uar, get(cmd->in, CQC_ARM_DB_RECORD));
	return status ? status : object_add(hca, cmd, &cq->object);
}

enum status cmd_sw2hw_cq(struct hcasim *hca, struct command *cmd)
{
	struct cq *cq = zalloc(1, sizeof(*cq));
	enum status status;

	cq->object = (struct object) { .kind = OBJECT_CQ, .number = cmd->modifier };
	memcpy(cq->context, cmd->in, CQC_SIZE);
	put(cq->context, CQC_STATUS, 0);
	cq->arming = is_tavor(hca) ? CQ_DISARMED : CQ_FIRED;
	cq->fired_sequence = NO_SEQUENCE;

	status = cq_attach(hca, cmd, cq);
	if (status)
		free(cq);
	return status;
}

enum status cmd_query_cq(struct hcasim *hca, struct command *cmd)
{
	struct object *object;
	enum status status = object_of_command(hca, cmd, OBJECT_CQ, &object);
	const struct cq *cq = (struct cq *)object;

	if (status)
		return status;
	memcpy(cmd->out, cq->context, CQC_SIZE);
	put(cmd->out, CQC_ARMING, cq->arming);
	if (is_tavor(hca) && (cq->arming == CQ_ARMED || cq->arming == CQ_SOLICITED))
		put(cmd->out, CQC_ARMING, cq->arming == CQ_ARMED ? TAVOR_ARMED : TAVOR_SOLICITED);
	put(cmd->out, CQC_CONSUMER, cq->consumer);
	put(cmd->out, CQC_PRODUCER, cq->producer);
	put(cmd->out, CQC_CQN, object->number);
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

/* Tavor mode keeps its indices modulo the CQ's size, so a resize starts from those. */
static void cq_wrap_counters(struct cq *cq)
{
	u32 laps = cq->producer - cq->producer % cq_size(cq);

	cq->producer -= laps;
	cq->consumer -= laps;
	cq->solicited_end -= laps;
}

enum status cmd_resize_cq(struct hcasim *hca, struct command *cmd)
{
	struct object *object;
	enum status status = object_of_command(hca, cmd, OBJECT_CQ, &object);
	struct cq *cq = (struct cq *)object;

	if (!status)
		status = cq_check_ring(hca, cmd);
	if (status)
		return status;
	if (!cmd->opcode_modifier)
		return command_reject(hca, cmd, STATUS_BAD_OP,
				      "only opcode modifier 1 is modelled");
	if (cq_unconsumed(hca, cq) >= BIT(get(cmd->in, CQC_LOG_SIZE)))
		return STATUS_BAD_SIZE;

	if (is_tavor(hca))
		cq_wrap_counters(cq);
	put64(cq->context, CQC_START, get64(cmd->in, CQC_START));
	copy_field(cq->context, cmd->in, CQC_LOG_SIZE);
	copy_field(cq->context, cmd->in, CQC_LKEY);
	return STATUS_OK;
}
