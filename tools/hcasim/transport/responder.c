// SPDX-License-Identifier: GPL-2.0
/*
 * The responder of a connection.
 *
 * Receiving only queues a response.  responder_step() sends it when the cable has
 * room, so that two full cables cannot block each other.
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

static void queue_nak(struct qp *qp, u8 syndrome)
{
	qp->responder.nak = syndrome;
	qp->responder.nak_psn = qp->responder.psn;
	qp->responder.nak_outstanding = true;
}

/* The QP enters the error state once the NAK is sent. */
static bool responder_fail(struct qp *qp, u8 syndrome, enum qp_event event)
{
	queue_nak(qp, syndrome);
	qp->responder.fatal_nak = true;
	qp->responder.fatal_event = event;
	return false;
}

static bool invalid_request(struct qp *qp, const char *reason)
{
	note(qp->hca, "QP %#x gets an invalid request: %s", qp->qpn, reason);
	return responder_fail(qp, AETH_NAK_INVALID_REQUEST, QP_EVENT_REQ_ERR);
}

static bool access_error(struct qp *qp)
{
	return responder_fail(qp, AETH_NAK_REMOTE_ACCESS, QP_EVENT_ACCESS_ERR);
}

static bool take_wqe_or_rnr_nak(struct qp *qp)
{
	/* On UC, a message that lost a packet leaves its WQE for the next. */
	if (qp->rq.holds_wqe || rq_take(qp))
		return true;
	qp->hca->counters.rnr_naks += qp_is_reliable(qp);
	queue_nak(qp, AETH_RNR_NAK | qp->attr.min_rnr_timer);
	return false;
}

static void complete_receive(struct qp *qp, const struct packet *packet)
{
	rq_complete(qp, (struct completion) {
		.bth_opcode = packet->opcode,
		.solicited = packet->solicited,
		.immediate = packet->immediate,
		.length = qp->responder.received + packet->length,
	});
}

static struct mr_range remote_range(const struct qp *qp, const struct packet *packet)
{
	return (struct mr_range) {
		.pd = qp->attr.pd,
		.key = packet->rkey,
		.address = packet->address,
		.length = packet->dma_length,
	};
}

static bool execute_send(struct qp *qp, const struct packet *packet, unsigned int traits)
{
	enum wc_status status;

	if ((traits & HAS_IETH) && !qp->hca->ops->invalidate_remotely)
		return invalid_request(qp, "the chip has no send with invalidate");
	if ((traits & IS_FIRST) && !take_wqe_or_rnr_nak(qp))
		return false;

	status = wqe_scatter(qp->hca, &qp->rq.wqe.list, qp->responder.received, packet->payload,
			     packet->length);
	if (status) {
		rq_complete(qp, (struct completion) { .status = status });
		return responder_fail(qp, status == WC_LOC_LEN_ERR ? AETH_NAK_INVALID_REQUEST :
								     AETH_NAK_REMOTE_OP,
				      QP_EVENT_NONE);
	}
	if ((traits & HAS_IETH) && !qp->hca->ops->invalidate_remotely(qp, packet->immediate))
		return access_error(qp);
	if (traits & IS_LAST)
		complete_receive(qp, packet);
	return true;
}

static bool execute_write(struct qp *qp, const struct packet *packet, unsigned int traits)
{
	struct responder *responder = &qp->responder;
	u64 total = (u64)responder->received + packet->length;
	struct mr_range piece;

	if (traits & IS_FIRST) {
		responder->write = remote_range(qp, packet);
		if (!qp->attr.remote_write)
			return invalid_request(qp, "RDMA write is not enabled");
		if (!qp->hca->ops->mr_check(qp->hca, responder->write, REMOTE_WRITE))
			return access_error(qp);
	}
	if (traits & IS_LAST ? total != responder->write.length : total >= responder->write.length)
		return invalid_request(qp, "an RDMA write's data disagrees with its length");
	if ((traits & HAS_IMMEDIATE) && !take_wqe_or_rnr_nak(qp))
		return false;

	piece = responder->write;
	piece.address += responder->received;
	piece.length = packet->length;
	if (!qp->hca->ops->mr_write(qp->hca, piece, REMOTE_WRITE, packet->payload))
		return access_error(qp);
	if (traits & HAS_IMMEDIATE)
		complete_receive(qp, packet);
	return true;
}

