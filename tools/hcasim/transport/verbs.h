/* SPDX-License-Identifier: GPL-2.0 */
/* The verbs' types, in which the transport and a chip talk.  No value is a chip's encoding. */
#ifndef HCASIM_TRANSPORT_VERBS_H
#define HCASIM_TRANSPORT_VERBS_H

#include "wire/packet.h"

enum wr_opcode {
	WR_NOP,
	WR_SEND,
	WR_SEND_WITH_IMM,
	WR_RDMA_WRITE,
	WR_RDMA_WRITE_WITH_IMM,
	WR_RDMA_READ,
	WR_COMPARE_SWAP,
	WR_FETCH_ADD,
	WR_SEND_WITH_INV,
	WR_FAST_REGISTER,
	WR_LOCAL_INV,
	WR_INVALID,
};

enum wc_status {
	WC_SUCCESS,
	WC_LOC_LEN_ERR,
	WC_LOC_QP_OP_ERR,
	WC_LOC_PROT_ERR,
	WC_WR_FLUSH_ERR,
	WC_BAD_RESP_ERR,
	WC_REM_INV_REQ_ERR,
	WC_REM_ACCESS_ERR,
	WC_REM_OP_ERR,
	WC_RETRY_EXC_ERR,
	WC_RNR_RETRY_EXC_ERR,
};

/* The affiliated asynchronous events and errors of a QP. */
enum qp_event {
	QP_EVENT_NONE,
	QP_EVENT_COMM_EST,
	QP_EVENT_SQ_DRAINED,
	QP_EVENT_LAST_WQE_REACHED,
	QP_EVENT_FATAL,
	QP_EVENT_REQ_ERR,
	QP_EVENT_ACCESS_ERR,
};

enum access {
	LOCAL_READ,
	LOCAL_WRITE,
	REMOTE_READ,
	REMOTE_WRITE,
	REMOTE_ATOMIC,
};

/* Bytes of a memory region, with the L_Key or R_Key and the PD by which they are accessed. */
struct mr_range {
	u32 pd, key;
	u64 address, length;
	bool is_privileged;	/* may use the reserved L_Key */
};

struct address_vector {
	u16 dlid;
	u8 sl, src_path_bits;
	bool has_grh;
	u8 sgid_index, hop_limit;
	u32 class_flow;		/* TClass and FlowLabel, as in the GRH */
	u8 dgid[GID_SIZE];
};

/* A work completion.  With an error status, only the first group is valid. */
struct completion {
	u32 wqe_id;
	bool is_send;
	enum wc_status status;
	u16 doorbells;			/* an error covers the WQEs of so many more */

	u32 length;
	enum wr_opcode wr_opcode;	/* of a send */
	u8 bth_opcode;			/* of a receive's last packet */
	bool solicited;
	u32 immediate;			/* or the R_Key that was invalidated */

	/* Of a UD receive */
	bool has_grh, is_gsi;
	u8 sl, path_bits;
	u16 slid;
	u16 pkey_index;
	u32 source_qp;
};

/* These change a region, and send nothing. */
static inline bool wr_is_local(enum wr_opcode opcode)
{
	return opcode == WR_FAST_REGISTER || opcode == WR_LOCAL_INV;
}

static inline bool wr_is_atomic(enum wr_opcode opcode)
{
	return opcode == WR_COMPARE_SWAP || opcode == WR_FETCH_ADD;
}

#endif
