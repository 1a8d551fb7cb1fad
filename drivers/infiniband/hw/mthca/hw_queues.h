/* SPDX-License-Identifier: GPL-2.0 */
/* Regions, queues and work requests of an InfiniHost. All are big-endian. */
#ifndef MTHCA_HW_QUEUES_H
#define MTHCA_HW_QUEUES_H

#include "hw_control.h"

struct mthca_mpt_entry {
	__be32 flags;
#define MPT_SOFTWARE_OWNED	GENMASK(31, 28)
#define MPT_MEMORY_CYCLES	BIT(17)
#define MPT_REMOTE_ATOMIC	BIT(14)
#define MPT_REMOTE_WRITE	BIT(13)
#define MPT_REMOTE_READ		BIT(12)
#define MPT_LOCAL_WRITE		BIT(11)
#define MPT_LOCAL_READ		BIT(10)
#define MPT_PHYSICAL		BIT(9)
#define MPT_REGION		BIT(8)
	__be32 log_pages;
	__be32 key;		/* mem-free, the visible key rotated right */
#define MPT_KEY_TAG		GENMASK(31, 24)
	__be32 pd;
	__be64 start;
	__be64 length;
	__be32 reserved[3];
	mthca_be64 mtt_addr;
};

static_assert(offsetof(struct mthca_mpt_entry, mtt_addr) == 0x2c);

#define MTT_PRESENT		BIT(0)
#define MTHCA_RDB_SIZE		32

struct mthca_write_mtt {
	__be64 first;
	__be64 reserved;
	__be64 entries[];
};

#define WRITE_MTT_ENTRIES	510

/* Doorbells, in a UAR page */
#define DB_QUEUE		GENMASK(31, 8)
#define DB_MAX_COUNT		255

#define UAR_SEND		0x10
#define SEND_DB_COUNT		GENMASK(31, 24)
#define SEND_DB_COUNTER		GENMASK(23, 8)
#define SEND_DB_FENCE		BIT(5)

#define UAR_CQ			0x20
#define CQ_DB_SEQUENCE		GENMASK(29, 28)
#define CQ_DB_COMMAND		GENMASK(26, 24)
#define CQ_ARM_SOLICITED	1
#define CQ_ARM_ANY		2

/* Tavor mode has two more, and other commands. */
#define UAR_RECV		0x18
#define UAR_EQ			0x28
#define TAVOR_DB_COMMAND	GENMASK(31, 24)
#define TAVOR_CQ_ADVANCE	1
#define TAVOR_CQ_ARM_ANY	2
#define TAVOR_CQ_ARM_SOLICITED	3
#define TAVOR_EQ_ARM		2
#define TAVOR_EQ_DISARM_CQ	3
#define TAVOR_EQ_SET_CONSUMER	4

/* A doorbell record, in host memory */
struct mthca_record_entry {
	__be32 counter;
#define RECORD_WQE_COUNTER	GENMASK(15, 0)
	__be32 owner;
#define RECORD_NUMBER		GENMASK(31, 8)
#define RECORD_TYPE		GENMASK(7, 5)
#define RECORD_ARM_SEQUENCE	GENMASK(4, 3)
};

enum mthca_record_type {
	RECORD_CQ_CONSUMER = 1,
	RECORD_CQ_ARM,
	RECORD_SEND,
	RECORD_RECV,
	RECORD_SRQ,
};

struct mthca_cq_context {
	__be32 flags;
#define CQC_TRANSLATE		BIT(18)
	mthca_be64 start;
	__be32 log_size_uar;
#define CQC_LOG_SIZE		GENMASK(28, 24)
	__be32 error_eqn;
	__be32 completion_eqn;
	__be32 pd;
	__be32 lkey;
	__be32 reserved[4];
	__be32 cqn;
	__be32 consumer_record;
	__be32 arm_record;
};

static_assert(offsetof(struct mthca_cq_context, arm_record) == 0x38);

struct mthca_cqe {
	__be32 qpn;
	__be32 reserved1;
	__be32 source_qpn;
	__be32 address;
#define CQE_SL			GENMASK(31, 28)
#define CQE_GRH			BIT(23)
#define CQE_PATH_BITS		GENMASK(22, 16)
#define CQE_SLID		GENMASK(15, 0)
	__be32 extra;		/* immediate data, or one of: */
#define CQE_PKEY_INDEX		GENMASK(31, 16)
#define CQE_SYNDROME		GENMASK(31, 24)
#define CQE_FLUSHED		0x05
#define CQE_VENDOR_ERROR	GENMASK(23, 16)
#define CQE_DOORBELLS		GENMASK(15, 0)
	__be32 byte_count;
	__be32 wqe;
	u8 opcode;		/* of the WQE, or of the last packet received */
#define CQE_RECV_ERROR		0xfe
#define CQE_SEND_ERROR		0xff
#define CQE_OPERATION		GENMASK(4, 0)
	u8 flags;
#define CQE_IS_SEND		BIT(7)
	u8 reserved2;
	u8 owner;
};

