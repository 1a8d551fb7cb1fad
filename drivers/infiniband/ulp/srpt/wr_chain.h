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
	const struct srpt_descriptor *desc;
	struct scatterlist *table_page;	/* holds desc, if the table was read with RDMA */
	u32 desc_offset;
	struct scatterlist *sg;
	u32 sg_offset;
};

/* A chain under construction in sq->wrs and sq->sges */
struct srpt_wr_chain {
	struct srpt_send_queue *sq;
	struct ib_rdma_wr *next_wr;
	struct ib_rdma_wr *end_of_wrs;
	struct ib_sge *next_sge;
};

u32 srpt_fill_gather_list(struct srpt_cursor *at, u32 wanted, struct ib_send_wr *wr, u32 max_sge,
			  u32 lkey);
void srpt_chain_add_whole_descriptors(struct srpt_wr_chain *chain, struct srpt_cursor *at);

static inline struct srpt_wr_chain srpt_chain_begin(struct srpt_send_queue *sq)
{
	return (struct srpt_wr_chain){
		.sq = sq,
		.next_wr = sq->wrs,
		.end_of_wrs = sq->wrs + min(srpt_sq_free_slots(sq), SRPT_CHAIN_WRS),
		.next_sge = sq->sges,
	};
}

static inline size_t srpt_chain_free_sges(const struct srpt_wr_chain *chain)
{
	return chain->sq->sges + SRPT_CHAIN_SGES - chain->next_sge;
}

static inline bool srpt_chain_has_room(const struct srpt_wr_chain *chain)
{
	return chain->next_wr < chain->end_of_wrs && srpt_chain_free_sges(chain);
}

static inline struct ib_send_wr *srpt_chain_last(const struct srpt_wr_chain *chain)
{
	return &chain->next_wr[-1].wr;
}

static inline void srpt_init_wr(struct ib_rdma_wr *wr, enum ib_wr_opcode opcode,
				struct ib_cqe *cqe, struct ib_sge *gather_list)
{
	wr->wr.next = &wr[1].wr;
	wr->wr.wr_cqe = cqe;
	wr->wr.sg_list = gather_list;
	wr->wr.num_sge = 0;
	wr->wr.opcode = opcode;
	wr->wr.send_flags = 0;
}

/* Adds an unsignaled WR with an empty gather list. */
static inline struct ib_rdma_wr *srpt_chain_add(struct srpt_wr_chain *chain,
						enum ib_wr_opcode opcode)
{
	struct ib_rdma_wr *wr = chain->next_wr++;

	chain->sq->head++;
	srpt_init_wr(wr, opcode, &chain->sq->unsignaled_cqe, chain->next_sge);
	return wr;
}

static inline void srpt_chain_set_sge(struct srpt_wr_chain *chain, struct ib_rdma_wr *wr, u64 addr,
				      u32 len)
{
	*chain->next_sge++ = (struct ib_sge){
		.addr = addr,
		.length = len,
		.lkey = chain->sq->lkey,
	};
	wr->wr.num_sge = 1;
}

static inline void srpt_next_descriptor(struct srpt_cursor *at)
{
	at->desc++;
	at->desc_offset = 0;
	if (at->table_page && PAGE_ALIGNED(at->desc))
		at->desc = sg_virt(++at->table_page);
}

/* Adds an RDMA READ or WRITE for as much of the current descriptor as one gather list covers. */
static inline void srpt_chain_add_rdma(struct srpt_wr_chain *chain, struct srpt_cursor *at,
				       enum ib_wr_opcode opcode)
{
	struct ib_rdma_wr *wr = srpt_chain_add(chain, opcode);
	struct srpt_send_queue *sq = chain->sq;
	u32 len;

	/* The descriptors add up to the transfer, so this ends within the table. */
	while (unlikely(at->desc_offset == be32_to_cpu(at->desc->len)))
		srpt_next_descriptor(at);
	len = min(at->left, be32_to_cpu(at->desc->len) - at->desc_offset);
	wr->remote_addr = be64_to_cpu(at->desc->addr) + at->desc_offset;
	wr->rkey = be32_to_cpu(at->desc->key);

	if (likely(len <= sg_dma_len(at->sg) - at->sg_offset)) {
		srpt_chain_set_sge(chain, wr, sg_dma_address(at->sg) + at->sg_offset, len);
		at->sg_offset += len;
	} else {
		len = srpt_fill_gather_list(at, len, &wr->wr,
					    umin(sq->max_sge, srpt_chain_free_sges(chain)),
					    sq->lkey);
		chain->next_sge += wr->wr.num_sge;
	}
	at->desc_offset += len;
	at->left -= len;
}

#endif
