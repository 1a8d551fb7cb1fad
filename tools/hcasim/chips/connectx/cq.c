// SPDX-License-Identifier: GPL-2.0
/* CQEs, a CQ's ring and its doorbell. */
#include <stdlib.h>

#include "chips/common/wqe.h"

#include "cq.h"
#include "memory.h"
#include "state.h"

enum {
	CQC_PAGE_OFFSET	= FIELD(0x08, 11, 5),
	CQC_MODERATION	= WORD(0x10),
	CQC_EQN		= FIELD(0x14, 8, 0),
	CQC_RING	= 0x18,
	CQC_DB_RECORD	= 0x38,

	CQE_QPN		= FIELD(0x00, 23, 0),
	CQE_IMMEDIATE	= WORD(0x04),
	CQE_HAS_GRH	= FLAG(0x08, 31),
	CQE_PATH_BITS	= FIELD(0x08, 30, 24),
	CQE_SOURCE_QP	= FIELD(0x08, 23, 0),
	CQE_SL		= FIELD(0x0c, 31, 28),
	CQE_SLID	= FIELD(0x0c, 15, 0),
	CQE_LENGTH	= WORD(0x14),
	CQE_WQE_INDEX	= FIELD(0x18, 31, 16),
	CQE_SYNDROME	= FIELD(0x18, 7, 0),
	CQE_IS_SEND	= FLAG(0x1c, 6),
	CQE_OPCODE	= FIELD(0x1c, 4, 0),
};

enum {
	RECEIVED_WRITE_IMM	= 0x00,
	RECEIVED_SEND		= 0x01,
	RECEIVED_SEND_IMM	= 0x02,
	RECEIVED_SEND_INV	= 0x03,
	OPCODE_RESIZE		= 0x16,
	OPCODE_ERROR		= 0x1e,

	/* Opcode modifiers */
	RING_IS_CLEARED		= 1,
	ONLY_MODERATES		= 1,

	RECORD_SIZE		= 8,
};

static u8 cqe_opcode(const struct completion *completion)
{
	unsigned int traits = packet_traits(completion->bth_opcode);

	if (completion->status)
		return OPCODE_ERROR;
	if (completion->is_send)
		return wqe_encode_opcode(completion->wr_opcode);
	if (traits & IS_WRITE)
		return RECEIVED_WRITE_IMM;
	if (traits & HAS_IETH)
		return RECEIVED_SEND_INV;
	return traits & HAS_IMMEDIATE ? RECEIVED_SEND_IMM : RECEIVED_SEND;
}

static bool cq_put(struct hcasim *hca, const struct cq *cq, const u8 *cqe)
{
	return cx_ring_put(hca, &cq->memory, cq_size(cq), to_connectx(hca)->cqe_size, cq->producer,
			   cqe);
}

bool cx_cq_write(struct hcasim *hca, const struct cq *cq, u32 qpn,
		 const struct completion *completion)
{
	u8 cqe[ENTRY_SIZE] = {}, opcode = cqe_opcode(completion);

	put(cqe, CQE_QPN, qpn);
	put(cqe, CQE_IMMEDIATE,
	    opcode == RECEIVED_SEND ? completion->pkey_index : completion->immediate);
	put(cqe, CQE_HAS_GRH, completion->has_grh);
	put(cqe, CQE_PATH_BITS, completion->path_bits);
	put(cqe, CQE_SOURCE_QP, completion->source_qp);
	put(cqe, CQE_SL, completion->sl);
	put(cqe, CQE_SLID, completion->slid);
	put(cqe, CQE_LENGTH, completion->length);
	put(cqe, CQE_WQE_INDEX, completion->wqe_id);
	put(cqe, CQE_SYNDROME, cqe_syndrome(completion->status));
	put(cqe, CQE_IS_SEND, completion->is_send);
	put(cqe, CQE_OPCODE, opcode);
	return cq_put(hca, cq, cqe);
}

u32 cx_cq_read_consumer(struct hcasim *hca, const struct cq *cq)
{
	return cx_widen_counter(cx_record_read(hca, &cq->ci_db_record, cq->producer), cq->producer);
}

