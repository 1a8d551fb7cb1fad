// SPDX-License-Identifier: GPL-2.0
/*
 * The responder of a connection.
 *
 * Receiving never sends: it notes what is owed, and responder_step() sends that
 * when the cable has room.  So two full cables cannot block each other.
 */
#include <string.h>

#include "core/hca.h"
#include "wire/packet.h"

#include "ops.h"
#include "port.h"
#include "qp.h"
#include "receive_queue.h"
#include "responder.h"
#include "sg_list.h"

static void nak(struct qp *qp, u8 syndrome)
{
	qp->responder.nak = syndrome;
	qp->responder.nak_psn = qp->responder.psn;
	qp->responder.silent = true;
}

/* The QP enters the error state once the NAK has left. */
static bool fail(struct qp *qp, u8 syndrome, enum qp_event event)
{
	nak(qp, syndrome);
	qp->responder.failing = true;
	qp->responder.failure_event = event;
	return false;
}

static bool invalid_request(struct qp *qp, const char *reason)
{
	note(qp->hca, "QP %#x gets an invalid request: %s", qp->qpn, reason);
	return fail(qp, AETH_NAK_INVALID, QP_EVENT_REQ_ERR);
}

static bool access_error(struct qp *qp)
{
	return fail(qp, AETH_NAK_ACCESS, QP_EVENT_ACCESS_ERR);
}

static bool take_wqe(struct qp *qp)
{
	/* An unreliable message that broke off has left its WQE. */
	if (qp->rq.holds_wqe || rq_take(qp))
		return true;
	qp->hca->counters.rnr_naks += qp_is_reliable(qp);
	nak(qp, AETH_RNR_NAK | qp->attr.min_rnr_timer);
	return false;
}

static void complete(struct qp *qp, const struct packet *packet)
{
	rq_complete(qp, (struct completion) {
		.bth_opcode = packet->opcode,
		.solicited = packet->solicited,
		.immediate = packet->immediate,
		.length = qp->responder.received + packet->length,
	});
}

static struct span remote_span(const struct qp *qp, const struct packet *packet)
{
	return (struct span) {
		qp->attr.pd, packet->rkey, packet->address, packet->dma_length
	};
}

static bool execute_send(struct qp *qp, const struct packet *packet, unsigned int traits)
{
	enum wc_status status;

	if ((traits & IS_FIRST) && !take_wqe(qp))
		return false;

	status = wqe_scatter(qp->hca, &qp->rq.wqe.list, qp->responder.received, packet->payload,
			     packet->length);
	if (status) {
		rq_complete(qp, (struct completion) { .status = status });
		return fail(qp, status == WC_LOC_LEN_ERR ? AETH_NAK_INVALID :
								    AETH_NAK_OPERATION,
			    QP_EVENT_NONE);
	}
	if (traits & IS_LAST)
		complete(qp, packet);
	return true;
}

static bool execute_write(struct qp *qp, const struct packet *packet, unsigned int traits)
{
	struct responder *responder = &qp->responder;
	u64 total = (u64)responder->received + packet->length;
	struct span piece;

	if (traits & IS_FIRST) {
		responder->write = remote_span(qp, packet);
		if (!qp->attr.remote_write)
			return invalid_request(qp, "RDMA write is not enabled");
		if (!qp->hca->ops->mr_check(qp->hca, responder->write, REMOTE_WRITE))
			return access_error(qp);
	}
	if (traits & IS_LAST ? total != responder->write.length : total >= responder->write.length)
		return invalid_request(qp, "an RDMA write's data disagrees with its length");
	if ((traits & HAS_IMMEDIATE) && !take_wqe(qp))
		return false;

	piece = responder->write;
	piece.address += responder->received;
	piece.length = packet->length;
	if (!qp->hca->ops->mr_write(qp->hca, piece, REMOTE_WRITE, packet->payload))
		return access_error(qp);
	if (traits & HAS_IMMEDIATE)
		complete(qp, packet);
	return true;
}

static void drop_oldest_read(struct responder *responder)
{
	memmove(responder->reads, responder->reads + 1,
		--responder->read_count * sizeof(*responder->reads));
}

static bool make_room(struct qp *qp)
{
	u32 limit = qp->attr.responder_resources;
	struct responder *responder = &qp->responder;

	/* The first answer to a repeated read has arrived after all, which freed its place. */
	if (responder->read_count == limit && responder->reads[0].repeated)
		drop_oldest_read(responder);
	return responder->read_count < limit ||
	       invalid_request(qp, "too many RDMA reads and atomics are outstanding");
}

