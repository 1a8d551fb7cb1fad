// SPDX-License-Identifier: GPL-2.0
/* Encoding and decoding of packets.  No software sees the CRCs, so they are zero. */
#include <string.h>

#include "packet.h"

enum {
	LRH_SIZE	= 8,
	LNH_LOCAL	= 2,
	LNH_GLOBAL	= 3,
	GRH_NEXT_BTH	= 0x1b,
	ICRC_SIZE	= 4,

	BTH_OPCODE	= FIELD(0x00, 31, 24),
	BTH_SOLICITED	= FLAG(0x00, 23),
	BTH_MIG_REQ	= FLAG(0x00, 22),
	BTH_PAD_COUNT	= FIELD(0x00, 21, 20),
	BTH_PKEY	= FIELD(0x00, 15, 0),
	BTH_DEST_QP	= FIELD(0x04, 23, 0),
	BTH_ACK_REQUEST	= FLAG(0x08, 31),
	BTH_PSN		= FIELD(0x08, 23, 0),
	BTH_SIZE	= 12,

	DETH_QKEY	= WORD(0x00),
	DETH_SOURCE_QP	= FIELD(0x04, 23, 0),
	DETH_SIZE	= 8,

	RETH_ADDRESS	= 0x00,
	RETH_RKEY	= WORD(0x08),
	RETH_LENGTH	= WORD(0x0c),
	RETH_SIZE	= 16,

	ATOMIC_ADDRESS	= 0x00,
	ATOMIC_RKEY	= WORD(0x08),
	ATOMIC_SWAP_ADD	= 0x0c,
	ATOMIC_COMPARE	= 0x14,
	ATOMIC_ETH_SIZE	= 28,

	AETH_SYNDROME	= FIELD(0x00, 31, 24),
	AETH_MSN	= FIELD(0x00, 23, 0),
	AETH_SIZE	= 4,

	IMMEDIATE_SIZE	= 4,
};

#define IS_ONLY		(IS_FIRST | IS_LAST)
#define HAS_EXTRA_WORD	(HAS_IMMEDIATE | HAS_IETH)

static const u16 opcode_traits[256] = {
	[RC_SEND_FIRST]			= IS_SEND | IS_FIRST,
	[RC_SEND_MIDDLE]		= IS_SEND,
	[RC_SEND_LAST]			= IS_SEND | IS_LAST,
	[RC_SEND_LAST_IMM]		= IS_SEND | IS_LAST | HAS_IMMEDIATE,
	[RC_SEND_ONLY]			= IS_SEND | IS_ONLY,
	[RC_SEND_ONLY_IMM]		= IS_SEND | IS_ONLY | HAS_IMMEDIATE,
	[RC_WRITE_FIRST]		= IS_WRITE | IS_FIRST | HAS_RETH,
	[RC_WRITE_MIDDLE]		= IS_WRITE,
	[RC_WRITE_LAST]			= IS_WRITE | IS_LAST,
	[RC_WRITE_LAST_IMM]		= IS_WRITE | IS_LAST | HAS_IMMEDIATE,
	[RC_WRITE_ONLY]			= IS_WRITE | IS_ONLY | HAS_RETH,
	[RC_WRITE_ONLY_IMM]		= IS_WRITE | IS_ONLY | HAS_RETH | HAS_IMMEDIATE,
	[RC_READ_REQUEST]		= IS_READ | IS_ONLY | HAS_RETH,
	[RC_READ_RESPONSE_FIRST]	= IS_READ_DATA | IS_FIRST | HAS_AETH,
	[RC_READ_RESPONSE_MIDDLE]	= IS_READ_DATA,
	[RC_READ_RESPONSE_LAST]		= IS_READ_DATA | IS_LAST | HAS_AETH,
	[RC_READ_RESPONSE_ONLY]		= IS_READ_DATA | IS_ONLY | HAS_AETH,
	[RC_ACKNOWLEDGE]		= IS_ACK | IS_ONLY | HAS_AETH,
	[RC_ATOMIC_ACKNOWLEDGE]		= IS_ATOMIC_ACK | IS_ONLY | HAS_AETH,
	[RC_COMPARE_SWAP]		= IS_ATOMIC | IS_ONLY,
	[RC_FETCH_ADD]			= IS_ATOMIC | IS_ONLY,
	[RC_SEND_LAST_INV]		= IS_SEND | IS_LAST | HAS_IETH,
	[RC_SEND_ONLY_INV]		= IS_SEND | IS_ONLY | HAS_IETH,
	[UD_SEND]			= IS_SEND | IS_ONLY | HAS_DETH,
	[UD_SEND_IMM]			= IS_SEND | IS_ONLY | HAS_DETH | HAS_IMMEDIATE,
};