static_assert(sizeof(struct mthca_cqe) == 32);

/* Operations in a base transport header */
enum {
	BTH_SEND_LAST_IMM = 0x03,
	BTH_SEND_ONLY = 0x04,
	BTH_SEND_ONLY_IMM = 0x05,
	BTH_WRITE_LAST_IMM = 0x09,
	BTH_WRITE_ONLY_IMM = 0x0b,
	BTH_UD = 0x60,
};

struct mthca_mem_free_srq {
	__be32 log_size_srqn;
#define SRQC_LOG_SIZE		GENMASK(27, 24)
	__be32 lkey;
	__be32 record;
	__be32 stride_uar;
#define SRQC_STRIDE		GENMASK(31, 29)
	__be64 start;
	__be32 pd;
	__be16 limit;
};

struct mthca_tavor_srq {
	__be32 start_high;
	__be32 first_units;
	__be32 pd;
	__be32 lkey;
	__be32 uar;
	__be16 limit;
};

union mthca_srq_context {
	struct mthca_mem_free_srq mem_free;
	struct mthca_tavor_srq tavor;
};

/* Tavor mode cannot describe a stride above 512 bytes. */
#define MTHCA_MAX_SRQ_SGES	31

#define MTHCA_GROUP_MEMBERS	56

/* An entry of the multicast table */
struct mthca_mgm_entry {
	__be32 next;
#define MGM_NEXT		GENMASK(31, 6)
	__be32 reserved[3];
	u8 gid[16];
	__be32 members[MTHCA_GROUP_MEMBERS];
#define MGM_MEMBER_VALID	BIT(31)
};

static_assert(sizeof(struct mthca_mgm_entry) == 256);

/* An address vector, and likewise a QP's path; the two differ where marked. */
struct mthca_path {
	__be32 port;
#define PATH_PORT		GENMASK(25, 24)
#define PATH_PKEY_INDEX		GENMASK(6, 0)	/* QP; a vector has its PD here */
	__be32 lid;
#define PATH_RNR_RETRY		GENMASK(31, 29)	/* QP */
#define PATH_GRH		BIT(23)
#define PATH_SOURCE_BITS	GENMASK(22, 16)
#define PATH_DLID		GENMASK(15, 0)
	__be32 route;
#define PATH_ACK_TIMEOUT	GENMASK(31, 27)	/* QP */
#define PATH_GID_INDEX		GENMASK(21, 16)
#define PATH_MESSAGE_2K		GENMASK(13, 12)	/* vector */
#define PATH_RATE		GENMASK(10, 8)
#define PATH_HOP_LIMIT		GENMASK(7, 0)
	__be32 flow;
#define PATH_SL			GENMASK(31, 28)
#define PATH_TRAFFIC_CLASS	GENMASK(27, 20)
#define PATH_FLOW_LABEL		GENMASK(19, 0)
	u8 dgid[16];
};

enum mthca_rate {
	MTHCA_RATE_FULL,
	MTHCA_RATE_QUARTER,
	MTHCA_RATE_EIGHTH,
	MTHCA_RATE_HALF,

	TAVOR_RATE_2_5 = 1,
	TAVOR_RATE_10,
	TAVOR_RATE_5,
};

