// SPDX-License-Identifier: GPL-2.0
/* Work requests for transfers of several DMA segments or descriptors */

#include "wr_chain.h"

/* Sets what all chains have in common. */
void srpt_chain_init(struct srpt_send_queue *sq)
{
	for (struct srpt_wr *wr = sq->wrs; wr < sq->wrs + SRPT_CHAIN_WRS; wr++) {
		wr->rdma.wr.next = &wr[1].rdma.wr;
		wr->sge.lkey = sq->lkey;
	}
}

/* Takes up to @wanted bytes from one DMA segment. */
static struct ib_sge srpt_next_sge(struct srpt_cursor *at, u32 wanted, u32 lkey)
{
	struct ib_sge sge = { .lkey = lkey };

	if (at->sg_offset == sg_dma_len(at->sg)) {
		at->sg = sg_next(at->sg);
		at->sg_offset = 0;
	}
	sge.addr = sg_dma_address(at->sg) + at->sg_offset;
	sge.length = min(wanted, sg_dma_len(at->sg) - at->sg_offset);
	at->sg_offset += sge.length;
	return sge;
}

/* Extends a WR towards @wanted bytes, as far as there are SGEs. Returns its new length. */
static u32 srpt_gather(struct srpt_send_queue *sq, struct srpt_wr *wr, struct srpt_cursor *at,
		       u32 wanted)
{
	u32 max_sge = min(sq->max_sge, SRPT_CHAIN_SGES - sq->nr_sges), count = 1;
	struct ib_sge *list = sq->sges + sq->nr_sges;
	u32 len = wr->sge.length;

	if (max_sge < 2)
		return len;
	list[0] = wr->sge;
	for (; len < wanted && count < max_sge; len += list[count++].length)
		list[count] = srpt_next_sge(at, wanted - len, sq->lkey);
	wr->rdma.wr.sg_list = list;
	wr->rdma.wr.num_sge = count;
	sq->nr_sges += count;
	return len;
}

static void srpt_next_descriptor(struct srpt_cursor *at)
{
	at->desc++;
	at->desc_offset = 0;
	if (at->table_page && PAGE_ALIGNED(at->desc))
		at->desc = sg_virt(++at->table_page);
}

/* Adds one WR, for as much of the current descriptor as a gather list covers. */
static void srpt_add_one_rdma(struct srpt_send_queue *sq, struct srpt_wr *wr,
			      struct srpt_cursor *at, enum ib_wr_opcode opcode)
{
	struct ib_sge sge;
	u32 wanted, len;

	/* The descriptors add up to the transfer, so this ends within the table. */
	while (at->desc_offset == be32_to_cpu(at->desc->len))
		srpt_next_descriptor(at);
	wanted = min(at->left, be32_to_cpu(at->desc->len) - at->desc_offset);
	sge = srpt_next_sge(at, wanted, sq->lkey);
	srpt_set_wr(sq, wr, opcode, sge.addr, sge.length);
	srpt_set_remote(wr, at->desc, at->desc_offset);

	len = sge.length < wanted ? srpt_gather(sq, wr, at, wanted) : wanted;
	at->desc_offset += len;
	at->left -= len;
	sq->head++;
}

/*
 * Follows srpt_add_one_rdma(), with a WR for each further descriptor that lies within the
 * current DMA segment. An initiator without fast registration sends one for each page.
 */
static noinline struct srpt_wr *srpt_add_whole_descriptors(struct srpt_send_queue *sq,
							   struct srpt_wr *first,
							   struct srpt_cursor *at,
							   enum ib_wr_opcode opcode)
{
	u32 span = min(at->left, sg_dma_len(at->sg) - at->sg_offset), left = span;
	struct srpt_wr *wr = first, *end = first + (sq->chain_end - sq->head);
	u64 addr = sg_dma_address(at->sg) + at->sg_offset;
	const struct srpt_descriptor *desc = at->desc;

	for (; left && wr < end; wr++) {
		u32 len = be32_to_cpu(desc[1].len);

		/* An empty descriptor ends the run too. */
		if (len - 1 >= left)
			break;
		srpt_set_wr(sq, wr, opcode, addr, len);
		srpt_set_remote(wr, ++desc, 0);
		addr += len;
		left -= len;
	}
	sq->head += desc - at->desc;
	at->desc = desc;
	at->desc_offset = be32_to_cpu(desc->len);
	at->sg_offset += span - left;
	at->left -= span - left;
	return wr;
}

/* For srpt_chain_add_rdma() */
struct srpt_wr *srpt_chain_add_transfer(struct srpt_send_queue *sq, struct srpt_wr *wr,
					struct srpt_cursor *at, enum ib_wr_opcode opcode)
{
	do {
		srpt_add_one_rdma(sq, wr++, at, opcode);
		if (at->left && !at->table_page && at->desc_offset == be32_to_cpu(at->desc->len))
			wr = srpt_add_whole_descriptors(sq, wr, at, opcode);
	} while (at->left && srpt_chain_has_room(sq));
	return wr;
}
