/* SPDX-License-Identifier: GPL-2.0 */
/*
 * IBA's packet headers: LRH, GRH, BTH and DETH. QP0 and QP1 use the MLX
 * transport, for which software builds them.
 */
#ifndef MTHCA_PRM_PACKET_H
#define MTHCA_PRM_PACKET_H

#include <linux/bits.h>
#include <linux/types.h>

/* BTH opcodes */
enum {
	BTH_SEND_LAST_IMM = 0x03,
	BTH_SEND_ONLY = 0x04,
	BTH_SEND_ONLY_IMM = 0x05,
	BTH_WRITE_LAST_IMM = 0x09,
	BTH_WRITE_ONLY_IMM = 0x0b,
	BTH_UD = 0x60,
};

struct mthca_lrh {
	u8 vl;
#define LRH_VL15		0xf0
	u8 sl_next;
#define LRH_SL			GENMASK(7, 4)
#define LRH_NEXT_BTH		2
#define LRH_NEXT_GRH		3
	__be16 dlid;
	__be16 words;
	__be16 slid;
};

#define GRH_VERSION		(6U << 28)
#define GRH_NEXT_BTH		0x1b

struct mthca_bth_deth {
	u8 opcode;
	u8 flags;
#define BTH_SOLICITED		BIT(7)
	__be16 pkey;
	__be32 dest_qpn;
	__be32 psn;
	__be32 qkey;
#define QKEY_USE_OWN		BIT(31)
	__be32 source_qpn;
};

#define MTHCA_ICRC_SIZE		4

#endif
