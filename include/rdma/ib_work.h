/* SPDX-License-Identifier: GPL-2.0 */
/* Work requests and their completions. Include <rdma/ib_verbs.h> to get this. */
#ifndef _RDMA_IB_WORK_H
#define _RDMA_IB_WORK_H

#include <linux/bits.h>
#include <linux/container_of.h>
#include <linux/types.h>

struct ib_ah;
struct ib_cq;
struct ib_mr;
struct ib_qp;
struct ib_wc;

/**
 * struct ib_cqe - the completion handler of a work request, on a CQ from ib_alloc_cq()
 * @done: finds its own structure from the completion's wr_cqe, with container_of()
 */
struct ib_cqe {
	void (*done)(struct ib_cq *cq, struct ib_wc *wc);
};

/**
 * struct ib_sge - a scatter/gather entry
 * @addr: with a PD's local_dma_lkey, an address from one of the ib_dma_*() calls
 * @length: in bytes
 * @lkey: the L_Key of an MR that covers the buffer
 */
struct ib_sge {
	u64 addr;
	u32 length;
	u32 lkey;
};

/**
 * enum ib_wr_opcode - the operation of a send request
 * @IB_WR_RDMA_WRITE: RDMA write
 * @IB_WR_RDMA_WRITE_WITH_IMM: RDMA write that also completes a receive at the peer
 * @IB_WR_SEND: send
 * @IB_WR_SEND_WITH_IMM: send with immediate data
 * @IB_WR_RDMA_READ: RDMA read
 * @IB_WR_LOCAL_INV: invalidate a key from fast registration; this and the rest need
 *	IB_DEVICE_MEM_MGT_EXTENSIONS and an RC QP
 * @IB_WR_SEND_WITH_INV: send, and invalidate such a key of the peer's
 * @IB_WR_REG_MR: fast registration
 */
enum ib_wr_opcode {
	IB_WR_RDMA_WRITE,
	IB_WR_RDMA_WRITE_WITH_IMM,
	IB_WR_SEND,
	IB_WR_SEND_WITH_IMM,
	IB_WR_RDMA_READ,
	IB_WR_LOCAL_INV,
	IB_WR_SEND_WITH_INV,
	IB_WR_REG_MR,
};

/**
 * enum ib_send_flags - options of a send request
 * @IB_SEND_FENCE: start only after earlier RDMA reads have completed
 * @IB_SEND_SIGNALED: generate a completion on success too
 * @IB_SEND_SOLICITED: set the solicited event bit
 * @IB_SEND_INLINE: copy the data into the WQE
 */
enum ib_send_flags {
	IB_SEND_FENCE = BIT(0),
	IB_SEND_SIGNALED = BIT(1),
	IB_SEND_SOLICITED = BIT(2),
	IB_SEND_INLINE = BIT(3),
};

/**
 * struct ib_send_wr - a work request for a send queue
 * @next: the next in the list, or NULL
 * @wr_id: returned in its completion
 * @wr_cqe: in place of @wr_id, on a CQ from ib_alloc_cq()
 * @sg_list: its local buffers
 * @num_sge: their number
 * @opcode: the operation
 * @send_flags: from &enum ib_send_flags
 * @ex: depends on @opcode
 * @ex.imm_data: the immediate data
 * @ex.invalidate_rkey: the key to invalidate
 */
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
		u32 invalidate_rkey;
	} ex;
};

/**
 * struct ib_rdma_wr - a work request for an RDMA read or write
 * @wr: the common part
 * @remote_addr: the address in the peer's MR
 * @rkey: that MR's R_Key
 */
struct ib_rdma_wr {
	struct ib_send_wr wr;
	u64 remote_addr;
	u32 rkey;
};

/**
 * struct ib_ud_wr - a work request for a send on a UD QP, QP0 or QP1
 * @wr: the common part
 * @ah: the destination port
 * @remote_qpn: the destination QP
 * @remote_qkey: its Q_Key
 * @pkey_index: the partition; only QP1 chooses one for each packet
 */
struct ib_ud_wr {
	struct ib_send_wr wr;
	struct ib_ah *ah;
	u32 remote_qpn;
	u32 remote_qkey;
	u16 pkey_index;
};

/**
 * struct ib_reg_wr - a work request for fast registration
 * @wr: the common part
 * @mr: from ib_alloc_mr(), not valid at present, and filled by ib_map_mr_sg()
 * @key: its new key, from ib_update_fast_reg_key()
 * @access: from &enum ib_access_flags
 */
struct ib_reg_wr {
	struct ib_send_wr wr;
	struct ib_mr *mr;
	u32 key;
	int access;
};

/**
 * reg_wr() - find the registration request around a send request
 * @wr: one with IB_WR_REG_MR
 *
 * Return: the request.
 */
static inline const struct ib_reg_wr *reg_wr(const struct ib_send_wr *wr)
{
	return container_of(wr, struct ib_reg_wr, wr);
}

/**
 * rdma_wr() - find the RDMA request around a send request
 * @wr: one with an RDMA opcode
 *
 * Return: the request.
 */
