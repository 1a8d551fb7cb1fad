/* SPDX-License-Identifier: GPL-2.0 */
/* InfiniBand packets, decoded. */
#ifndef HCASIM_WIRE_PACKET_H
#define HCASIM_WIRE_PACKET_H

#include "field.h"

#define GRH_SIZE	40
#define GID_SIZE	16
#define VCRC_SIZE	2
#define MAX_MTU		4096
#define MTU_2048	4		/* the codes of two */
#define MTU_4096	5
#define MULTICAST_LID	0xc000		/* the first */
#define PERMISSIVE_LID	0xffff
#define MULTICAST_QP	0xffffff
#define SPECIAL_QPS	2		/* QP0 and QP1 */
#define ATOMIC_SIZE	8
#define MANAGEMENT_VL	15
#define PSN_MASK	0xffffff

/* The local and global route headers */
enum {
	LRH_VL		= FIELD(0x00, 31, 28),
	LRH_SL		= FIELD(0x00, 23, 20),
	LRH_LNH		= FIELD(0x00, 17, 16),
	LRH_DLID	= FIELD(0x00, 15, 0),
	LRH_PKT_LEN	= FIELD(0x04, 26, 16),
	LRH_SLID	= FIELD(0x04, 15, 0),

	GRH_VERSION	= FIELD(0x00, 31, 28),
	GRH_CLASS_FLOW	= FIELD(0x00, 27, 0),
	GRH_PAY_LEN	= FIELD(0x04, 31, 16),
	GRH_NEXT_HEADER	= FIELD(0x04, 15, 8),
	GRH_HOP_LIMIT	= FIELD(0x04, 7, 0),
	GRH_SGID	= 0x08,
	GRH_DGID	= 0x18,
};

enum packet_opcode {
	RC_SEND_FIRST		= 0x00,
	RC_SEND_MIDDLE		= 0x01,
	RC_SEND_LAST		= 0x02,
	RC_SEND_LAST_IMM	= 0x03,
	RC_SEND_ONLY		= 0x04,
	RC_SEND_ONLY_IMM	= 0x05,
	RC_WRITE_FIRST		= 0x06,
	RC_WRITE_MIDDLE		= 0x07,
	RC_WRITE_LAST		= 0x08,
	RC_WRITE_LAST_IMM	= 0x09,
	RC_WRITE_ONLY		= 0x0a,
	RC_WRITE_ONLY_IMM	= 0x0b,
	RC_READ_REQUEST		= 0x0c,
	RC_READ_RESPONSE_FIRST	= 0x0d,
	RC_READ_RESPONSE_MIDDLE	= 0x0e,
	RC_READ_RESPONSE_LAST	= 0x0f,
	RC_READ_RESPONSE_ONLY	= 0x10,
	RC_ACKNOWLEDGE		= 0x11,
	RC_ATOMIC_ACKNOWLEDGE	= 0x12,
	RC_COMPARE_SWAP		= 0x13,
	RC_FETCH_ADD		= 0x14,
	RC_SEND_LAST_INV	= 0x16,
	RC_SEND_ONLY_INV	= 0x17,
	UC_OPCODES		= 0x20,		/* plus one of RC's sends and writes */
	UD_SEND			= 0x64,
	UD_SEND_IMM		= 0x65,
};

/* What an opcode implies. */
enum packet_trait {
	IS_SEND		= 1 << 0,
	IS_WRITE	= 1 << 1,
	IS_READ		= 1 << 2,
	IS_READ_DATA	= 1 << 3,
	IS_ACK		= 1 << 4,
	IS_FIRST	= 1 << 5,
	IS_LAST		= 1 << 6,
	HAS_IMMEDIATE	= 1 << 7,
	HAS_DETH	= 1 << 8,
	HAS_RETH	= 1 << 9,
	HAS_AETH	= 1 << 10,
	IS_ATOMIC	= 1 << 11,
	IS_ATOMIC_ACK	= 1 << 12,
	HAS_IETH	= 1 << 13,
};

enum aeth_syndrome {
	AETH_VALUE_MASK			= 0x1f,
	AETH_ACK			= 0x1f,		/* credits are not counted */
	AETH_RNR_NAK			= 0x20,
	AETH_NAK_SEQUENCE		= 0x60,
	AETH_NAK_INVALID_REQUEST	= 0x61,
	AETH_NAK_REMOTE_ACCESS		= 0x62,
	AETH_NAK_REMOTE_OP		= 0x63,
};

struct packet {
	u8 vl, sl;
	u16 dlid, slid;
	bool has_grh;
	u8 grh[GRH_SIZE];
	u8 opcode;
	bool solicited, ack_request;
	u16 pkey;
	u32 dest_qp, psn;
	u32 qkey, source_qp;
	u64 address;
	u32 rkey, dma_length;
	u64 swap_add, compare, original;
	u8 syndrome;
	u32 msn;
	u32 immediate;		/* or the IETH's R_Key */
	const u8 *payload;
	u32 length;
};

/* Zero for an opcode that the model does not know. */
unsigned int packet_traits(u8 opcode);
u8 packet_rc_opcode(unsigned int traits);
bool packet_parse(struct packet *packet, const u8 *frame, size_t length);
size_t packet_build(const struct packet *packet, u8 *frame);

static inline u32 mtu_bytes(u32 code)
{
	return 128U << code;
}

static inline bool opcode_is_uc(u8 opcode)
{
	return opcode >= UC_OPCODES && opcode <= UC_OPCODES + RC_WRITE_ONLY_IMM;
}

static inline bool lid_is_multicast(u16 lid)
{
	return lid >= MULTICAST_LID && lid != PERMISSIVE_LID;
}

static inline u32 psn_add(u32 psn, u32 count)
{
	return (psn + count) & PSN_MASK;
}

static inline u32 psn_previous(u32 psn)
{
	return psn_add(psn, PSN_MASK);
}

/* How far psn is ahead of base; negative for the half of the space behind it. */
static inline int psn_diff(u32 psn, u32 base)
{
	int ahead = (int)((psn - base) & PSN_MASK);

	return ahead > PSN_MASK / 2 ? ahead - PSN_MASK - 1 : ahead;
}

#endif
