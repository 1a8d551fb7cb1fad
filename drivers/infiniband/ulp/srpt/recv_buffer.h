/* SPDX-License-Identifier: GPL-2.0 */
/* Receive buffers, each of which holds one information unit (IU) */
#ifndef SRPT_RECV_BUFFER_H
#define SRPT_RECV_BUFFER_H

#include <linux/scatterlist.h>

#include "common.h"
#include "iu.h"

/* The parts over which an IU is scattered. Only the body is always there. */
enum srpt_part {
	SRPT_HEAD,	/* ends where immediate data starts, which block devices need aligned */
	SRPT_BODY,
	SRPT_TAIL,	/* keeps the body small enough to allocate when memory is fragmented */
	SRPT_PARTS,
};

struct srpt_recv {
	struct srpt_recv_pool *pool;	/* NULL after srpt_recv_detach() */
	struct list_head node;
	struct ib_cqe cqe;
	struct ib_recv_wr wr;
	struct ib_sge sge[SRPT_PARTS];
	void *part[SRPT_PARTS];
	struct srpt_iu iu;		/* the last that it has received */

	/* Its immediate data, for LIO */
	u32 listed_len;
	unsigned int nents;
	struct scatterlist pages[];
};

/* Receive buffers with one layout */
struct srpt_recv_pool {
	struct ib_device *ibdev;
	u32 lkey;
	void (*done)(struct ib_cq *cq, struct ib_wc *wc);
	spinlock_t lock;		/* see common.h */
	struct list_head buffers;
	unsigned int count;
	u32 part_size[SRPT_PARTS];
};

void srpt_recv_pool_init(struct srpt_recv_pool *pool, struct ib_device *ibdev, u32 lkey,
			 void (*done)(struct ib_cq *cq, struct ib_wc *wc));
void srpt_recv_pool_set_layout(struct srpt_recv_pool *pool, u32 max_iu_len, u32 imm_offset);
void srpt_recv_pool_free(struct srpt_recv_pool *pool);

struct srpt_recv *srpt_recv_alloc(struct srpt_recv_pool *pool, gfp_t gfp);
void srpt_recv_detach(struct srpt_recv *recv);
void srpt_recv_free(struct srpt_recv *recv);

void __srpt_recv_sync_for_cpu(struct ib_device *ibdev, const struct srpt_recv *recv, u32 left);
void __srpt_recv_join_iu(struct srpt_recv *recv);
void __srpt_list_immediate_data(struct srpt_recv *recv, u32 len);
void srpt_copy_immediate_data(const struct srpt_recv *recv, struct scatterlist *to, u32 len);

/* Sets recv->iu to the @len bytes that have arrived, contiguous except for immediate data. */
static inline void srpt_recv_find_iu(struct ib_device *ibdev, struct srpt_recv *recv, u32 len,
				     u32 imm_offset)
{
	u32 in_head = min(len, recv->sge[SRPT_HEAD].length);
	struct srp_cmd *head = recv->part[SRPT_HEAD];
	struct srpt_iu *iu = &recv->iu;

	iu->len = len;
	iu->imm_offset = imm_offset;
	if (srpt_needs_dma_sync(ibdev))
		__srpt_recv_sync_for_cpu(ibdev, recv, len);
	if (head && (len == in_head || head->buf_fmt >> 4 == SRP_DATA_DESC_IMM)) {
		iu->bytes = head;
		iu->linear_len = in_head;
		return;
	}

	iu->bytes = recv->part[SRPT_BODY];
	iu->linear_len = min(len, recv->sge[SRPT_BODY].length);
	if (head)
		__srpt_recv_join_iu(recv);
}

/* Makes recv->pages cover @len bytes, a page to an entry. */
static inline void srpt_list_immediate_data(struct srpt_recv *recv, u32 len)
{
	if (len != recv->listed_len)
		__srpt_list_immediate_data(recv, len);
}

#endif
