/* SPDX-License-Identifier: GPL-2.0 */
/* The state of a QP's two work queues. */
#ifndef HCASIM_TRANSPORT_WORK_QUEUE_H
#define HCASIM_TRANSPORT_WORK_QUEUE_H

#include "sg_list.h"

struct send_wqe {
	struct sg_list list;
	bool solicited;
	u32 immediate;		/* or the R_Key to invalidate */

	/* RDMA and atomics */
	u64 remote_address;
	u32 rkey;
	u64 swap_add, compare;

	/* UD */
	u32 dest_qp, qkey;

	/* MLX */
	u16 dlid;
	bool vl15, keep_slid;
};

struct receive_wqe {
	struct sg_list list;
	u32 id;			/* by which the chip's CQE names the WQE */
};

/* What is remembered of a send WQE from its posting to its completion. */
struct send_slot {
	/* The chip's to set */
	u32 wqe_id;		/* by which its CQE names the WQE */
	enum wr_opcode opcode;
	bool fence, signaled;
	bool waits_for_all;	/* earlier WQEs must have completed */
	bool shares_error_cqe;	/* if the WQE before it failed too, it gets no CQE */
	bool has_doorbell;	/* an error CQE that covers it must count that */
	u8 chip_private[4];

	enum wc_status status;
	u32 length;
	u32 first_psn, packets;
};

/* The counts of WQEs run freely: completed <= started <= posted. */
struct send_queue {
	struct send_slot *slots;
	u32 size;
	u32 posted, started, completed;
	struct send_wqe wqe;	/* the one that was fetched last */
	u32 wqe_index;
	bool wqe_valid;
	bool last_failed;
};

struct receive_queue {
	struct receive_wqe wqe;
	bool holds_wqe;
};

#endif
