/* SPDX-License-Identifier: GPL-2.0 */
/* Work requests and their completions. Include <rdma/ib_verbs.h> to get this. */
#ifndef _RDMA_IB_WORK_H
#define _RDMA_IB_WORK_H

#include <linux/bits.h>
#include <linux/container_of.h>
#include <linux/types.h>

struct ib_ah;
struct ib_cq;
struct ib_qp;
struct ib_wc;

/* On a queue from ib_alloc_cq(), each request names its completion handler. */
struct ib_cqe {
	void (*done)(struct ib_cq *cq, struct ib_wc *wc);
};

struct ib_sge {
	u64 addr;
	u32 length;
	u32 lkey;
};

enum ib_wr_opcode {
	IB_WR_RDMA_WRITE,
	IB_WR_RDMA_WRITE_WITH_IMM,
	IB_WR_SEND,
	IB_WR_SEND_WITH_IMM,
	IB_WR_RDMA_READ,
};

enum ib_send_flags {
	IB_SEND_FENCE = BIT(0),
	IB_SEND_SIGNALED = BIT(1),
	IB_SEND_SOLICITED = BIT(2),
	IB_SEND_INLINE = BIT(3),
};

struct ib_send_wr {
	struct ib_send_wr *next;
	union {
		u64 wr_id;
		struct ib_cqe *wr_cqe;
	};
	struct ib_sge *sg_list;
	int num_sge;
	enum ib_wr_opcode opcode;
	int send_flags;
	union {
		__be32 imm_data;
	} ex;
};

struct ib_rdma_wr {
	struct ib_send_wr wr;
	u64 remote_addr;
	u32 rkey;
};

struct ib_ud_wr {
	struct ib_send_wr wr;
	struct ib_ah *ah;
	u32 remote_qpn;
	u32 remote_qkey;
	u16 pkey_index;		/* QP1 chooses a partition per packet */
};

static inline const struct ib_rdma_wr *rdma_wr(const struct ib_send_wr *wr)
{
	return container_of(wr, struct ib_rdma_wr, wr);
}

static inline const struct ib_ud_wr *ud_wr(const struct ib_send_wr *wr)
{
	return container_of(wr, struct ib_ud_wr, wr);
}

struct ib_recv_wr {
	struct ib_recv_wr *next;
	union {
		u64 wr_id;
		struct ib_cqe *wr_cqe;
	};
	struct ib_sge *sg_list;
	int num_sge;
};

/* Numbered as user space knows them */
enum ib_wc_status {
	IB_WC_SUCCESS,
	IB_WC_LOC_LEN_ERR,
	IB_WC_LOC_QP_OP_ERR,
	IB_WC_LOC_PROT_ERR = 4,
	IB_WC_WR_FLUSH_ERR,
	IB_WC_MW_BIND_ERR,
	IB_WC_BAD_RESP_ERR,
	IB_WC_LOC_ACCESS_ERR,
	IB_WC_REM_INV_REQ_ERR,
	IB_WC_REM_ACCESS_ERR,
	IB_WC_REM_OP_ERR,
	IB_WC_RETRY_EXC_ERR,
	IB_WC_RNR_RETRY_EXC_ERR,
	IB_WC_RESP_TIMEOUT_ERR = 20,
	IB_WC_GENERAL_ERR,
};

const char *ib_wc_status_msg(enum ib_wc_status status);

enum ib_wc_opcode {
	IB_WC_SEND,
	IB_WC_RDMA_WRITE,
	IB_WC_RDMA_READ,
	IB_WC_RECV = BIT(7),
	IB_WC_RECV_RDMA_WITH_IMM,
};

enum ib_wc_flags {
	IB_WC_GRH = BIT(0),
	IB_WC_WITH_IMM = BIT(1),
};

/* After an error, the members below vendor_err are undefined. */
struct ib_wc {
	union {
		u64 wr_id;
		struct ib_cqe *wr_cqe;
	};
	struct ib_qp *qp;
	enum ib_wc_status status;
	u32 vendor_err;
	enum ib_wc_opcode opcode;
	u32 byte_len;
	int wc_flags;
	union {
		__be32 imm_data;
	} ex;

	/* Datagram receives only */
	u32 src_qp;
	u32 slid;
	u16 pkey_index;
	u8 sl;
	u8 dlid_path_bits;
};

#endif
