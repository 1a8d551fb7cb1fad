/* SPDX-License-Identifier: GPL-2.0 */
/* Registers, firmware commands and events of an InfiniHost. All are big-endian. */
#ifndef MTHCA_HW_CONTROL_H
#define MTHCA_HW_CONTROL_H

#include <linux/bits.h>
#include <linux/build_bug.h>
#include <linux/sizes.h>
#include <linux/types.h>

/* Several structures put a 64-bit field at an odd word. */
typedef __be64 __aligned(4) mthca_be64;

#define MTHCA_PAGE_SHIFT	12
#define MTHCA_PAGE_SIZE		BIT(MTHCA_PAGE_SHIFT)
#define MTHCA_MAX_PORTS		2

#define MTHCA_REGS_BAR		0
#define MTHCA_REGS_SIZE		SZ_1M
#define MTHCA_UAR_BAR		2

#define MTHCA_REG_HCR		0x80680
#define MTHCA_REG_RESET		0xf0010

/* The causes are the low halves of two 64-bit registers. */
#define TAVOR_REG_CAUSES		0x80704
#define TAVOR_REG_CLEAR_CAUSES		0x8070c
#define TAVOR_REG_CLEAR_INTERRUPT	0xf00d8

/* The command register, word by word */
enum {
	HCR_IN_HIGH, HCR_IN_LOW, HCR_MODIFIER, HCR_OUT_HIGH, HCR_OUT_LOW, HCR_TOKEN, HCR_CONTROL,
	HCR_WORDS,
};

#define HCR_TOKEN_VALUE		GENMASK(31, 16)
#define HCR_STATUS		GENMASK(31, 24)
#define HCR_GO			BIT(23)
#define HCR_EVENT		BIT(22)
#define HCR_OP_MODIFIER		GENMASK(15, 12)
#define HCR_OPCODE		GENMASK(11, 0)

#define MTHCA_MAILBOX_SIZE	4096

enum mthca_opcode {
	MTHCA_OP_SYS_EN = 0x001,
	MTHCA_OP_SYS_DIS = 0x002,
	MTHCA_OP_QUERY_DEV_LIM = 0x003,
	MTHCA_OP_QUERY_FW = 0x004,
	MTHCA_OP_QUERY_DDR = 0x005,
	MTHCA_OP_QUERY_ADAPTER = 0x006,
	MTHCA_OP_INIT_HCA = 0x007,
	MTHCA_OP_CLOSE_HCA = 0x008,
	MTHCA_OP_INIT_IB = 0x009,
	MTHCA_OP_CLOSE_IB = 0x00a,
	MTHCA_OP_SET_IB = 0x00c,
	MTHCA_OP_SW2HW_MPT = 0x00d,
	MTHCA_OP_HW2SW_MPT = 0x00f,
	MTHCA_OP_WRITE_MTT = 0x011,
	MTHCA_OP_MAP_EQ = 0x012,
	MTHCA_OP_SW2HW_EQ = 0x013,
	MTHCA_OP_HW2SW_EQ = 0x014,
	MTHCA_OP_SW2HW_CQ = 0x016,
	MTHCA_OP_HW2SW_CQ = 0x017,
	MTHCA_OP_RST2INIT_QP = 0x019,
	MTHCA_OP_INIT2RTR_QP = 0x01a,
	MTHCA_OP_RTR2RTS_QP = 0x01b,
	MTHCA_OP_RTS2RTS_QP = 0x01c,
	MTHCA_OP_SQERR2RTS_QP = 0x01d,
	MTHCA_OP_2ERR_QP = 0x01e,
	MTHCA_OP_RTS2SQD_QP = 0x01f,
	MTHCA_OP_SQD2RTS_QP = 0x020,
	MTHCA_OP_2RST_QP = 0x021,
	MTHCA_OP_QUERY_QP = 0x022,
	MTHCA_OP_CONF_SPECIAL_QP = 0x023,
	MTHCA_OP_MAD_IFC = 0x024,
	MTHCA_OP_WRITE_MGM = 0x026,
	MTHCA_OP_MGID_HASH = 0x027,
	MTHCA_OP_RESIZE_CQ = 0x02c,
	MTHCA_OP_INIT2INIT_QP = 0x02d,
	MTHCA_OP_NOP = 0x031,
	MTHCA_OP_SW2HW_SRQ = 0x035,
	MTHCA_OP_HW2SW_SRQ = 0x036,
	MTHCA_OP_QUERY_SRQ = 0x037,
	MTHCA_OP_SQD2SQD_QP = 0x038,
	MTHCA_OP_ARM_SRQ = 0x040,
	MTHCA_OP_RUN_FW = 0xff6,
	MTHCA_OP_ENABLE_LAM = 0xff8,
	MTHCA_OP_UNMAP_ICM = 0xff9,
	MTHCA_OP_MAP_ICM = 0xffa,
	MTHCA_OP_UNMAP_ICM_AUX = 0xffb,
	MTHCA_OP_MAP_ICM_AUX = 0xffc,
	MTHCA_OP_SET_ICM_SIZE = 0xffd,
	MTHCA_OP_UNMAP_FA = 0xffe,
	MTHCA_OP_MAP_FA = 0xfff,
};

#define MTHCA_STATUS_NO_LAM	0x22
#define MTHCA_STATUS_BAD_PACKET	0x30
#define MTHCA_STATUS_TOO_SMALL	0x40