static void free_oldest_resource(struct responder *responder)
{
	memmove(responder->resources, responder->resources + 1,
		--responder->resources_used * sizeof(*responder->resources));
}

static bool reserve_resource(struct qp *qp)
{
	u32 limit = qp->attr.responder_resources;
	struct responder *responder = &qp->responder;

	/* The requester got the original response after all, so the duplicate is obsolete. */
	if (responder->resources_used == limit && responder->resources[0].duplicate)
		free_oldest_resource(responder);
	return responder->resources_used < limit ||
	       invalid_request(qp, "RDMA reads and atomics exceed the responder resources");
}

static struct responder_resource *queue_response(struct qp *qp, const struct packet *packet,
						 bool duplicate)
{
	struct responder_resource *read = &qp->responder.resources[qp->responder.resources_used++];

	*read = (struct responder_resource) {
		.range = remote_range(qp, packet),
		.psn = packet->psn,
		.msn = psn_add(qp->responder.msn, !duplicate),
		.duplicate = duplicate,
		.atomic = packet_traits(packet->opcode) & IS_ATOMIC,
	};
	return read;
}

static bool queue_read(struct qp *qp, const struct packet *packet, bool duplicate)
{
	struct mr_range range = remote_range(qp, packet);

	if (!qp->attr.remote_read)
		return invalid_request(qp, "RDMA read is not enabled");
	if (!reserve_resource(qp))
		return false;
	if (range.length > qp->attr.max_message)
		return invalid_request(qp, "an RDMA read is too long");
	if (!qp->hca->ops->mr_check(qp->hca, range, REMOTE_READ))
		return access_error(qp);
	return queue_response(qp, packet, duplicate);
}

static bool execute_atomic(struct qp *qp, const struct packet *packet)
{
	struct responder *responder = &qp->responder;
	struct mr_range range = remote_range(qp, packet);
	bool adds = packet->opcode == RC_FETCH_ADD;
	u8 bytes[ATOMIC_SIZE];
	u64 original;

	if (!qp->attr.remote_atomic)
		return invalid_request(qp, "atomics are not enabled");
	if (range.address % ATOMIC_SIZE)
		return invalid_request(qp, "an atomic is misaligned");
	if (!reserve_resource(qp))
		return false;
	if (!qp->hca->ops->mr_read(qp->hca, range, REMOTE_ATOMIC, bytes))
		return access_error(qp);

	original = atomic_host_order(qp->hca, get64(bytes, 0));
	put64(bytes, 0, atomic_host_order(qp->hca, packet->swap_add + (adds ? original : 0)));
	if ((adds || original == packet->compare) &&
	    !qp->hca->ops->mr_write(qp->hca, range, REMOTE_ATOMIC, bytes))
		return access_error(qp);

	responder->atomics[responder->atomic_count++ % MAX_RD_ATOMIC] =
		(struct atomic_result) { packet->psn, original };
	queue_response(qp, packet, false)->original = original;
	return true;
}

static void duplicate_atomic(struct qp *qp, const struct packet *packet)
{
	const struct responder *responder = &qp->responder;

	for (u64 age = 1; age <= min(responder->atomic_count, MAX_RD_ATOMIC); age++) {
		struct atomic_result past = responder->atomics[(responder->atomic_count - age) %
							       MAX_RD_ATOMIC];

		if (past.psn != packet->psn)
			continue;
		if (reserve_resource(qp))
			queue_response(qp, packet, true)->original = past.original;
		return;
	}
}