static struct pending_read *queue_response(struct qp *qp, const struct packet *packet,
					   bool repeated)
{
	struct pending_read *read = &qp->responder.reads[qp->responder.read_count++];

	*read = (struct pending_read) {
		.span = remote_span(qp, packet),
		.psn = packet->psn,
		.msn = psn_add(qp->responder.msn, !repeated),
		.repeated = repeated,
		.atomic = packet_traits(packet->opcode) & IS_ATOMIC,
	};
	return read;
}

static bool queue_read(struct qp *qp, const struct packet *packet, bool repeated)
{
	struct span span = remote_span(qp, packet);

	if (!qp->attr.remote_read)
		return invalid_request(qp, "RDMA read is not enabled");
	if (!make_room(qp))
		return false;
	if (span.length > qp->attr.max_message)
		return invalid_request(qp, "an RDMA read is too long");
	if (!qp->hca->ops->mr_check(qp->hca, span, REMOTE_READ))
		return access_error(qp);
	return queue_response(qp, packet, repeated);
}

static bool execute_atomic(struct qp *qp, const struct packet *packet)
{
	struct responder *responder = &qp->responder;
	struct span span = remote_span(qp, packet);
	bool adds = packet->opcode == RC_FETCH_ADD;
	u8 bytes[ATOMIC_SIZE];
	u64 original;

	if (!qp->attr.remote_atomic)
		return invalid_request(qp, "atomics are not enabled");
	if (span.address % ATOMIC_SIZE)
		return invalid_request(qp, "an atomic is misaligned");
	if (!make_room(qp))
		return false;
	if (!qp->hca->ops->mr_read(qp->hca, span, REMOTE_ATOMIC, bytes))
		return access_error(qp);

	original = host_order(qp->hca, get64(bytes, 0));
	put64(bytes, 0, host_order(qp->hca, packet->operand + (adds ? original : 0)));
	if ((adds || original == packet->compare) &&
	    !qp->hca->ops->mr_write(qp->hca, span, REMOTE_ATOMIC, bytes))
		return access_error(qp);

	responder->atomics[responder->atomic_count++ % MAX_READS] =
		(struct past_atomic) { packet->psn, original };
	queue_response(qp, packet, false)->original = original;
	return true;
}

static void repeat_atomic(struct qp *qp, const struct packet *packet)
{
	const struct responder *responder = &qp->responder;

	for (u64 age = 1; age <= min(responder->atomic_count, MAX_READS); age++) {
		struct past_atomic past = responder->atomics[(responder->atomic_count - age) %
							     MAX_READS];

		if (past.psn != packet->psn)
			continue;
		if (make_room(qp))
			queue_response(qp, packet, true)->original = past.original;
		return;
	}
}

static bool execute(struct qp *qp, const struct packet *packet, unsigned int traits)
{
	unsigned int operation = traits & (IS_SEND | IS_WRITE | IS_READ | IS_ATOMIC);

	if (!operation)
		return invalid_request(qp, "the opcode is not modelled");
	if (qp->responder.operation != (traits & IS_FIRST ? 0 : operation))
		return invalid_request(qp, "opcodes are out of order");
	if (traits & IS_LAST ? packet->length > qp->attr.path_mtu : packet->length != qp->attr.path_mtu)
		return invalid_request(qp, "the payload disagrees with the MTU");

	if (operation == IS_SEND)
		return execute_send(qp, packet, traits);
	if (operation == IS_WRITE)
		return execute_write(qp, packet, traits);
	return operation == IS_READ ? queue_read(qp, packet, false) : execute_atomic(qp, packet);
}

static void receive_expected(struct qp *qp, const struct packet *packet)
{
	unsigned int traits = packet_traits(packet->opcode);
	struct responder *responder = &qp->responder;

	responder->silent = false;
	responder->nak = 0;
	if (!execute(qp, packet, traits))
		return;

	responder->psn = psn_add(responder->psn,
				 traits & IS_READ ? qp_packets(qp, packet->dma_length) : 1);
	responder->ack_due |= packet->ack_request && !(traits & (IS_READ | IS_ATOMIC));
	if (traits & IS_LAST) {
		responder->msn = psn_add(responder->msn, 1);
		responder->operation = 0;
		responder->received = 0;
	} else {
		responder->operation = traits & (IS_SEND | IS_WRITE);
		responder->received += packet->length;
	}
}