static inline const struct ib_rdma_wr *rdma_wr(const struct ib_send_wr *wr)
{
	return container_of(wr, struct ib_rdma_wr, wr);
}

/**
 * ud_wr() - find the UD request around a send request
 * @wr: one for a UD QP, QP0 or QP1
 *
 * Return: the request.
 */
static inline const struct ib_ud_wr *ud_wr(const struct ib_send_wr *wr)
{
	return container_of(wr, struct ib_ud_wr, wr);
}

/**
 * struct ib_recv_wr - a work request for a receive queue or an SRQ
 * @next: the next in the list, or NULL
 * @wr_id: returned in its completion
 * @wr_cqe: in place of @wr_id, on a CQ from ib_alloc_cq()
 * @sg_list: its buffers; on a UD QP the first 40 bytes are for the GRH
 * @num_sge: their number
 */
struct ib_recv_wr {
	struct ib_recv_wr *next;
	union {
		u64 wr_id;
		struct ib_cqe *wr_cqe;
	};
	struct ib_sge *sg_list;
	int num_sge;
};

/**
 * enum ib_wc_status - the status of a work completion, numbered as in the user ABI
 * @IB_WC_SUCCESS: the request was carried out
 * @IB_WC_LOC_LEN_ERR: the message did not fit the receive buffer, or exceeds the port's
 *	limit
 * @IB_WC_LOC_QP_OP_ERR: the adapter found the WQE invalid
 * @IB_WC_LOC_PROT_ERR: an L_Key does not cover its buffer, or forbids the access
 * @IB_WC_WR_FLUSH_ERR: the QP went to an error state before the request completed
 * @IB_WC_MW_BIND_ERR: a memory window could not be bound
 * @IB_WC_BAD_RESP_ERR: the responder sent an unexpected opcode
 * @IB_WC_LOC_ACCESS_ERR: a peer's RDMA write with immediate data violated protection
 * @IB_WC_REM_INV_REQ_ERR: the responder found the request invalid
 * @IB_WC_REM_ACCESS_ERR: the responder refused the R_Key or the address
 * @IB_WC_REM_OP_ERR: the responder failed to carry out a valid request
 * @IB_WC_RETRY_EXC_ERR: the retries ran out with no ACK
 * @IB_WC_RNR_RETRY_EXC_ERR: the retries ran out while the peer had no receive posted
 * @IB_WC_RESP_TIMEOUT_ERR: a MAD got no response
 * @IB_WC_GENERAL_ERR: any other failure
 */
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

/**
 * enum ib_wc_opcode - the operation that has completed
 * @IB_WC_SEND: a send
 * @IB_WC_RDMA_WRITE: an RDMA write
 * @IB_WC_RDMA_READ: an RDMA read
 * @IB_WC_LOCAL_INV: a local invalidation
 * @IB_WC_REG_MR: a fast registration
 * @IB_WC_RECV: a receive; this bit is set in the next value too
 * @IB_WC_RECV_RDMA_WITH_IMM: a receive that a peer's RDMA write has consumed
 */
enum ib_wc_opcode {
	IB_WC_SEND,
	IB_WC_RDMA_WRITE,
	IB_WC_RDMA_READ,
	IB_WC_LOCAL_INV,
	IB_WC_REG_MR,
	IB_WC_RECV = BIT(7),
	IB_WC_RECV_RDMA_WITH_IMM,
};

/**
 * enum ib_wc_flags - what a received message came with
 * @IB_WC_GRH: a GRH, which is at the start of the buffer
 * @IB_WC_WITH_IMM: immediate data
 * @IB_WC_WITH_INVALIDATE: a key, which is now invalid
 */
enum ib_wc_flags {
	IB_WC_GRH = BIT(0),
	IB_WC_WITH_IMM = BIT(1),
	IB_WC_WITH_INVALIDATE = BIT(2),
};

/**
 * struct ib_wc - a work completion
 * @wr_id: from the work request
 * @wr_cqe: in place of @wr_id, on a CQ from ib_alloc_cq()
 * @qp: the QP
 * @status: after an error, the members below @vendor_err are undefined
 * @vendor_err: the adapter's own code for the error
 * @opcode: the operation
 * @byte_len: the bytes received or read; a UD receive counts 40 for the GRH
 * @wc_flags: from &enum ib_wc_flags
 * @ex: depends on @wc_flags
 * @ex.imm_data: with IB_WC_WITH_IMM
 * @ex.invalidate_rkey: with IB_WC_WITH_INVALIDATE
 * @src_qp: the sender's QPN; this and the rest are only for UD receives
 * @slid: the sender's LID
 * @pkey_index: the packet's partition, on QP1
 * @sl: its service level
 * @dlid_path_bits: the low LMC bits of its destination LID
 */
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
		u32 invalidate_rkey;
	} ex;

	u32 src_qp;
	u32 slid;
	u16 pkey_index;
	u8 sl;
	u8 dlid_path_bits;
};

#endif
