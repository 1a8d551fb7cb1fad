// SPDX-License-Identifier: GPL-2.0
/* CQEs, a CQ's ring and its doorbells. */
#include <stdlib.h>

#include "chips/common/command.h"
#include "chips/common/object.h"
#include "chips/common/state.h"
#include "core/hca.h"

#include "cq.h"
#include "db_record.h"
#include "eq.h"
#include "mpt.h"
#include "variant.h"
#include "wqe.h"

enum {
	CQC_START		= 0x04,
	CQC_EQN			= FIELD(0x14, 7, 0),
	CQC_PD			= FIELD(0x18, 23, 0),
	CQC_LKEY		= WORD(0x1c),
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

	DOORBELL_TAVOR_COMMAND	= FIELD(0x00, 31, 24),
};

enum {
	TAVOR_ADVANCE		= 1,
	TAVOR_ARM_ANY		= 2,
	TAVOR_ARM_SOLICITED	= 3,
	TAVOR_ARMED		= 1,
	TAVOR_SOLICITED		= 4,

	OPCODE_RECEIVE_ERROR	= 0xfe,
	OPCODE_SEND_ERROR	= 0xff,

	PKEY_INDEX_SHIFT	= 16,
};

static void cqe_encode(u8 *cqe, u32 qpn, const struct completion *completion)
{
	put(cqe, CQE_QPN, qpn);
	put(cqe, CQE_WQE_ADDRESS, completion->wqe_id);
	if (completion->status) {
		put(cqe, CQE_SYNDROME, cqe_syndrome(completion->status));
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

bool cq_write_entry(struct hcasim *hca, const struct cq *cq, u32 qpn,
		    const struct completion *completion)
{
	u64 slot = cq->producer % cq_size(cq);
	struct mr_range range = {
		.pd = get(cq->context, CQC_PD),
		.key = get(cq->context, CQC_LKEY),
		.address = get64(cq->context, CQC_START) + slot * ENTRY_SIZE,
		.length = ENTRY_SIZE,
	};
	u8 cqe[ENTRY_SIZE] = {};

	cqe_encode(cqe, qpn, completion);
	return mr_write_entry(hca, range, cqe);
}

u32 cq_read_consumer(struct hcasim *hca, const struct cq *cq)
{
	return is_tavor(hca) ? cq->consumer : db_record_read(hca, &cq->ci_db_record);
}

void cq_describe(const struct hcasim *hca, const struct cq *cq, u8 *out)
{
	if (is_tavor(hca) && (cq->arming == CQ_ARMED || cq->arming == CQ_SOLICITED))
		put(out, CQC_ARMING, cq->arming == CQ_ARMED ? TAVOR_ARMED : TAVOR_SOLICITED);
	put(out, CQC_CQN, cq->object.number);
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
	struct cq *cq = cq_of_doorbell(hca, uar, doorbell);
	u32 consumer = get(doorbell, DOORBELL_CONSUMER);

	if (cq && is_tavor(hca))
		cq_tavor_doorbell(hca, cq, get(doorbell, DOORBELL_TAVOR_COMMAND), consumer);
	else if (cq)
		cq_arm_by_doorbell(hca, cq, doorbell, consumer,
				   db_record_read(hca, &cq->arm_db_record));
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
	u32 uar = get(cmd->in, CQC_UAR);
	enum status status = cq_check_ring(hca, cmd);

	if (!status)
		status = cq_check_eq(hca, cmd, cq);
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
	u32 eqn = get(cmd->in, CQC_EQN);
	struct cq *cq = cq_new(hca, cmd, eqn < BIT(LOG_MAX_EQS) ? eqn : NO_EQN);
	enum status status = cq_attach(hca, cmd, cq);

	if (status)
		free(cq);
	return status;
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