unsigned int packet_traits(u8 opcode)
{
	return opcode_traits[opcode_is_uc(opcode) ? opcode - UC_OPCODES : opcode];
}

/* The opcode for an operation, a position in the message and perhaps one extra word. */
u8 packet_rc_opcode(unsigned int traits)
{
	u8 opcode = RC_SEND_FIRST;

	while (opcode < RC_SEND_ONLY_INV &&
	       (packet_traits(opcode) & ~(HAS_RETH | HAS_AETH)) != traits)
		opcode++;
	return opcode;
}

static size_t headers_size(bool has_grh, unsigned int traits)
{
	return LRH_SIZE + (has_grh ? GRH_SIZE : 0) + BTH_SIZE +
	       (traits & HAS_DETH ? DETH_SIZE : 0) + (traits & HAS_RETH ? RETH_SIZE : 0) +
	       (traits & HAS_AETH ? AETH_SIZE : 0) + (traits & HAS_EXTRA_WORD ? IMMEDIATE_SIZE : 0) +
	       (traits & IS_ATOMIC ? ATOMIC_ETH_SIZE : 0) +
	       (traits & IS_ATOMIC_ACK ? ATOMIC_SIZE : 0);
}

static void parse_extensions(struct packet *packet, const u8 *header)
{
	unsigned int traits = packet_traits(packet->opcode);

	if (traits & HAS_DETH) {
		packet->qkey = get(header, DETH_QKEY);
		packet->source_qp = get(header, DETH_SOURCE_QP);
		header += DETH_SIZE;
	}
	if (traits & HAS_RETH) {
		packet->address = get64(header, RETH_ADDRESS);
		packet->rkey = get(header, RETH_RKEY);
		packet->dma_length = get(header, RETH_LENGTH);
		header += RETH_SIZE;
	}
	if (traits & HAS_AETH) {
		packet->syndrome = get(header, AETH_SYNDROME);
		packet->msn = get(header, AETH_MSN);
		header += AETH_SIZE;
	}
	if (traits & IS_ATOMIC) {
		packet->address = get64(header, ATOMIC_ADDRESS);
		packet->rkey = get(header, ATOMIC_RKEY);
		packet->swap_add = get64(header, ATOMIC_SWAP_ADD);
		packet->compare = get64(header, ATOMIC_COMPARE);
		packet->dma_length = ATOMIC_SIZE;
	}
	if (traits & IS_ATOMIC_ACK)
		packet->original = get64(header, 0);
	if (traits & HAS_EXTRA_WORD)
		packet->immediate = get32(header, 0);
}

bool packet_parse(struct packet *packet, const u8 *frame, size_t length)
{
	const u8 *bth = frame + LRH_SIZE;
	size_t headers, trailer;

	if (length < LRH_SIZE || get(frame, LRH_LNH) < LNH_LOCAL ||
	    length != get(frame, LRH_PKT_LEN) * 4 + VCRC_SIZE)
		return false;

	*packet = (struct packet) {
		.vl = get(frame, LRH_VL),
		.sl = get(frame, LRH_SL),
		.dlid = get(frame, LRH_DLID),
		.slid = get(frame, LRH_SLID),
		.has_grh = get(frame, LRH_LNH) == LNH_GLOBAL,
	};
	if (length < headers_size(packet->has_grh, 0))
		return false;
	if (packet->has_grh) {
		memcpy(packet->grh, frame + LRH_SIZE, GRH_SIZE);
		bth += GRH_SIZE;
	}

	packet->opcode = get(bth, BTH_OPCODE);
	packet->solicited = get(bth, BTH_SOLICITED);
	packet->pkey = get(bth, BTH_PKEY);
	packet->dest_qp = get(bth, BTH_DEST_QP);
	packet->ack_request = get(bth, BTH_ACK_REQUEST);
	packet->psn = get(bth, BTH_PSN);

	headers = headers_size(packet->has_grh, packet_traits(packet->opcode));
	trailer = get(bth, BTH_PAD_COUNT) + ICRC_SIZE + VCRC_SIZE;
	if (length < headers + trailer || length > headers + trailer + MAX_MTU)
		return false;
	parse_extensions(packet, bth + BTH_SIZE);
	packet->payload = frame + headers;
	packet->length = length - headers - trailer;
	return true;
}