/* The requester has gone back, and will ask again for every read from here on. */
static void repeat_read(struct qp *qp, const struct packet *packet)
{
	struct responder *responder = &qp->responder;

	for (; responder->read_count; responder->read_count--) {
		const struct pending_read *read = &responder->reads[responder->read_count - 1];

		if (psn_diff(psn_add(read->psn, qp_packets(qp, read->span.length)),
			     packet->psn) <= 0)
			break;
	}
	if (packet->opcode == RC_READ_REQUEST)
		queue_read(qp, packet, true);
	else
		repeat_atomic(qp, packet);
}

/* A message with a gap or a fault is dropped in silence.  Only a bad WQE stops the QP. */
static void receive_unreliable(struct qp *qp, const struct packet *packet)
{
	struct responder *responder = &qp->responder;

	if (packet_traits(packet->opcode) & IS_FIRST) {
		responder->operation = 0;
		responder->received = 0;
		responder->psn = packet->psn;
	}
	if (packet->psn == responder->psn)
		receive_expected(qp, packet);

	if (responder->nak == AETH_NAK_OPERATION)
		qp_enter_error(qp);
	if (responder->nak)
		responder->operation = 0;
	responder->nak = 0;
	responder->ack_due = false;
	responder->failing = false;
}

void responder_receive(struct qp *qp, const struct packet *packet)
{
	struct responder *responder = &qp->responder;
	int ahead = psn_diff(packet->psn, responder->psn);

	if (responder->failing)
		return;
	if (qp->state == QP_RTR && !responder->established)
		qp->hca->ops->qp_event(qp, QP_EVENT_COMM_EST);
	responder->established = true;

	if (!qp_is_reliable(qp))
		receive_unreliable(qp, packet);
	else if (!ahead)
		receive_expected(qp, packet);
	else if (ahead < 0 && packet_traits(packet->opcode) & (IS_READ | IS_ATOMIC))
		repeat_read(qp, packet);
	else if (ahead < 0)
		responder->ack_due = true;
	else if (!responder->silent)
		nak(qp, AETH_NAK_SEQUENCE);
}

static void send_read_data(struct qp *qp)
{
	struct responder *responder = &qp->responder;
	struct pending_read *read = &responder->reads[0];
	bool last = read->span.length <= qp->attr.path_mtu;
	struct span piece = read->span;
	u8 payload[MAX_MTU];

	piece.length = min(piece.length, qp->attr.path_mtu);
	if (!qp->hca->ops->mr_read(qp->hca, piece, REMOTE_READ, payload)) {
		access_error(qp);
		responder->nak_psn = read->psn;
		responder->read_count = 0;
		return;
	}

	qp_send(qp, &(struct packet) {
		.opcode = packet_rc_opcode(IS_READ_DATA | (read->started ? 0 : IS_FIRST) |
					   (last ? IS_LAST : 0)),
		.psn = read->psn,
		.syndrome = AETH_ACK,
		.msn = read->msn,
		.payload = payload,
		.length = piece.length,
	});

	read->started = true;
	read->psn = psn_add(read->psn, 1);
	read->span.address += piece.length;
	read->span.length -= piece.length;
	if (last)
		drop_oldest_read(responder);
}

static void send_atomic_result(struct qp *qp)
{
	const struct pending_read *atomic = &qp->responder.reads[0];

	qp_send(qp, &(struct packet) {
		.opcode = RC_ATOMIC_ACKNOWLEDGE,
		.psn = atomic->psn,
		.syndrome = AETH_ACK,
		.msn = atomic->msn,
		.original = atomic->original,
	});
	drop_oldest_read(&qp->responder);
}

static void send_acknowledge(struct qp *qp)
{
	struct responder *responder = &qp->responder;

	qp_send(qp, &(struct packet) {
		.opcode = RC_ACKNOWLEDGE,
		.psn = responder->nak ? responder->nak_psn : psn_previous(responder->psn),
		.syndrome = responder->nak ? responder->nak : AETH_ACK,
		.msn = responder->msn,
	});
	responder->nak = 0;
	responder->ack_due = false;

	if (responder->failing) {
		if (responder->failure_event != QP_EVENT_NONE)
			qp->hca->ops->qp_event(qp, responder->failure_event);
		qp_enter_error(qp);
	}
}

enum step responder_step(struct qp *qp)
{
	const struct responder *responder = &qp->responder;

	if (!responder->read_count && !responder->nak && !responder->ack_due)
		return STEP_IDLE;
	if (port_is_busy(qp->attr.port))
		return STEP_BLOCKED;

	/* An ACK that overtook read data would tell the requester that the data was lost. */
	if (!responder->read_count)
		send_acknowledge(qp);
	else if (responder->reads[0].atomic)
		send_atomic_result(qp);
	else
		send_read_data(qp);
	return STEP_DONE;
}
