// SPDX-License-Identifier: GPL-2.0
/* The send queue, from a WQE's posting to its completion. */
#include <stdlib.h>

#include "core/hca.h"

#include "completion.h"
#include "ops.h"
#include "send_queue.h"

void sq_grow(struct qp *qp, u32 size)
{
	struct send_slot *slots = zalloc(size, sizeof(*slots));
	struct send_queue *sq = &qp->sq;

	for (u32 index = sq->completed; index != sq->posted; index++)
		slots[index % size] = *sq_slot(qp, index);
	free(sq->slots);
	sq->slots = slots;
	sq->size = size;
}

/*
 * Only one WQE is cached, so others are fetched again when needed, as on silicon.
 * On failure this returns NULL and leaves the status in the WQE's slot.
 */
const struct send_wqe *sq_load(struct qp *qp, u32 index)
{
	struct send_slot *slot = sq_slot(qp, index);
	struct send_queue *sq = &qp->sq;

	if (!slot->status && !(sq->wqe_valid && sq->wqe_index == index)) {
		slot->status = qp->hca->ops->fetch_send(qp, index, &sq->wqe);
		sq->wqe_index = index;
		sq->wqe_valid = !slot->status;
	}
	return slot->status ? NULL : &sq->wqe;
}

/* Makes the oldest WQE's error CQE cover all that are posted.  Returns their further doorbells. */
static u16 sq_merge_errors(struct qp *qp)
{
	u16 doorbells = 0;

	if (!has_quirk(qp->hca, QUIRK_MERGED_ERROR_CQES))
		return 0;
	for (u32 index = qp->sq.completed + 1; index != qp->sq.posted; index++) {
		doorbells += sq_slot(qp, index)->has_doorbell;
		sq_slot(qp, index)->shares_error_cqe |= sq_slot(qp, index)->has_doorbell;
	}
	return doorbells;
}

/* Completes the oldest WQE. */
void sq_complete(struct qp *qp, enum wc_status status)
{
	struct send_queue *sq = &qp->sq;
	struct send_slot *slot = sq_slot(qp, sq->completed);
	bool reported = sq->last_failed && slot->shares_error_cqe;

	sq->last_failed = status;
	if (status ? !reported : slot->signaled)
		qp_complete(qp, (struct completion) {
			.wqe_id = slot->wqe_id,
			.is_send = true,
			.status = status,
			.doorbells = status ? sq_merge_errors(qp) : 0,
			.length = slot->length,
			.wr_opcode = slot->opcode,
		});

	*slot = (struct send_slot) {};
	if (sq->started == sq->completed)
		sq->started++;
	sq->completed++;
}

void sq_flush(struct qp *qp)
{
	while (qp->sq.completed != qp->sq.posted)
		sq_complete(qp, WC_WR_FLUSH_ERR);
}
