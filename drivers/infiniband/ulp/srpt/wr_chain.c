// SPDX-License-Identifier: GPL-2.0
/* Work requests for transfers of several DMA segments or descriptors */

#include "wr_chain.h"

/* Adds up to @wanted bytes to the WR, as far as @max_sge allows. Returns how many. */
u32 srpt_fill_gather_list(struct srpt_cursor *at, u32 wanted, struct ib_send_wr *wr, u32 max_sge,
			  u32 lkey)
{
	u32 done = 0;

	do {
		u32 len;

		if (at->sg_offset == sg_dma_len(at->sg)) {
			at->sg = sg_next(at->sg);
			at->sg_offset = 0;
		}
		len = min(wanted - done, sg_dma_len(at->sg) - at->sg_offset);
		wr->sg_list[wr->num_sge++] = (struct ib_sge){
			.addr = sg_dma_address(at->sg) + at->sg_offset,
			.length = len,
			.lkey = lkey,
		};
		at->sg_offset += len;
		done += len;
	} while (done < wanted && wr->num_sge < max_sge);
	return done;
}

/*
 * Follows srpt_chain_add_rdma(), with a WR for each further descriptor that lies within the
 * current DMA segment. An initiator without fast registration sends one for each page.
 */
void srpt_chain_add_whole_descriptors(struct srpt_wr_chain *chain, struct srpt_cursor *at)
{
	u32 span = min(at->left, sg_dma_len(at->sg) - at->sg_offset), left = span;
	u64 addr = sg_dma_address(at->sg) + at->sg_offset;
	enum ib_wr_opcode opcode = srpt_chain_last(chain)->opcode;
	struct ib_cqe *cqe = &chain->sq->unsignaled_cqe;
	const struct srpt_descriptor *desc = at->desc;
	struct ib_rdma_wr *wr = chain->next_wr, *end;
	struct ib_sge *sge = chain->next_sge;
	u32 lkey = chain->sq->lkey;

	if (at->table_page || at->desc_offset != be32_to_cpu(desc->len))
		return;
	end = wr + umin(chain->end_of_wrs - wr, srpt_chain_free_sges(chain));
	for (; left && wr < end; wr++, sge++) {
		u32 len = be32_to_cpu(desc[1].len);

		if (!len || len > left)
			break;
		desc++;
		srpt_init_wr(wr, opcode, cqe, sge);
		wr->wr.num_sge = 1;
		wr->remote_addr = be64_to_cpu(desc->addr);
		wr->rkey = be32_to_cpu(desc->key);
		*sge = (struct ib_sge){ .addr = addr, .length = len, .lkey = lkey };
		addr += len;
		left -= len;
	}
	chain->sq->head += wr - chain->next_wr;
	chain->next_wr = wr;
	chain->next_sge = sge;

	at->desc = desc;
	at->desc_offset = be32_to_cpu(desc->len);
	at->sg_offset += span - left;
	at->left -= span - left;
}
