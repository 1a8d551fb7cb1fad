// SPDX-License-Identifier: GPL-2.0
/*
 * The requester of a connection: segmentation, acknowledgements and retries.
 * On an unreliable one, a packet counts as acknowledged once it has been sent.
 */
#include "wire/packet.h"

#include "ops.h"
#include "port.h"
#include "qp.h"
#include "requester.h"
#include "send_queue.h"
#include "sg_list.h"
#include "verbs.h"

/*
 * The local ACK timeout may be detected up to four times late.  Taking all
 * of that leaves the most room for a peer whose emulator is short of CPU.
 */
#define ACK_TIMEOUT_UNIT	4096ULL
#define ACK_TIMEOUT_LATENESS	4

static u64 rnr_delay(unsigned int code)
{
	const u64 unit = MILLISECOND / 100;

	if (code == 1)
		return unit;
	if (!code)
		code = 32;
	return (unit * (2 + code % 2)) << (code / 2 - 1);
}

static bool awaits_response(const struct requester *requester)
{
	return requester->unacked_psn != requester->unsent_psn;
}

static void restart_ack_timer(struct qp *qp)
{
	u32 lateness = has_quirk(qp->hca, QUIRK_EARLY_ACK_TIMEOUT) ? 1 : ACK_TIMEOUT_LATENESS;
	u32 code = qp->attr.local_ack_timeout;

	if (qp->requester.rnr_wait || qp->state == QP_ERROR)
		return;
	if (code && awaits_response(&qp->requester))
		qp_set_timer(qp, lateness * ACK_TIMEOUT_UNIT << code);
	else
		qp->timer = HCASIM_NEVER;
}

void requester_start(struct qp *qp, u32 psn)
{
	qp->requester = (struct requester) {
		.unacked_psn = psn,
		.send_psn = psn,
		.unsent_psn = psn,
		.free_psn = psn,
	};
}

/* On the transition from SQE to RTS.  The send queue has been flushed. */
void requester_resume(struct qp *qp)
{
	qp->requester.sending = qp->sq.completed;
	qp->requester.free_psn = qp->requester.send_psn;
}

/* Fails the oldest WQE, and with it the send queue or the whole connection. */
static void requester_fail(struct qp *qp, enum wc_status status)
{
	if (!qp_is_reliable(qp))
		qp->state = QP_SQ_ERROR;
	sq_complete(qp, status);
	if (qp_is_reliable(qp))
		qp_enter_error(qp);
}

/* Reads and atomics count against the initiator depth, and a plain ACK cannot complete them. */
static bool is_rd_atomic(const struct send_slot *slot)
{
	return slot->opcode == WR_RDMA_READ || wr_is_atomic(slot->opcode);
}

static void rewind_to_unacked(struct qp *qp)
{
	qp->requester.sending = qp->sq.completed;
	qp->requester.send_psn = qp->requester.unacked_psn;
}

static void requester_retry(struct qp *qp)
{
	struct requester *requester = &qp->requester;

	if (requester->retries++ >= qp->attr.retry_count) {
		requester_fail(qp, WC_RETRY_EXC_ERR);
		return;
	}
	qp->hca->counters.retransmissions++;
	requester->retrying = true;
	rewind_to_unacked(qp);
	restart_ack_timer(qp);
}

void requester_timer(struct qp *qp)
{
	if (qp->requester.rnr_wait) {
		qp->requester.rnr_wait = false;
		restart_ack_timer(qp);
	} else {
		requester_retry(qp);
	}
}

static u32 end_psn(const struct send_slot *slot)
{
	return psn_add(slot->first_psn, slot->packets);
}

static struct send_slot *oldest_started(const struct qp *qp)
{
	return qp->sq.completed == qp->sq.started ? NULL : sq_slot(qp, qp->sq.completed);
}

/* Completes the WQEs of which every packet has been acknowledged. */
static void complete_acked_wqes(struct qp *qp)
{
	struct requester *requester = &qp->requester;
	const struct send_slot *slot;

	while ((slot = oldest_started(qp)) && !slot->status &&
	       end_psn(slot) == requester->unacked_psn) {
		if (is_rd_atomic(slot))
			requester->rd_atomics--;
		if (requester->sending == qp->sq.completed)
			requester->sending++;
		sq_complete(qp, WC_SUCCESS);
	}
}

static void advance_unacked_psn(struct qp *qp, u32 packets)
{
	struct requester *requester = &qp->requester;

	requester->unacked_psn = psn_add(requester->unacked_psn, packets);
	requester->retries = 0;
	requester->rnr_retries = 0;
	requester->retrying = false;
	complete_acked_wqes(qp);
	if (psn_diff(requester->send_psn, requester->unacked_psn) < 0)
		rewind_to_unacked(qp);
	restart_ack_timer(qp);
}

