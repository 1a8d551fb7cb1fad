// SPDX-License-Identifier: GPL-2.0
/* Shared receive queues, which are linked lists because WQEs come back in any order. */
#include <stdlib.h>
#include <string.h>

#include "chips/common/command.h"
#include "chips/common/object.h"
#include "core/hca.h"

#include "db_record.h"
#include "eq.h"
#include "mpt.h"
#include "srq.h"
#include "variant.h"
#include "wqe.h"

enum {
	SRQC_LKEY		= WORD(0x04),
	SRQC_DB_RECORD		= WORD(0x08),
	SRQC_STRIDE		= FIELD(0x0c, 31, 29),
	SRQC_UAR		= FIELD(0x0c, 23, 0),
	SRQC_BASE_HIGH		= WORD(0x10),
	SRQC_FIRST_WQE		= FIELD(0x14, 31, 6),

	TAVOR_BASE_HIGH		= WORD(0x00),
	TAVOR_FIRST_WQE		= FIELD(0x04, 31, 6),
	TAVOR_UNITS		= FIELD(0x04, 5, 0),
	TAVOR_STATE		= FIELD(0x08, 31, 28),
	TAVOR_PD		= FIELD(0x08, 23, 0),
	TAVOR_LKEY		= WORD(0x0c),
	TAVOR_UAR		= FIELD(0x10, 23, 0),
	TAVOR_LIMIT		= FIELD(0x14, 31, 16),
	TAVOR_AVAILABLE		= FIELD(0x14, 15, 0),
};

/* A field that both modes have, where this adapter has it. */
#define AT(hca, name) (is_tavor(hca) ? TAVOR_##name : SRQC_##name)

static u16 srq_available(struct hcasim *hca, const struct srq *srq)
{
	return srq_check_count(hca, srq,
			       is_tavor(hca) ? srq->posted : db_record_read(hca, &srq->db_record));
}

void srq_post(struct hcasim *hca, u32 uar, u32 srqn, u32 address, u32 count)
{
	struct srq *srq = (struct srq *)object_find(hca, OBJECT_SRQ, srqn);

	if (!srq || get(srq->context, TAVOR_UAR) != uar) {
		violation(hca, "doorbell for SRQ %#x, which UAR %u does not own", srqn, uar);
		return;
	}
	if (!srq_available(hca, srq))
		srq->next_address = address;
	srq->posted += count;
}

bool srq_take(struct hcasim *hca, struct srq *srq, struct receive_wqe *wqe)
{
	u32 count = srq->has_failed ? 0 : srq_available(hca, srq);
	struct mr_range range = {
		.pd = get(srq->context, AT(hca, PD)),
		.key = get(srq->context, AT(hca, LKEY)),
		.address = (u64)get(srq->context, AT(hca, BASE_HIGH)) << 32 | srq->next_address,
		.length = min(srq->wqe_size, WQE_BUFFER_SIZE),
	};
	u8 raw[WQE_BUFFER_SIZE];

	if (!count)
		return false;
	if (!mr_read(hca, range, LOCAL_READ, raw)) {
		srq_fail(hca, srq);
		return false;
	}

	wqe->id = srq->next_address | (is_tavor(hca) ? srq->wqe_size / WQE_UNIT : 0);
	wqe_parse_scatter(hca, wqe, range.pd, raw, range.length);
	srq->next_address = get_unshifted(raw, WQE_NEXT_ADDRESS);
	srq_count_taken(hca, srq, count);
	return true;
}

enum status cmd_sw2hw_srq(struct hcasim *hca, struct command *cmd)
{
	u32 units = is_tavor(hca) ? get(cmd->in, TAVOR_UNITS) : BIT(get(cmd->in, SRQC_STRIDE));
	u32 log_size = is_tavor(hca) ? mode_of(hca)->log_max_wqes : get(cmd->in, SRQC_LOG_SIZE);
	enum status status;
	struct srq *srq;

	if (units < BIT(MIN_STRIDE_CODE))
		return command_reject(hca, cmd, STATUS_BAD_PARAM, "the stride is below 64 bytes");

	srq = srq_new(cmd, BIT(log_size) - 1, units * WQE_UNIT);
	srq->limit = get(cmd->in, AT(hca, LIMIT));
	srq->next_address = get_unshifted(cmd->in, AT(hca, FIRST_WQE));

	status = db_record_attach(hca, cmd, &srq->object, &srq->db_record, DB_RECORD_SRQ,
				  get(cmd->in, AT(hca, UAR)), get(cmd->in, SRQC_DB_RECORD));
	if (!status)
		status = object_add(hca, cmd, &srq->object);
	if (status)
		free(srq);
	return status;
}

enum status cmd_query_srq(struct hcasim *hca, struct command *cmd)
{
	struct object *object;
	enum status status = object_of_command(hca, cmd, OBJECT_SRQ, &object);
	const struct srq *srq = (struct srq *)object;

	if (status)
		return status;
	if (!is_tavor(hca)) {
		srq_describe(srq, srq_available(hca, srq), cmd->out);
		return STATUS_OK;
	}
	memcpy(cmd->out, srq->context, SRQ_CONTEXT_SIZE);
	put(cmd->out, TAVOR_STATE, srq->has_failed);
	put(cmd->out, TAVOR_LIMIT, srq->limit);
	put(cmd->out, TAVOR_AVAILABLE, srq_available(hca, srq));
	return STATUS_OK;
}

enum status cmd_hw2sw_srq(struct hcasim *hca, struct command *cmd)
{
	enum status status = cmd_query_srq(hca, cmd);

	if (status)
		return status;
	put(cmd->out, AT(hca, STATE), SRQ_SOFTWARE_OWNS);
	return object_remove(hca, cmd, object_find(hca, OBJECT_SRQ, cmd->modifier));
}
