/* SPDX-License-Identifier: GPL-2.0 */
/* An adapter's completion queues. The QPs on one completion vector share them. */
#ifndef SRPT_CQ_H
#define SRPT_CQ_H

#include "common.h"

#define SRPT_POLL_BATCH	16

struct srpt_cq {
	struct ib_cq *ib;
	void *owner;			/* NULL if it is shared */
	struct work_struct work;
	u64 polled_at;			/* when it took the batch, by local_clock() */
	u32 pass;			/* counts the runs of the work */
	bool was_emptied;		/* by the last run of the work */
	bool has_failed;
	struct ib_wc batch[SRPT_POLL_BATCH];

	/* Under the pool's mutex */
	struct list_head node;
	u32 vector;
	u32 reserved;			/* CQEs */
};

struct srpt_cq_pool {
	struct ib_device *ibdev;
	struct mutex mutex;		/* see common.h */
	struct list_head cqs;
	u32 next_vector;
};

int srpt_cqs_init(void);
void srpt_cqs_exit(void);

void srpt_cq_pool_init(struct srpt_cq_pool *pool, struct ib_device *ibdev);
struct srpt_cq *srpt_get_cq(struct srpt_cq_pool *pool, u32 nr_cqes, void *owner);
void srpt_put_cq(struct srpt_cq_pool *pool, struct srpt_cq *cq, u32 nr_cqes);

static inline const struct srpt_cq *to_srpt_cq(const struct ib_cq *ibcq)
{
	return ibcq->cq_context;
}

#endif
