// SPDX-License-Identifier: GPL-2.0
/* The tests' driver: CQs, QPs and work requests. */
#include "verbs.h"

u8 *db_record(struct card *card, u32 index)
{
	return card->memory + ICM + ICM_UARC + UAR * 4096UL + 8UL * index;
}

u32 create_db_record(struct card *card, u32 type, u32 owner)
{
	put64(db_record(card, card->records), 0, (u64)owner << 8 | type << 5);
	return card->records++;
}

/* Object numbers have their free upper bits set, as after recycling. */
void create_cq(struct card *card, struct cq *cq, u32 log_entries)
{
	u8 *in = inbox(card);

	*cq = (struct cq) { .card = card, .number = 0x550080 + card->cqs++ };
	cq->ring = allocate(card, CQ_ENTRIES * 32);
	cq->record = create_db_record(card, 1, cq->number);
	cq->arm_record = create_db_record(card, 2, cq->number);
	memset(card->memory + cq->ring, 0x80, CQ_ENTRIES * 32UL);

	put64(in, 0x04, cq->ring);
	put32(in, 0x0c, log_entries << 24 | UAR);
	put32(in, 0x14, EQN);
	put32(in, 0x18, PD);
	put32(in, 0x1c, KEY);
	put32(in, 0x34, cq->record);
	put32(in, 0x38, cq->arm_record);
	EQUAL(command(card, 0x16, cq->number), 0);		/* SW2HW_CQ */
}

void arm_cq(struct cq *cq, u32 command, u32 sequence)
{
	put32(db_record(cq->card, cq->arm_record), 0, cq->consumed);
	if (cq->card->tavor)
		doorbell(cq->card, 0x20, (4 - command) << 24 | cq->number, UINT32_MAX);
	else
		doorbell(cq->card, 0x20, sequence << 28 | command << 24 | cq->number, cq->consumed);
	settle();
}

const u8 *poll_cq(struct cq *cq)
{
	u8 *entry = cq->card->memory + cq->ring + cq->consumed % CQ_ENTRIES * 32UL;

	if (entry[31] & 0x80)
		return NULL;
	entry[31] = 0x80;
	put32(db_record(cq->card, cq->record), 0, ++cq->consumed);
	if (cq->card->tavor)
		doorbell(cq->card, 0x20, 1 << 24 | cq->number, 0);
	return entry;
}

u32 next_syndrome(struct qp *qp)
{
	const u8 *entry = poll_cq(&qp->cq);

	if (!entry)
		return NO_CQE;
	EQUAL(get32(entry, 0), qp->number);
	return entry[0x1c] >= 0xfe ? entry[0x10] : SUCCESS;
}

/* Returns the context for RST2INIT. */
u8 *describe_qp(struct card *card, struct qp *qp, u32 service, u32 number)
{
	u8 *context;

	*qp = (struct qp) {
		.card = card,
		.number = number ? number : 0xaa0410 + card->qps++,
		.service = service,
	};
	qp->sq = allocate(card, RING_SLOTS * STRIDE);
	qp->rq = allocate(card, RING_SLOTS * STRIDE);
	qp->sq_record = create_db_record(card, 3, qp->number);
	qp->rq_record = create_db_record(card, 4, qp->number);
	create_cq(card, &qp->cq, __builtin_ctz(CQ_ENTRIES));

	context = inbox(card) + 8;
	put32(context, 0x00, service << 16);
	put32(context, 0x0c, UAR);
	put32(context, 0x20, 1 << 24);
	put32(context, 0x64, PD);
	put32(context, 0x6c, KEY);
	put32(context, 0x7c, qp->cq.number);
	put32(context, 0x90, 0xe008);
	put32(context, 0x9c, qp->cq.number);
	put32(context, 0xa8, QKEY);
	if (card->tavor)
		return context;
	put32(context, 0x08, 4 << 19 | 3 << 16 | 4 << 11 | 3 << 8);
	put32(context, 0x80, qp->sq);
	put32(context, 0x84, qp->sq_record);
	put32(context, 0xa0, qp->rq);
	put32(context, 0xa4, qp->rq_record);
	return context;
}

void create_qp(struct card *card, struct qp *qp, u32 service)
{
	describe_qp(card, qp, service, 0);
	EQUAL(command(card, 0x19, qp->number), 0);		/* RST2INIT */
}

/* The MTU is 1024, the ACK time-out 4.2 ms and the RNR delay 1.28 ms. */
void start_qp(struct qp *qp, const struct qp *peer, struct connection connection)
{
	u8 *context = inbox(qp->card) + 8;

	put32(context, 0x08, 3 << 29 | 31 << 24);
	put32(context, 0x14, peer->number);
	put32(context, 0x24, peer->card->lid);
	put32(context, 0x90, connection.log_reads << 21);
	put32(context, 0x94, 14 << 24 | connection.psn);
	put32(context, 0x98, (qp->card->tavor ? (u32)DDR : 0) | 0xa8000);
	EQUAL(command(qp->card, 0x1a, qp->number), 0);		/* INIT2RTR */

	context = inbox(qp->card) + 8;
	put32(context, 0x24, connection.rnr_retries << 29);
	put32(context, 0x28, 10 << 27);
	put32(context, 0x70, 0xaf00e000 | connection.log_reads << 21 | connection.retries << 16);
	put32(context, 0x78, connection.psn);
	EQUAL(command(qp->card, 0x1b, qp->number), 0);		/* RTR2RTS */
}

