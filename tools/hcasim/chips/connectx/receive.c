// SPDX-License-Identifier: GPL-2.0
/* Receive queues, which are rings, and SRQs, which are linked lists of slots. */
#include <stdlib.h>

#include "chips/common/chip_qp.h"
#include "transport/receive_queue.h"

#include "memory.h"
#include "receive.h"
#include "state.h"

enum {
	SRQC_STRIDE		= FIELD(0x04, 26, 24),
	SRQC_PAGE_OFFSET	= FIELD(0x08, 29, 24),
	SRQC_RING		= 0x10,
	SRQC_DB_RECORD		= 0x28,

	/* Only an SRQ's WQE has a header. */
	WQE_NEXT_SLOT		= FIELD(0x00, 15, 0),

	PAGE_OFFSET_UNIT	= 64,
	MIN_SRQ_STRIDE		= 32,
};

static void parse_scatter(struct sg_list *list, const struct qp *qp, u32 pd, const u8 *start,
			  const u8 *end)
{
	sg_clear(list);
	for (const u8 *at = start; at < end && get(at, SEGMENT_LKEY) != TERMINATOR_LKEY;
	     at += WQE_UNIT)
		wqe_append_pointer(list, pd, qp->attr.is_privileged, at);
}

static u16 srq_available(struct hcasim *hca, const struct srq *srq)
{
	return srq_check_count(hca, srq, cx_record_read(hca, &srq->db_record, srq->taken));
}

static bool srq_fetch(const struct qp *qp, struct srq *srq, struct receive_wqe *wqe)
{
	u32 count = srq->has_failed ? 0 : srq_available(qp->hca, srq);
	u8 raw[MAX_RECEIVE_WQE];

	if (!count)
		return false;
	wqe->id = srq->next_address / srq->wqe_size;
	if (wqe->id > srq->capacity ||
	    !cx_ring_read(qp->hca, &srq->memory, srq->next_address, raw, srq->wqe_size)) {
		srq_fail(qp->hca, srq);
		return false;
	}
	parse_scatter(&wqe->list, qp, get(srq->context, SRQC_PD), raw + WQE_UNIT,
		      raw + srq->wqe_size);
	srq->next_address = get(raw, WQE_NEXT_SLOT) * srq->wqe_size;
	srq_count_taken(qp->hca, srq, count);
	return true;
}

static u16 rq_available(struct chip_qp *qp)
{
	return rq_check_count(qp, cx_record_read(qp->base.hca, &qp->rq.db_record, qp->rq_taken));
}

bool cx_rq_fetch(struct qp *base, struct receive_wqe *wqe)
{
	struct chip_qp *qp = to_chip_qp(base);
	u8 raw[MAX_RECEIVE_WQE];

	if (qp->srq)
		return srq_fetch(base, qp->srq, wqe);
	if (!rq_available(qp))
		return false;
	if (!cx_ring_read(base->hca, &qp->memory, ring_address(&qp->rq, qp->rq_taken), raw,
			  qp->rq.stride)) {
		qp_fatal(base);
		return false;
	}
	wqe->id = qp->rq_taken++;
	parse_scatter(&wqe->list, base, base->attr.pd, raw, raw + qp->rq.stride);
	return true;
}

void cx_rq_flush(struct qp *base)
{
	struct chip_qp *qp = to_chip_qp(base);

	for (u16 count = rq_available(qp); count; count--)
		rq_flush_wqe(base, qp->rq_taken++, 0);
	rq_poll_for_flush(base);
}

enum status cx_sw2hw_srq(struct hcasim *hca, struct command *cmd)
{
	u32 slots = BIT(get(cmd->in, SRQC_LOG_SIZE)), stride = WQE_UNIT << get(cmd->in, SRQC_STRIDE);
	u64 record = get64(cmd->in, SRQC_DB_RECORD);
	enum status status;
	struct srq *srq;

	if (slots > BIT(LOG_MAX_WQES) || stride < MIN_SRQ_STRIDE || stride > MAX_RECEIVE_WQE)
		return command_reject(hca, cmd, STATUS_BAD_PARAM,
				      "the size or the stride is out of range");
	if (!record || record % sizeof(u32))
		return command_reject(hca, cmd, STATUS_BAD_PARAM,
				      "the doorbell record is missing or misaligned");

	srq = srq_new(cmd, slots - 1, stride);
	srq->db_record.address = record;
	status = cx_ring_attach(hca, cmd, &srq->object, &srq->memory, cmd->in + SRQC_RING,
				get(cmd->in, SRQC_PAGE_OFFSET) * PAGE_OFFSET_UNIT,
				(u64)slots * stride);
	if (!status)
		status = cx_require_cmpt(hca, cmd, &srq->object);
	if (!status)
		status = object_add(hca, cmd, &srq->object);
	if (status)
		free(srq);
	return status;
}

enum status cx_query_srq(struct hcasim *hca, struct command *cmd)
{
	struct object *object;
	enum status status = object_of_command(hca, cmd, OBJECT_SRQ, &object);

	if (!status)
		srq_describe((struct srq *)object, srq_available(hca, (struct srq *)object), cmd->out);
	return status;
}

enum status cx_hw2sw_srq(struct hcasim *hca, struct command *cmd)
{
	enum status status = cx_query_srq(hca, cmd);

	put(cmd->out, SRQC_STATE, SRQ_SOFTWARE_OWNS);
	return status ? status : object_remove(hca, cmd, object_find(hca, OBJECT_SRQ, cmd->modifier));
}
