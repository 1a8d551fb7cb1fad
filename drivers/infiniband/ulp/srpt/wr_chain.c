// SPDX-License-Identifier: GPL-2.0
/* Work requests that span several DMA segments */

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