static void build_extensions(const struct packet *packet, u8 *header)
{
	unsigned int traits = packet_traits(packet->opcode);

	if (traits & HAS_DETH) {
		put(header, DETH_QKEY, packet->qkey);
		put(header, DETH_SOURCE_QP, packet->source_qp);
		header += DETH_SIZE;
	}
	if (traits & HAS_RETH) {
		put64(header, RETH_ADDRESS, packet->address);
		put(header, RETH_RKEY, packet->rkey);
		put(header, RETH_LENGTH, packet->dma_length);
		header += RETH_SIZE;
	}
	if (traits & HAS_AETH) {
		put(header, AETH_SYNDROME, packet->syndrome);
		put(header, AETH_MSN, packet->msn);
		header += AETH_SIZE;
	}
	if (traits & IS_ATOMIC) {
		put64(header, ATOMIC_ADDRESS, packet->address);
		put(header, ATOMIC_RKEY, packet->rkey);
		put64(header, ATOMIC_SWAP_ADD, packet->swap_add);
		put64(header, ATOMIC_COMPARE, packet->compare);
	}
	if (traits & IS_ATOMIC_ACK)
		put64(header, 0, packet->original);
	if (traits & HAS_EXTRA_WORD)
		put32(header, 0, packet->immediate);
}

size_t packet_build(const struct packet *packet, u8 *frame)
{
	size_t headers = headers_size(packet->has_grh, packet_traits(packet->opcode));
	size_t pad = -packet->length & 3;
	size_t length = headers + packet->length + pad + ICRC_SIZE;
	u8 *bth = frame + LRH_SIZE;

	memset(frame, 0, headers);
	put(frame, LRH_VL, packet->vl);
	put(frame, LRH_SL, packet->sl);
	put(frame, LRH_LNH, packet->has_grh ? LNH_GLOBAL : LNH_LOCAL);
	put(frame, LRH_DLID, packet->dlid);
	put(frame, LRH_PKT_LEN, length / 4);
	put(frame, LRH_SLID, packet->slid);

	if (packet->has_grh) {
		u8 *grh = frame + LRH_SIZE;

		memcpy(grh, packet->grh, GRH_SIZE);
		put(grh, GRH_VERSION, 6);
		put(grh, GRH_PAY_LEN, length - LRH_SIZE - GRH_SIZE);
		put(grh, GRH_NEXT_HEADER, GRH_NEXT_BTH);
		bth += GRH_SIZE;
	}

	put(bth, BTH_OPCODE, packet->opcode);
	put(bth, BTH_SOLICITED, packet->solicited);
	put(bth, BTH_MIG_REQ, 1);
	put(bth, BTH_PAD_COUNT, pad);
	put(bth, BTH_PKEY, packet->pkey);
	put(bth, BTH_DEST_QP, packet->dest_qp);
	put(bth, BTH_ACK_REQUEST, packet->ack_request);
	put(bth, BTH_PSN, packet->psn);
	build_extensions(packet, bth + BTH_SIZE);

	if (packet->length)
		memcpy(frame + headers, packet->payload, packet->length);
	memset(frame + headers + packet->length, 0, pad + ICRC_SIZE + VCRC_SIZE);
	return length + VCRC_SIZE;
}
