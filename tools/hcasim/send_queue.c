// SPDX-License-Identifier: GPL-2.0
/* Send queues: doorbells, fetching of WQEs, and completion. */
#include <stdlib.h>

#include "queue.h"

enum {
	DOORBELL_COUNT		= FIELD(0x00, 31, 24),
	DOORBELL_COUNTER	= FIELD(0x00, 23, 8),
	DOORBELL_ADDRESS	= FIELD(0x00, 31, 6),
	DOORBELL_FENCE		= FLAG(0x00, 5),
	DOORBELL_OPCODE		= FIELD(0x00, 4, 0),
	DOORBELL_QPN		= FIELD(0x04, 31, 8),
	DOORBELL_UNITS		= FIELD(0x04, 5, 0),

	WQE_NEXT_ALWAYS_SET	= FLAG(0x04, 7),
	WQE_NEXT_HAS_DOORBELL	= FLAG(0x04, 7),	/* its meaning in Tavor mode */
	WQE_NEXT_FENCE		= FLAG(0x04, 6),
	WQE_ALWAYS_SET		= FLAG(0x08, 0),

	LINK_SIZE		= 8,
	DATAGRAM_SEGMENT_SIZE	= 48,
};

static const char *doorbell_problem(struct qp *qp, const u8 *doorbell)
{
	const struct send_queue *sq = &qp->sq;
	u32 count = get(doorbell, DOORBELL_COUNT), posted = sq->posted + count;

	if (!count)
		return "posts nothing";
	if (get(doorbell, DOORBELL_COUNTER) != (u16)sq->posted)
		return "does not continue where the last one ended";
	if (posted - sq->completed > sq->ring.size)
		return "overruns the ring";
	if ((u16)(record_read(qp->hca, &sq->ring.record) - posted) > sq->ring.size)
		return "comes before the doorbell record is updated";
	return NULL;
}

static void post_to_ring(struct qp *qp, struct send_slot first, const u8 *doorbell)
{
	const char *problem = doorbell_problem(qp, doorbell);
	struct send_queue *sq = &qp->sq;

	if (problem) {
		violation(qp->hca, "the doorbell for WQE %u of QP %#x %s",
			  get(doorbell, DOORBELL_COUNTER), qp->object.number, problem);
		return;
	}
	*sq_slot(qp, sq->posted) = first;
	for (u32 count = get(doorbell, DOORBELL_COUNT); count; count--, sq->posted++)
		sq_slot(qp, sq->posted)->address = ring_address(&sq->ring, sq->posted);
}

static struct send_slot described_by(const u8 *link)
{
	return (struct send_slot) {
		.address = get_unshifted(link, WQE_NEXT_ADDRESS),
		.described = true,
		.fence = get(link, WQE_NEXT_FENCE),
		.opcode = get(link, WQE_NEXT_OPCODE),
		.units = get(link, WQE_NEXT_UNITS),
	};
}

static bool make_room(struct qp *qp)
{
	struct send_queue *sq = &qp->sq;
	struct send_slot *slots;
	u32 size = 2 * sq->ring.size;

	if (sq->posted - sq->completed < sq->ring.size)
		return true;
	if (size > BIT(qp->hca->mode->log_max_wqes)) {
		violation(qp->hca, "QP %#x is given more send WQEs than a queue can have",
			  qp->object.number);
		return false;
	}
	slots = zalloc(size, sizeof(*slots));
	for (u32 index = sq->completed; index != sq->posted; index++)
		slots[index % size] = *sq_slot(qp, index);
	free(sq->slots);
	sq->slots = slots;
	sq->ring.size = size;
	return true;
}

/* A chain is whole when its doorbell rings.  A WQE that cannot be read fails in its turn. */
static void post_chain(struct qp *qp, struct send_slot slot)
{
	u8 link[LINK_SIZE];

	while (make_room(qp)) {
		*sq_slot(qp, qp->sq.posted++) = slot;
		if (!qp_read_ring(qp, slot.address, link, sizeof(link)) ||
		    !get(link, WQE_NEXT_UNITS) || get(link, WQE_NEXT_HAS_DOORBELL))
			break;
		slot = described_by(link);
	}
}

void sq_doorbell(struct hcasim *hca, u32 uar, const u8 *doorbell)
{
	struct qp *qp = qp_of_doorbell(hca, uar, get(doorbell, DOORBELL_QPN));
	struct send_slot first = {
		.address = get_unshifted(doorbell, DOORBELL_ADDRESS),
		.described = true,
		.rung = true,
		.fence = get(doorbell, DOORBELL_FENCE),
		.opcode = get(doorbell, DOORBELL_OPCODE),
		.units = get(doorbell, DOORBELL_UNITS),
	};

	if (!qp)
		return;
	if (is_tavor(hca))
		post_chain(qp, first);
	else
		post_to_ring(qp, first, doorbell);
	qp_schedule(qp);
	hca_wake(hca);
}