/* Acknowledges what precedes psn.  Returns false on meeting a read whose data was lost. */
static bool acknowledge_before(struct qp *qp, u32 psn)
{
	const struct requester *requester = &qp->requester;

	while (psn != requester->unacked_psn) {
		const struct send_slot *slot = oldest_started(qp);
		u32 packets;

		if (!slot || is_rd_atomic(slot))
			return false;
		packets = min(psn_diff(psn, requester->unacked_psn),
			      (end_psn(slot) - requester->unacked_psn) & PSN_MASK);
		if (!packets)
			return false;
		advance_unacked_psn(qp, packets);
	}
	return true;
}

static u64 message_offset(const struct qp *qp, const struct send_slot *slot, u32 psn)
{
	return (u64)((psn - slot->first_psn) & PSN_MASK) * qp->attr.path_mtu;
}

static void store_response(struct qp *qp, u64 offset, const u8 *data, u32 length)
{
	const struct send_wqe *wqe = sq_load(qp, qp->sq.completed);
	enum wc_status status = wqe ? wqe_scatter(qp->hca, &wqe->list, offset, data, length) :
				      sq_slot(qp, qp->sq.completed)->status;

	if (status)
		requester_fail(qp, status);
	else
		advance_unacked_psn(qp, 1);
}

static void receive_read_response(struct qp *qp, const struct packet *packet)
{
	const struct send_slot *slot = sq_slot(qp, qp->sq.completed);
	bool last = psn_add(packet->psn, 1) == end_psn(slot);
	u64 offset = message_offset(qp, slot, packet->psn);

	if (slot->opcode != WR_RDMA_READ ||
	    packet->length != min(qp->attr.path_mtu, slot->length - offset) ||
	    last != !!(packet_traits(packet->opcode) & IS_LAST))
		requester_fail(qp, WC_BAD_RESP_ERR);
	else
		store_response(qp, offset, packet->payload, packet->length);
}

static void receive_atomic_ack(struct qp *qp, const struct packet *packet)
{
	u8 result[ATOMIC_SIZE];

	put64(result, 0, atomic_host_order(qp->hca, packet->original));
	if (wr_is_atomic(sq_slot(qp, qp->sq.completed)->opcode))
		store_response(qp, 0, result, sizeof(result));
	else
		requester_fail(qp, WC_BAD_RESP_ERR);
}

static void receive_rnr_nak(struct qp *qp, unsigned int delay_code)
{
	struct requester *requester = &qp->requester;
	u32 limit = qp->attr.rnr_retry;

	if (requester->rnr_wait)
		return;
	if (limit != RNR_RETRY_FOREVER && requester->rnr_retries++ >= limit) {
		requester_fail(qp, WC_RNR_RETRY_EXC_ERR);
		return;
	}
	requester->rnr_wait = true;
	rewind_to_unacked(qp);
	qp_set_timer(qp, rnr_delay(delay_code));
}

static void receive_nak(struct qp *qp, u8 syndrome)
{
	if ((syndrome & ~AETH_VALUE_MASK) == AETH_RNR_NAK)
		receive_rnr_nak(qp, syndrome & AETH_VALUE_MASK);
	else if (syndrome == AETH_NAK_SEQUENCE)
		requester_retry(qp);
	else if (syndrome == AETH_NAK_INVALID_REQUEST)
		requester_fail(qp, WC_REM_INV_REQ_ERR);
	else if (syndrome == AETH_NAK_REMOTE_ACCESS)
		requester_fail(qp, WC_REM_ACCESS_ERR);
	else if (syndrome == AETH_NAK_REMOTE_OP)
		requester_fail(qp, WC_REM_OP_ERR);
	else
		requester_fail(qp, WC_BAD_RESP_ERR);
}

void requester_receive(struct qp *qp, const struct packet *packet)
{
	const struct requester *requester = &qp->requester;
	unsigned int traits = packet_traits(packet->opcode);
	bool is_ack = (traits & IS_ACK) && packet->syndrome <= AETH_ACK;

	if (psn_diff(packet->psn, requester->unacked_psn) < 0 ||
	    psn_diff(packet->psn, requester->unsent_psn) >= 0)
		return;

	if (!acknowledge_before(qp, psn_add(packet->psn, is_ack))) {
		/* Each response after a lost one is an implied NAK.  Retry for the first only. */
		if (!requester->retrying)
			requester_retry(qp);
	} else if (traits & IS_READ_DATA) {
		receive_read_response(qp, packet);
	} else if (traits & IS_ATOMIC_ACK) {
		receive_atomic_ack(qp, packet);
	} else if (!is_ack) {
		receive_nak(qp, packet->syndrome);
	}
}

static bool wqe_may_start(const struct qp *qp, const struct send_slot *slot)
{
	if (qp->sq.started - qp->sq.completed >= qp->attr.max_in_flight)
		return false;
	if (slot->waits_for_all && qp->sq.started != qp->sq.completed)
		return false;
	if (slot->fence && qp->requester.rd_atomics)
		return false;
	return !is_rd_atomic(slot) || qp->requester.rd_atomics < qp->attr.initiator_depth;
}

static bool has_bad_length(const struct qp *qp, const struct send_slot *slot, u64 length)
{
	if (wr_is_atomic(slot->opcode))
		return length != ATOMIC_SIZE;
	return length > qp->attr.max_message;
}

