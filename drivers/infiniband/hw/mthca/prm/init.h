/* SPDX-License-Identifier: GPL-2.0 */
/* The mailboxes of the commands that bring an adapter up */
#ifndef MTHCA_PRM_INIT_H
#define MTHCA_PRM_INIT_H

#include "regs.h"
#include "types.h"

/* An entry of MAP_FA, MAP_ICM_AUX and MAP_ICM. PRM: virtual_physical_mapping */
struct mthca_map_entry {
	__be64 icm_addr;
	__be64 bus_addr_log_pages;
};

#define MTHCA_MAP_ENTRIES	(MTHCA_MAILBOX_SIZE / sizeof(struct mthca_map_entry))

/* PRM: query_fw */
struct mthca_query_fw {
	__be16 pages;
	__be16 major;
	__be16 subminor;
	__be16 minor;
	__be32 reserved1[2];
	__be32 flags;
#define QUERY_FW_DOORBELL	BIT(0)
	__be32 reserved2[3];
	union {
		__be64 clr_int;
		__be64 ddr_start;	/* Tavor mode: of the firmware's own part */
	};
	__be64 reserved3;
	__be64 error_buffer;
	__be32 error_words;
	__be32 reserved4;
	__be64 eq_arm;
	__be64 eq_set_ci;
	__be16 doorbell_offsets[HCR_WORDS + 1];
	__be64 doorbell_base;
};

static_assert(offsetof(struct mthca_query_fw, doorbell_base) == 0x60);

/* PRM: query_dev_lim */
struct mthca_query_dev_lim {
	__be32 words[64];
};

/* A field of it: the byte offset of its word, and its bits */
#define DEV_LIM(offset, high, low)	((u64)(offset) << 32 | GENMASK(high, low))
#define DEV_LIM_LOG_SRQ_WQES		DEV_LIM(0x10, 31, 24)
#define DEV_LIM_LOG_QP_WQES		DEV_LIM(0x10, 23, 16)
#define DEV_LIM_LOG_RESERVED_QPS	DEV_LIM(0x10, 11, 8)
#define DEV_LIM_LOG_QPS			DEV_LIM(0x10, 4, 0)
#define DEV_LIM_LOG_RESERVED_SRQS	DEV_LIM(0x14, 31, 28)
#define DEV_LIM_LOG_SRQS		DEV_LIM(0x14, 20, 16)
#define DEV_LIM_LOG_CQES		DEV_LIM(0x18, 23, 16)
#define DEV_LIM_LOG_RESERVED_CQS	DEV_LIM(0x18, 11, 8)
#define DEV_LIM_LOG_CQS			DEV_LIM(0x18, 4, 0)
#define DEV_LIM_LOG_EQES		DEV_LIM(0x1c, 31, 24)
#define DEV_LIM_LOG_MPTS		DEV_LIM(0x1c, 21, 16)
#define DEV_LIM_RESERVED_EQS		DEV_LIM(0x1c, 11, 8)
#define DEV_LIM_LOG_RESERVED_MTTS	DEV_LIM(0x20, 31, 28)
#define DEV_LIM_LOG_RESERVED_MPTS	DEV_LIM(0x20, 11, 8)
#define DEV_LIM_LOG_MTTS		DEV_LIM(0x20, 5, 0)
#define DEV_LIM_LOG_RA_REQ_QP		DEV_LIM(0x28, 21, 16)
#define DEV_LIM_LOG_RA_RES_QP		DEV_LIM(0x28, 5, 0)
#define DEV_LIM_ACK_DELAY		DEV_LIM(0x34, 20, 16)
#define DEV_LIM_MTU			DEV_LIM(0x34, 15, 12)
#define DEV_LIM_WIDTH			DEV_LIM(0x34, 11, 8)
#define DEV_LIM_VLS			DEV_LIM(0x34, 7, 4)
#define DEV_LIM_PORTS			DEV_LIM(0x34, 3, 0)
#define DEV_LIM_LOG_GIDS		DEV_LIM(0x38, 3, 0)
#define DEV_LIM_RATES			DEV_LIM(0x3c, 31, 16)
#define DEV_LIM_LOG_PKEYS		DEV_LIM(0x3c, 3, 0)
#define DEV_LIM_HAS_SRQ			DEV_LIM(0x44, 6, 6)
#define DEV_LIM_HAS_MIGRATION		DEV_LIM(0x44, 17, 17)
#define DEV_LIM_HAS_ATOMICS		DEV_LIM(0x44, 18, 18)
#define DEV_LIM_CHECKS_UD_PORT		DEV_LIM(0x44, 20, 20)
#define DEV_LIM_RESERVED_UARS		DEV_LIM(0x48, 31, 28)
#define DEV_LIM_LOG_UAR_MIB		DEV_LIM(0x48, 21, 16)
#define DEV_LIM_LOG_MIN_PAGE		DEV_LIM(0x48, 7, 0)
#define DEV_LIM_SEND_SGES		DEV_LIM(0x50, 23, 16)
#define DEV_LIM_SEND_WQE_SIZE		DEV_LIM(0x50, 15, 0)
#define DEV_LIM_RECV_SGES		DEV_LIM(0x54, 23, 16)
#define DEV_LIM_RECV_WQE_SIZE		DEV_LIM(0x54, 15, 0)
#define DEV_LIM_LOG_QPS_PER_MCG		DEV_LIM(0x60, 23, 16)
#define DEV_LIM_RESERVED_MCGS		DEV_LIM(0x60, 11, 8)
#define DEV_LIM_LOG_MCGS		DEV_LIM(0x60, 7, 0)
#define DEV_LIM_RESERVED_PDS		DEV_LIM(0x64, 31, 28)
#define DEV_LIM_EEC_SIZE		DEV_LIM(0x80, 31, 16)
#define DEV_LIM_QPC_SIZE		DEV_LIM(0x80, 15, 0)
#define DEV_LIM_EEEC_SIZE		DEV_LIM(0x84, 31, 16)
#define DEV_LIM_EQPC_SIZE		DEV_LIM(0x84, 15, 0)
#define DEV_LIM_EQC_SIZE		DEV_LIM(0x88, 31, 16)
#define DEV_LIM_CQC_SIZE		DEV_LIM(0x88, 15, 0)
#define DEV_LIM_SRQC_SIZE		DEV_LIM(0x8c, 31, 16)
#define DEV_LIM_UAR_SCRATCH_SIZE	DEV_LIM(0x8c, 15, 0)
#define DEV_LIM_MPT_SIZE		DEV_LIM(0x90, 15, 0)
#define DEV_LIM_ICM_SIZE_HIGH		DEV_LIM(0xa0, 31, 0)
#define DEV_LIM_ICM_SIZE_LOW		DEV_LIM(0xa4, 31, 0)