void cx_cq_doorbell(struct hcasim *hca, u32 uar, const u8 *doorbell)
{
	struct cq *cq = cq_of_doorbell(hca, uar, doorbell);

	if (!cq)
		return;
	cq_arm_by_doorbell(hca, cq, doorbell,
			   cx_widen_counter(get(doorbell, DOORBELL_CONSUMER), cq->producer),
			   cx_widen_counter(cx_record_read(hca, &cq->arm_db_record, cq->producer),
					    cq->producer));
}

static enum status attach_ring(struct hcasim *hca, const struct command *cmd, struct object *object,
			       struct ring_memory *memory)
{
	if (get(cmd->in, CQC_LOG_SIZE) > LOG_MAX_CQES)
		return command_reject(hca, cmd, STATUS_BAD_PARAM, "the ring is too large");
	return cx_ring_attach(hca, cmd, object, memory, cmd->in + CQC_RING,
			      get_unshifted(cmd->in, CQC_PAGE_OFFSET),
			      (u64)to_connectx(hca)->cqe_size << get(cmd->in, CQC_LOG_SIZE));
}

static enum status cq_attach(struct hcasim *hca, const struct command *cmd, struct cq *cq)
{
	enum status status = attach_ring(hca, cmd, &cq->object, &cq->memory);
	u64 record = get64(cmd->in, CQC_DB_RECORD);

	if (!status)
		status = cq_check_eq(hca, cmd, cq);
	if (!status)
		status = cx_require_cmpt(hca, cmd, &cq->object);
	if (status)
		return status;
	if (!record || record % RECORD_SIZE)
		return command_reject(hca, cmd, STATUS_BAD_PARAM,
				      "the doorbell record is missing or misaligned");
	cq->ci_db_record.address = record;
	cq->arm_db_record.address = record + RECORD_SIZE / 2;
	if (cmd->opcode_modifier != RING_IS_CLEARED && !object_at(hca, OBJECT_CQ, cmd->modifier) &&
	    !cx_ring_clear(hca, &cq->memory, cq_size(cq), to_connectx(hca)->cqe_size, 0))
		return STATUS_INTERNAL_ERR;
	return object_add(hca, cmd, &cq->object);
}

enum status cx_sw2hw_cq(struct hcasim *hca, struct command *cmd)
{
	struct cq *cq = cq_new(hca, cmd, get(cmd->in, CQC_EQN));
	enum status status = cq_attach(hca, cmd, cq);

	if (status)
		free(cq);
	return status;
}

/* The old ring ends with a CQE of its own kind, which takes a value of the counter. */
static enum status cq_resize(struct hcasim *hca, const struct command *cmd, struct cq *cq)
{
	u32 size = BIT(get(cmd->in, CQC_LOG_SIZE));
	struct ring_memory memory;
	struct object holder = {};
	enum status status = attach_ring(hca, cmd, &holder, &memory);
	u8 last[ENTRY_SIZE] = {};

	if (status)
		return status;
	if (cq_unconsumed(hca, cq) >= min(size, cq_size(cq)))
		return STATUS_BAD_SIZE;
	put(last, CQE_OPCODE, OPCODE_RESIZE);
	if (!cx_ring_clear(hca, &memory, size, to_connectx(hca)->cqe_size, cq->producer + 1) ||
	    !cq_put(hca, cq, last))
		return STATUS_INTERNAL_ERR;

	cq->producer++;
	cq->memory = memory;
	copy_field(cq->context, cmd->in, CQC_LOG_SIZE);
	put64(cq->context, CQC_RING, get64(cmd->in, CQC_RING));
	/* The ring's MTT entries were the first thing that the CQ required. */
	icm_pin(hca, cq->object.pins[0], -1);
	cq->object.pins[0] = holder.pins[0];
	icm_pin(hca, cq->object.pins[0], 1);
	return STATUS_OK;
}

/* Moderation is only stored. */
enum status cx_modify_cq(struct hcasim *hca, struct command *cmd)
{
	struct object *object;
	enum status status = object_of_command(hca, cmd, OBJECT_CQ, &object);
	struct cq *cq = (struct cq *)object;

	if (status)
		return status;
	if (cmd->opcode_modifier != ONLY_MODERATES)
		return cq_resize(hca, cmd, cq);
	copy_field(cq->context, cmd->in, CQC_MODERATION);
	return STATUS_OK;
}