#define HW2SW_MPT_NO_OUTPUT	1
#define TO_RESET_FROM_ANY	3	/* and write no output */
#define TO_DRAINED_WITH_EVENT	BIT(31)
#define RESIZE_KEEP_COUNTERS	1
#define NOP_AT_ONCE		0x1f
#define MAP_EQ_UNMAP		BIT(31)

/* An entry of MAP_FA, MAP_ICM_AUX and MAP_ICM */
struct mthca_map_entry {
	__be64 icm_addr;
	__be64 bus_addr_log_pages;
};

#define MTHCA_MAP_ENTRIES	(MTHCA_MAILBOX_SIZE / sizeof(struct mthca_map_entry))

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
		__be64 clear_interrupt;
		__be64 ddr_start;	/* Tavor mode: of the firmware's own part */
	};
	__be64 reserved3;
	__be64 error_buffer;
	__be32 error_words;
	__be32 reserved4;
	__be64 eq_arm;
	__be64 eq_index;
	__be16 doorbell_offsets[HCR_WORDS + 1];
	__be64 doorbell_base;
};

static_assert(offsetof(struct mthca_query_fw, doorbell_base) == 0x60);

/* QUERY_DEV_LIM is a sparse table: each field is named by its word and its bits. */
#define DEV_LIM(offset, high, low)	((u64)(offset) << 32 | GENMASK(high, low))
#define DEV_LIM_SIZE			0x100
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
#define DEV_LIM_LOG_READS_ISSUED	DEV_LIM(0x28, 21, 16)
#define DEV_LIM_LOG_READS_SERVED	DEV_LIM(0x28, 5, 0)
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
#define DEV_LIM_LOG_GROUP_SIZE		DEV_LIM(0x60, 23, 16)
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

/* The first five bases carry the log of their table's length in their low bits. */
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

struct mthca_init_ib {
	__be32 caps;
#define INIT_IB_MTU		GENMASK(15, 12)
#define INIT_IB_WIDTH		GENMASK(11, 8)
#define INIT_IB_VLS		GENMASK(7, 4)
	__be32 gids;
	__be32 pkeys;
};

struct mthca_set_ib {
	__be32 flags;
#define SET_IB_RESET_QKEY_COUNT	BIT(0)
	__be32 cap_mask;
};

#define MAD_IFC_SLID		GENMASK(31, 16)
#define MAD_IFC_SKIP_MKEY	BIT(0)
#define MAD_IFC_SKIP_BKEY	BIT(1)
#define MAD_IFC_HAS_SOURCE	BIT(2)

/* What follows the MAD in the mailbox, for traps about a key violation */
struct mthca_mad_source {
	__be32 qpn;
	__be32 reserved1;
	__be32 source_qpn;
	__be32 address;		/* as in a CQE */
	__be32 pkey_index;
	__be32 reserved2[11];
	u8 grh[40];
};

struct mthca_eq_context {
	__be32 flags;
#define EQC_HARDWARE_OWNED	BIT(24)
#define EQC_TRANSLATE		BIT(18)
#define EQC_MEM_FREE		BIT(11)
#define EQC_ARMED		BIT(8)
	mthca_be64 start;
	__be32 log_size_uar;
#define EQC_LOG_SIZE		GENMASK(28, 24)
	__be32 tavor_pd;
	__be32 interrupt;
#define EQC_MSIX		BIT(7)
	__be32 pd;
	__be32 lkey;
};

static_assert(offsetof(struct mthca_eq_context, lkey) == 0x1c);

enum mthca_event_type {
	MTHCA_EVENT_COMPLETION = 0x00,
	MTHCA_EVENT_PATH_MIGRATED = 0x01,
	MTHCA_EVENT_COMM_EST = 0x02,
	MTHCA_EVENT_SQ_DRAINED = 0x03,
	MTHCA_EVENT_CQ_ERROR = 0x04,
	MTHCA_EVENT_QP_FATAL = 0x05,
	MTHCA_EVENT_PATH_MIG_FAILED = 0x07,
	MTHCA_EVENT_PORT_CHANGE = 0x09,
	MTHCA_EVENT_COMMAND = 0x0a,
	MTHCA_EVENT_ECC = 0x0e,
	MTHCA_EVENT_INVALID_REQUEST = 0x10,
	MTHCA_EVENT_ACCESS_VIOLATION = 0x11,
	MTHCA_EVENT_SRQ_FATAL = 0x12,
	MTHCA_EVENT_LAST_WQE = 0x13,
	MTHCA_EVENT_SRQ_LIMIT = 0x14,
};

/* In the last byte of an EQE or a CQE */
#define MTHCA_OWNER_HARDWARE	BIT(7)

/* Of a QP, CQ or SRQ, and of a packet sequence */
#define MTHCA_NUMBER		GENMASK(23, 0)

struct mthca_eqe {
	u8 reserved1;
	u8 type;
	u8 reserved2;
	u8 subtype;
#define EQE_PORT_ACTIVE		4
	__be32 object;		/* its number, or a command's token */
	__be32 reserved3;
	__be32 detail;
#define EQE_PORT		GENMASK(29, 28)
#define EQE_STATUS		GENMASK(7, 0)
#define EQE_CQ_OVERRUN		1
	__be64 result;
	u8 reserved4[7];
	u8 owner;
};

static_assert(sizeof(struct mthca_eqe) == 32);

#endif