/* A WQE's opcode and size are in its predecessor, and for a batch's first in the doorbell too. */
static bool follow_link(struct qp *qp, u32 index)
{
	struct send_slot *slot = sq_slot(qp, index);
	u8 link[LINK_SIZE];

	if (!qp_read_ring(qp, ring_address(&qp->sq.ring, index - 1), link, sizeof(link)))
		return false;
	if (!slot->described) {
		slot->described = true;
		slot->fence = get(link, WQE_NEXT_FENCE);
		slot->opcode = get(link, WQE_NEXT_OPCODE);
		slot->units = get(link, WQE_NEXT_UNITS);
	}

	if (get_unshifted(link, WQE_NEXT_ADDRESS) != slot->address ||
	    !get(link, WQE_NEXT_ALWAYS_SET) || get(link, WQE_NEXT_OPCODE) != slot->opcode ||
	    get(link, WQE_NEXT_UNITS) != slot->units)
		violation(qp->hca, "the link %08x %08x does not describe WQE %u of QP %#x",
			  get32(link, 0), get32(link, 4), index, qp->object.number);
	return true;
}

/* Where the gather list starts, or 0 if the QP cannot do this operation. */
static size_t list_offset(const struct qp *qp, u8 opcode)
{
	enum service service = qp_get(qp, QPC_SERVICE);

	switch (opcode) {
	case WQE_NOP:
		return WQE_UNIT;
	case WQE_SEND:
	case WQE_SEND_IMM:
		return WQE_UNIT + (service == SERVICE_UD ? DATAGRAM_SEGMENT_SIZE : 0);
	case WQE_WRITE:
	case WQE_WRITE_IMM:
		return service <= SERVICE_UC && qp_get(qp, QPC_MAY_WRITE) ? 2 * WQE_UNIT : 0;
	case WQE_READ:
		return service == SERVICE_RC && qp_get(qp, QPC_MAY_READ) ? 2 * WQE_UNIT : 0;
	case WQE_COMPARE_SWAP:
	case WQE_FETCH_ADD:
		return service == SERVICE_RC && qp_get(qp, QPC_MAY_DO_ATOMICS) ? 3 * WQE_UNIT : 0;
	default:
		return 0;
	}
}

static enum syndrome fetch(struct qp *qp, u32 index)
{
	const struct send_slot *slot = sq_slot(qp, index);
	struct wqe *wqe = &qp->sq.wqe;
	size_t start, size;

	if (!is_tavor(qp->hca) && !follow_link(qp, index))
		return SYNDROME_LOCAL_PROTECTION;
	start = list_offset(qp, slot->opcode);
	size = (size_t)slot->units * WQE_UNIT;
	if (!start || size < start || size > min(qp->sq.ring.stride, qp->hca->mode->max_wqe_size)) {
		note(qp->hca, "QP %#x cannot execute opcode %#x in a WQE of %zu bytes",
		     qp->object.number, slot->opcode, size);
		return SYNDROME_LOCAL_OPERATION;
	}
	if (!qp_read_ring(qp, slot->address, wqe->raw, size))
		return SYNDROME_LOCAL_PROTECTION;

	if (get(wqe->raw, WQE_ALWAYS_SET) == (qp_get(qp, QPC_SERVICE) == SERVICE_MLX))
		violation(qp->hca, "bit 0 of the control word of WQE %u on QP %#x is wrong", index,
			  qp->object.number);
	return wqe_parse_gather(qp->hca, wqe, qp_get(qp, QPC_PD), start, size);
}

/*
 * Only one WQE is kept, so others are read again when needed, as on silicon.
 * On failure this returns NULL and leaves the syndrome in the WQE's slot.
 */
const struct wqe *sq_load(struct qp *qp, u32 index)
{
	struct send_slot *slot = sq_slot(qp, index);
	struct send_queue *sq = &qp->sq;

	if (!slot->syndrome && !(sq->wqe_valid && sq->wqe_index == index)) {
		slot->syndrome = fetch(qp, index);
		slot->signaled = qp_get(qp, QPC_SIGNAL_ALL_SENDS) || get(sq->wqe.raw, WQE_SIGNALED);
		sq->wqe_index = index;
		sq->wqe_valid = !slot->syndrome;
	}
	return slot->syndrome ? NULL : &sq->wqe;
}

/* Finishes the oldest WQE. */
void sq_complete(struct qp *qp, enum syndrome syndrome)
{
	struct send_queue *sq = &qp->sq;
	struct send_slot *slot = sq_slot(qp, sq->completed);
	bool tavor = is_tavor(qp->hca);
	/* In Tavor mode an error CQE also stands for the rest of its doorbell's chain. */
	bool implied = tavor && sq->last_failed && !slot->rung;

	sq->last_failed = syndrome;
	if (syndrome ? !implied : slot->signaled)
		qp_complete(qp, sq->ring.cq, (struct completion) {
			.is_send = true,
			.syndrome = syndrome,
			.wqe_address = slot->address | (tavor ? slot->units : 0),
			.opcode = slot->opcode,
			.length = slot->length,
		});

	*slot = (struct send_slot) {};
	if (sq->started == sq->completed)
		sq->started++;
	sq->completed++;
}