/* Gives the next WQE its PSNs, if it may go now.  One that has failed gets none. */
static bool start_next_wqe(struct qp *qp)
{
	struct send_slot *slot = sq_slot(qp, qp->sq.started);
	struct requester *requester = &qp->requester;
	const struct send_wqe *wqe;

	if (qp->state != QP_RTS || qp->sq.started == qp->sq.posted)
		return false;
	wqe = sq_load(qp, qp->sq.started);
	if (wqe && !wqe_may_start(qp, slot))
		return false;

	slot->first_psn = requester->free_psn;
	if (wqe && has_bad_length(qp, slot, wqe->list.length)) {
		slot->status = WC_LOC_LEN_ERR;
	} else if (wqe && wr_is_local(slot->opcode)) {
		slot->status = qp->hca->ops->execute_local(qp, slot->opcode);
	} else if (wqe && slot->opcode != WR_NOP) {
		slot->length = wqe->list.length;
		slot->packets = qp_packets(qp, wqe->list.length);
		requester->rd_atomics += is_rd_atomic(slot);
	}
	requester->free_psn = end_psn(slot);
	qp->sq.started++;
	return true;
}

static u8 data_opcode(const struct send_slot *slot, bool first, bool last)
{
	static const unsigned int last_traits[WR_INVALID] = {
		[WR_SEND]			= IS_SEND | IS_LAST,
		[WR_SEND_WITH_IMM]		= IS_SEND | IS_LAST | HAS_IMMEDIATE,
		[WR_SEND_WITH_INV]		= IS_SEND | IS_LAST | HAS_IETH,
		[WR_RDMA_WRITE]			= IS_WRITE | IS_LAST,
		[WR_RDMA_WRITE_WITH_IMM]	= IS_WRITE | IS_LAST | HAS_IMMEDIATE,
	};
	unsigned int traits = last_traits[slot->opcode];

	return packet_rc_opcode((last ? traits : traits & (IS_SEND | IS_WRITE)) |
				(first ? IS_FIRST : 0));
}

static enum wc_status send_request(struct qp *qp, const struct send_slot *slot,
				   const struct send_wqe *wqe)
{
	struct requester *requester = &qp->requester;
	u64 offset = message_offset(qp, slot, requester->send_psn);
	u8 payload[MAX_MTU];
	struct packet packet = {
		.opcode = RC_READ_REQUEST,
		.psn = requester->send_psn,
		.address = wqe->remote_address + offset,
		.rkey = wqe->rkey,
		.dma_length = slot->length - offset,
		.immediate = wqe->immediate,
		.payload = payload,
	};

	if (slot->opcode == WR_RDMA_READ) {
		requester->send_psn = end_psn(slot);
	} else if (wr_is_atomic(slot->opcode)) {
		packet.opcode = slot->opcode == WR_FETCH_ADD ? RC_FETCH_ADD : RC_COMPARE_SWAP;
		packet.swap_add = wqe->swap_add;
		packet.compare = wqe->compare;
		requester->send_psn = end_psn(slot);
	} else {
		u32 next_psn = psn_add(packet.psn, 1);
		bool last = next_psn == end_psn(slot);
		enum wc_status status;

		packet.opcode = data_opcode(slot, !offset, last);
		packet.solicited = last && slot->opcode != WR_RDMA_WRITE && wqe->solicited;
		packet.ack_request = last || !(next_psn % qp->attr.ack_request_interval);
		packet.length = min(qp->attr.path_mtu, packet.dma_length);
		status = wqe_gather(qp->hca, &wqe->list, offset, payload, packet.length);
		if (status)
			return status;
		requester->send_psn = next_psn;
	}

	if (!qp_is_reliable(qp)) {
		packet.opcode += UC_OPCODES;
		packet.ack_request = false;
	}
	qp_send(qp, &packet);
	if (psn_diff(requester->send_psn, requester->unsent_psn) > 0)
		requester->unsent_psn = requester->send_psn;
	if (!qp_is_reliable(qp))
		advance_unacked_psn(qp, 1);
	else if (qp->timer == HCASIM_NEVER)
		restart_ack_timer(qp);
	return WC_SUCCESS;
}

enum step requester_step(struct qp *qp)
{
	struct requester *requester = &qp->requester;
	struct send_slot *slot;
	const struct send_wqe *wqe;

	if (requester->rnr_wait || (requester->sending == qp->sq.started && !start_next_wqe(qp)))
		return STEP_IDLE;

	slot = sq_slot(qp, requester->sending);
	wqe = sq_load(qp, requester->sending);
	if (!wqe) {
		/* Completions are in order, so an error waits for the WQEs before it. */
		if (requester->sending != qp->sq.completed)
			return STEP_IDLE;
		requester_fail(qp, slot->status);
	} else if (requester->send_psn == end_psn(slot)) {
		requester->sending++;
		complete_acked_wqes(qp);
	} else if (port_is_busy(qp->attr.port)) {
		return STEP_BLOCKED;
	} else {
		slot->status = send_request(qp, slot, wqe);
	}
	return STEP_DONE;
}