static bool execute_request(struct qp *qp, const struct packet *packet, unsigned int traits)
{
	unsigned int operation = traits & (IS_SEND | IS_WRITE | IS_READ | IS_ATOMIC);

	if (!operation)
		return invalid_request(qp, "the opcode is not modelled");
	if (qp->responder.operation != (traits & IS_FIRST ? 0 : operation))
		return invalid_request(qp, "opcodes are out of order");
	if (traits & IS_LAST ? packet->length > qp->attr.path_mtu :
			       packet->length != qp->attr.path_mtu)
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

	responder->nak_outstanding = false;
	responder->nak = 0;
	if (!execute_request(qp, packet, traits))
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

/* The requester is retrying, and will repeat every read and atomic from this PSN on. */
static void duplicate_rd_atomic(struct qp *qp, const struct packet *packet)
{
	struct responder *responder = &qp->responder;

	for (; responder->resources_used; responder->resources_used--) {
		const struct responder_resource *read =
			&responder->resources[responder->resources_used - 1];
		u32 end_psn = psn_add(read->psn, qp_packets(qp, read->range.length));

		if (psn_diff(end_psn, packet->psn) <= 0)
			break;
	}
	if (packet->opcode == RC_READ_REQUEST)
		queue_read(qp, packet, true);
	else
		duplicate_atomic(qp, packet);
}

/* UC drops a message with a lost or invalid packet, with no NAK.  Only a bad WQE stops the QP. */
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

	if (responder->nak == AETH_NAK_REMOTE_OP)
		qp_enter_error(qp);
	if (responder->nak)
		responder->operation = 0;
	responder->nak = 0;
	responder->ack_due = false;
	responder->fatal_nak = false;
}

void responder_receive(struct qp *qp, const struct packet *packet)
{
	struct responder *responder = &qp->responder;
	int ahead = psn_diff(packet->psn, responder->psn);

	if (responder->fatal_nak)
		return;
	if (qp->state == QP_RTR && !responder->established)
		qp->hca->ops->qp_event(qp, QP_EVENT_COMM_EST);
	responder->established = true;

	if (!qp_is_reliable(qp))
		receive_unreliable(qp, packet);
	else if (!ahead)
		receive_expected(qp, packet);
	else if (ahead < 0 && packet_traits(packet->opcode) & (IS_READ | IS_ATOMIC))
		duplicate_rd_atomic(qp, packet);
	else if (ahead < 0)
		responder->ack_due = true;
	else if (!responder->nak_outstanding)
		queue_nak(qp, AETH_NAK_SEQUENCE);
}

static void send_read_response(struct qp *qp)
{
	struct responder *responder = &qp->responder;
	struct responder_resource *read = &responder->resources[0];
	bool last = read->range.length <= qp->attr.path_mtu;
	struct mr_range piece = read->range;
	u8 payload[MAX_MTU];

	piece.length = min(piece.length, qp->attr.path_mtu);
	if (!qp->hca->ops->mr_read(qp->hca, piece, REMOTE_READ, payload)) {
		access_error(qp);
		responder->nak_psn = read->psn;
		responder->resources_used = 0;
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
	read->range.address += piece.length;
	read->range.length -= piece.length;
	if (last)
		free_oldest_resource(responder);
}

static void send_atomic_ack(struct qp *qp)
{
	const struct responder_resource *atomic = &qp->responder.resources[0];

	qp_send(qp, &(struct packet) {
		.opcode = RC_ATOMIC_ACKNOWLEDGE,
		.psn = atomic->psn,
		.syndrome = AETH_ACK,
		.msn = atomic->msn,
		.original = atomic->original,
	});
	free_oldest_resource(&qp->responder);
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

	if (responder->fatal_nak) {
		if (responder->fatal_event != QP_EVENT_NONE)
			qp->hca->ops->qp_event(qp, responder->fatal_event);
		qp_enter_error(qp);
	}
}

enum step responder_step(struct qp *qp)
{
	const struct responder *responder = &qp->responder;

	if (!responder->resources_used && !responder->nak && !responder->ack_due)
		return STEP_IDLE;
	if (port_is_busy(qp->attr.port))
		return STEP_BLOCKED;

	/* An ACK that overtook read data would tell the requester that the data was lost. */
	if (!responder->resources_used)
		send_acknowledge(qp);
	else if (responder->resources[0].atomic)
		send_atomic_ack(qp);
	else
		send_read_response(qp);
	return STEP_DONE;
}
