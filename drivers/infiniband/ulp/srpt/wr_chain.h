/* SPDX-License-Identifier: GPL-2.0 */
/* Building the chain of work requests for one ib_post_send(). Inline, as each command does it. */
#ifndef SRPT_WR_CHAIN_H
#define SRPT_WR_CHAIN_H

#include <linux/scatterlist.h>

#include "iu.h"
#include "send_queue.h"

/* How much of a transfer has been posted, in the initiator's memory and in ours */
struct srpt_cursor {
	u32 left;
	u32 desc_offset;
	u32 sg_offset;
	const struct srpt_descriptor *desc;
	struct scatterlist *table_page;	/* holds desc, if the table was read with RDMA */
	struct scatterlist *sg;
};

void srpt_chain_init(struct srpt_send_queue *sq);
struct srpt_wr *srpt_chain_add_transfer(struct srpt_send_queue *sq, struct srpt_wr *wr,
					struct srpt_cursor *at, enum ib_wr_opcode opcode);

/* Returns the first WR. Each function that adds to the chain returns the one after its last. */
static inline struct srpt_wr *srpt_chain_begin(struct srpt_send_queue *sq)
{
	sq->chain_end = sq->head + min(srpt_sq_free_slots(sq), SRPT_CHAIN_WRS);
	sq->nr_sges = 0;
	return sq->wrs;
}

static inline bool srpt_chain_has_room(const struct srpt_send_queue *sq)
{
	return sq->head != sq->chain_end;
}

/* Makes @wr an unsignaled WR for one piece of our memory. */
static inline void srpt_set_wr(struct srpt_send_queue *sq, struct srpt_wr *wr,
			       enum ib_wr_opcode opcode, u64 addr, u32 len)
{
	wr->rdma.wr.wr_cqe = &sq->unsignaled_cqe;
	wr->rdma.wr.sg_list = &wr->sge;
	wr->rdma.wr.num_sge = 1;
	wr->rdma.wr.opcode = opcode;
	wr->rdma.wr.send_flags = 0;
	wr->sge.addr = addr;
	wr->sge.length = len;
}

static inline void srpt_set_remote(struct srpt_wr *wr, const struct srpt_descriptor *desc,
				   u32 offset)
{
	wr->rdma.remote_addr = be64_to_cpu(desc->addr) + offset;
	wr->rdma.rkey = be32_to_cpu(desc->key);
}

static inline struct srpt_wr *srpt_chain_add_send(struct srpt_send_queue *sq, struct srpt_wr *wr,
						  u64 addr, u32 len)
{
	srpt_set_wr(sq, wr, IB_WR_SEND, addr, len);
	sq->head++;
	return wr + 1;
}

/* Adds RDMA READs or WRITEs for what is left of a transfer, as far as there is room. */
static inline struct srpt_wr *srpt_chain_add_rdma(struct srpt_send_queue *sq, struct srpt_wr *wr,
						  struct srpt_cursor *at, enum ib_wr_opcode opcode)
{
	const struct srpt_descriptor *desc = at->desc;
	const struct scatterlist *sg = at->sg;
	u32 len = at->left;

	if (at->desc_offset || at->sg_offset || len > be32_to_cpu(desc->len) ||
	    len > sg_dma_len(sg))
		return srpt_chain_add_transfer(sq, wr, at, opcode);

	/* Most take a single WR. Nothing follows it, so the cursor need not move. */
	srpt_set_wr(sq, wr, opcode, sg_dma_address(sg), len);
	srpt_set_remote(wr, desc, 0);
	at->left = 0;
	sq->head++;
	return wr + 1;
}

static inline int srpt_chain_post(struct srpt_send_queue *sq, struct srpt_wr *end)
{
	int err;

	end[-1].rdma.wr.next = NULL;
	err = ib_post_send(sq->qp, &sq->wrs[0].rdma.wr, NULL);
	end[-1].rdma.wr.next = &end->rdma.wr;
	return err;
}

#endif