/* The mailbox of a QP transition */
struct mthca_qp_context {
	__be32 options;
#define QP_OPT_ALT_PATH		BIT(0)
#define QP_OPT_ACCESS		GENMASK(3, 1)
#define QP_OPT_PKEY_INDEX	BIT(4)
#define QP_OPT_QKEY		BIT(5)
#define QP_OPT_RNR_TIMER	BIT(6)
#define QP_OPT_PATH		BIT(7)
#define QP_OPT_READS_ISSUED	BIT(8)
#define QP_OPT_READS_SERVED	BIT(9)
#define QP_OPT_MIGRATION	BIT(10)
#define QP_OPT_PORT		BIT(11)
#define QP_OPT_RETRY		BIT(12)
#define QP_OPT_ALT_RNR_RETRY	BIT(13)
#define QP_OPT_ACK_TIMEOUT	BIT(14)
#define QP_OPT_RNR_RETRY	BIT(15)
	__be32 reserved1;
	__be32 flags;
#define QPC_STATE		GENMASK(31, 28)
#define QPC_STATE_DRAINING	7
#define QPC_SERVICE		GENMASK(18, 16)
#define QPC_SERVICE_RC		0
#define QPC_SERVICE_UC		1
#define QPC_SERVICE_UD		3
#define QPC_SERVICE_MLX		7
#define QPC_MIGRATION		GENMASK(12, 11)
#define QPC_ARMED		0
#define QPC_REARM		1
#define QPC_MIGRATED		3
#define QPC_WQE_EVENTS		BIT(8)
	__be32 reserved2;
	__be32 sizes;
#define QPC_MTU			GENMASK(31, 29)
#define QPC_LOG_MESSAGE		GENMASK(28, 24)
#define QPC_LOG_RQ_SIZE		GENMASK(22, 19)
#define QPC_RQ_STRIDE		GENMASK(18, 16)
#define QPC_LOG_SQ_SIZE		GENMASK(14, 11)
#define QPC_SQ_STRIDE		GENMASK(10, 8)
	__be32 uar;
	__be32 qpn;
	__be32 remote_qpn;
	__be32 reserved3[2];
	struct mthca_path path;
	struct mthca_path alternate_path;
	__be32 reserved4;
	__be32 pd;
	__be32 ring_high;
	__be32 ring_lkey;
	__be32 requester;
#define QPC_LOG_ACK_INTERVAL	GENMASK(31, 28)
#define QPC_LOG_IN_FLIGHT	GENMASK(27, 24)
#define QPC_LOG_READS		GENMASK(23, 21)	/* this and the rights: responder too */
#define QPC_RETRY		GENMASK(18, 16)
#define QPC_READ		BIT(15)
#define QPC_WRITE		BIT(14)
#define QPC_ATOMIC		BIT(13)
#define QPC_NO_CREDITS		BIT(4)
#define QPC_SIGNAL_ALL		BIT(3)
	__be32 reserved5;
	__be32 send_psn;
	__be32 send_cqn;
	__be32 send_ring;
	__be32 send_record;
	__be32 reserved6[2];
	__be32 responder;
	__be32 recv_psn;
#define QPC_RNR_TIMER		GENMASK(28, 24)
	__be32 rdb;
	__be32 recv_cqn;
	__be32 recv_ring;
	__be32 recv_record;
	__be32 qkey;
	__be32 srq;
#define QPC_USES_SRQ		BIT(24)
};

static_assert(offsetof(struct mthca_qp_context, srq) == 0x08 + 0xac);

/* Work queue entries are made of 16-byte units. */
#define MTHCA_UNIT_SHIFT	4
#define MTHCA_UNIT		BIT(MTHCA_UNIT_SHIFT)
#define MTHCA_MIN_STRIDE	64
#define MTHCA_MAX_LOG_WQES	15

/* The first two words describe the entry that follows, the others this one. */
struct mthca_wqe_header {
	__be32 next;		/* its address and opcode */
#define WQE_RECV_LINK		BIT(0)
	__be32 next_size;
#define WQE_NEXT_RUNG		BIT(7)	/* a doorbell names it; mem-free, always set */
#define WQE_NEXT_FENCE		BIT(6)
#define WQE_NEXT_UNITS		GENMASK(5, 0)
	__be32 flags;
#define WQE_SIGNAL		BIT(3)
#define WQE_SOLICIT		BIT(1)
#define WQE_ALWAYS		BIT(0)
#define WQE_MLX_VL15		BIT(17)
#define WQE_MLX_KEEP_SLID	BIT(16)
#define WQE_MLX_RATE		GENMASK(15, 12)
#define WQE_MLX_SL		GENMASK(11, 8)
	__be32 immediate;
#define WQE_MLX_DLID		GENMASK(31, 16)
};

enum mthca_wqe_opcode {
	WQE_RDMA_WRITE = 0x08,
	WQE_RDMA_WRITE_IMM = 0x09,
	WQE_SEND = 0x0a,
	WQE_SEND_IMM = 0x0b,
	WQE_RDMA_READ = 0x10,
};

struct mthca_wqe_remote {
	__be64 addr;
	__be32 rkey;
	__be32 reserved;
};

struct mthca_wqe_pointer {
	__be32 length;
#define WQE_INLINE		BIT(31)		/* the bytes follow in place of a pointer */
	__be32 lkey;
#define WQE_END_OF_LIST		0x100
	__be64 addr;
};

struct mthca_wqe_datagram {
	union {
		struct mthca_path av;
		struct mthca_wqe_pointer av_pointer;	/* in Tavor mode */
	};
	__be32 qpn;
	__be32 qkey;
	__be32 reserved[2];
};

/* QP0 and QP1 send whole packets, so software builds these headers. */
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