void connect_pair(struct qp *a, struct qp *b, struct connection connection)
{
	create_qp(&alice, a, RC);
	create_qp(&bob, b, RC);
	start_qp(a, b, connection);
	start_qp(b, a, connection);
}

u32 qp_state(struct qp *qp)
{
	EQUAL(command(qp->card, 0x22, qp->number), 0);		/* QUERY_QP */
	return qp->card->memory[OUTBOX + 8] >> 4;
}

void put_pointer(u8 *segment, u32 address, u32 length, u32 key)
{
	put32(segment, 0, length);
	put32(segment, 4, key);
	put64(segment, 8, address);
}

static u32 slot(u32 ring, u32 index)
{
	return ring + index % RING_SLOTS * STRIDE;
}

void post_receive(struct qp *qp, u32 address, u32 length)
{
	u8 *wqe = qp->card->memory + slot(qp->rq, qp->received);

	put_pointer(wqe + 16, address, length, KEY);
	put_pointer(wqe + 32, 0, 0, 0x100);
	if (qp->card->tavor) {
		put32(wqe, 0, slot(qp->rq, qp->received + 1) | 1);
		put32(wqe, 4, 0x80);
		put32(qp->card->memory + slot(qp->rq, qp->received - 1), 4, 0x80 | 2);
		doorbell(qp->card, 0x18, slot(qp->rq, qp->received) | 2, qp->number << 8 | 1);
	}
	put32(db_record(qp->card, qp->rq_record), 0, ++qp->received & 0xffff);
}

static u32 put_data(struct qp *qp, u8 *segment, const struct send *send)
{
	if (send->is_inline) {
		put32(segment, 0, BIT(31) | send->length);
		memcpy(segment + 4, qp->card->memory + send->address, send->length);
		return (4 + send->length + 15) & ~15U;
	}
	if (send->length)
		put_pointer(segment, send->address, send->length, send->key ? send->key : KEY);
	return send->length ? 16 : 0;
}

/* Writes and links a WQE, and returns it. */
u8 *queue_send(struct qp *qp, struct send send)
{
	u8 *previous = qp->card->memory + slot(qp->sq, qp->sent - 1);
	u8 *wqe = qp->card->memory + slot(qp->sq, qp->sent);
	u32 size = 16;

	memset(wqe + 8, 0, STRIDE - 8);
	put32(wqe, 0x08, !send.unsignaled << 3 | send.solicited << 1 | (qp->service != MLX));
	put32(wqe, 0x0c, send.immediate);
	if (qp->service == UD) {
		u32 vector = qp->card->tavor ? STRIDE - 32 : 0x10;

		put_pointer(wqe + 0x10, qp->card->tavor ? slot(qp->sq, qp->sent) + vector : 0, 0, KEY);
		put32(wqe, vector, 1 << 24 | PD);
		put32(wqe, vector + 4, send.dlid);
		put32(wqe, 0x30, send.dest_qp);
		put32(wqe, 0x34, send.qkey);
		size += 48;
	} else if (send.opcode && send.opcode != SEND && send.opcode != SEND_IMM) {
		put64(wqe, 0x10, send.remote);
		put32(wqe, 0x18, send.rkey ? send.rkey : KEY);
		size += 16;
	}
	if (send.opcode == COMPARE_SWAP || send.opcode == FETCH_ADD) {
		put64(wqe, 0x20, send.operand);
		put64(wqe, 0x28, send.compare);
		size += 16;
	}
	size += put_data(qp, wqe + size, &send);

	if (qp->card->tavor)
		put64(wqe, 0, 0);
	put32(previous, 4, (!qp->card->tavor || qp->sent == qp->rung) << 7 | send.fence << 6 |
			   size / 16);
	put32(previous, 0, slot(qp->sq, qp->sent++) | send.opcode);
	return wqe;
}

/* One doorbell for all that has been queued. */
void ring(struct qp *qp)
{
	const u8 *link = qp->card->memory + slot(qp->sq, qp->rung - 1);
	u32 which = qp->card->tavor ? slot(qp->sq, qp->rung) :
				      (qp->sent - qp->rung) << 24 | (qp->rung & 0xffff) << 8;

	put32(db_record(qp->card, qp->sq_record), 0, qp->sent & 0xffff);
	doorbell(qp->card, 0x10, which | (link[7] & 0x40) >> 1 | (link[3] & 0x1f),
		 qp->number << 8 | (link[7] & 0x3f));
	qp->rung = qp->sent;
}

void post_send(struct qp *qp, struct send send)
{
	queue_send(qp, send);
	ring(qp);
	settle();
}