/* The vendor-specific data (VSD) from offset 0x20 holds the board ID. */
struct mthca_query_adapter {
	__be32 reserved1[4];
	u8 intx_pin;
	u8 reserved2[0x0f];
	__be16 vsd_signature;
#define VSD_TOPSPIN		0x05ad
	u8 reserved3[0x1e];
	char topspin_board_id[64];
	u8 reserved4[0x70];
	__be32 board_id[4];	/* each word holds its characters in reverse */
};

static_assert(sizeof(struct mthca_query_adapter) == 0x100);

/*
 * PRM: init_hca. The QPC, EEC, SRQC, CQC and EQC bases carry the log of their
 * table's length in their low bits.
 */
struct mthca_init_hca {
	__be32 reserved1[3];
	__be32 key_flags;
#define INIT_HCA_SINAI_KEYS	BIT(0)
	__be32 reserved2;
	__be32 flags;
#define INIT_HCA_CHECK_UD_PORT	BIT(0)
#define INIT_HCA_BIG_ENDIAN	BIT(1)
	__be64 reserved3[3];
	__be64 qpc;
	__be64 reserved4;
	__be64 eec;
	__be64 srqc;
	__be64 cqc;
	__be64 reserved5;
	__be64 eqpc;
	__be64 reserved6;
	__be64 eeec;
	__be64 reserved7;
	__be64 eqc;
	__be64 reserved8;
	__be64 rdb;
	__be64 reserved9[5];
	__be64 mc;
	__be64 reserved10;
	__be32 log_mc_entry_size;
	__be32 mc_buckets;
	__be32 log_mc_entries;
	__be32 reserved11[5];
	__be64 mpt;
	__be32 log_mpt_entries;
#define INIT_HCA_SEGMENT_ORDER	GENMASK(18, 16)
	__be32 reserved12;
	__be64 mtt;
	__be64 reserved13[4];
	__be32 uar;
#define INIT_HCA_LOG_UARC_PAGES	GENMASK(21, 16)
#define INIT_HCA_LOG_UARS	GENMASK(11, 8)
#define INIT_HCA_LOG_UAR_PAGES	GENMASK(7, 0)
	__be32 reserved14;
	__be64 uar_scratch;
	__be64 uar_context;
};

static_assert(offsetof(struct mthca_init_hca, mc) == 0xc0);
static_assert(offsetof(struct mthca_init_hca, uar_context) == 0x138);

#endif
