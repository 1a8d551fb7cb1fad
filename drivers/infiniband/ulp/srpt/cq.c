// SPDX-License-Identifier: GPL-2.0
/*
 * One interrupt, one work item and one polling pass serve all the QPs of a CQ. Each QP
 * reserves a CQE for every request that it can hold, so none can overrun the others.
 *
 * The core's pool has no way to wait for a QP's handlers without draining the QP, which
 * needs an adapter that still answers.
 */

#include <linux/blkdev.h>
#include <linux/sched/clock.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "cq.h"

/* After this many batches the work item requeues itself, so that other work can run. */
#define SRPT_POLL_ROUNDS	16
#define SRPT_POLL_BACKLOG	3
#define SRPT_ARM_FLAGS		(IB_CQ_NEXT_COMP | IB_CQ_REPORT_MISSED_EVENTS)

/* Drivers add one, and round up to a power of two. */
#define SRPT_MIN_SHARED_CQES	(SZ_4K - 1)
#define SRPT_MAX_SHARED_CQES	(SZ_32K - 1)

static struct workqueue_struct *srpt_cq_wq;

static inline void srpt_run_handlers(struct srpt_cq *cq, int count)
{
	for (struct ib_wc *wc = cq->batch; count--; wc++)
		wc->wr_cqe->done(cq->ib, wc);
}

/* Within a plug, the responses that one QP's handlers bring about can share a doorbell. */
static noinline void srpt_run_handlers_plugged(struct srpt_cq *cq, int count)
{
	struct blk_plug plug;

	blk_start_plug(&plug);
	srpt_run_handlers(cq, count);
	blk_finish_plug(&plug);
}

/*
 * Completions arrive while the handlers run, so the CQ is armed only after an empty poll;
 * otherwise it would interrupt at once. A CQ that had a backlog is not armed but polled
 * again, after the work that its handlers have queued. That costs less than an interrupt.
 */
static void srpt_poll_work(struct work_struct *work)
{
	struct srpt_cq *cq = container_of(work, struct srpt_cq, work);
	int count, handled = 0;

	cq->pass++;
	for (int round = 0; round < SRPT_POLL_ROUNDS; round++) {
		count = ib_poll_cq(cq->ib, SRPT_POLL_BATCH, cq->batch);
		if (count <= 0) {
			WRITE_ONCE(cq->was_emptied, true);
			if (handled >= SRPT_POLL_BACKLOG)
				break;
			if (ib_req_notify_cq(cq->ib, SRPT_ARM_FLAGS) <= 0)
				return;
			continue;
		}

		cq->polled_at = local_clock();
		if (count >= SRPT_POLL_BACKLOG && cq->batch[0].qp == cq->batch[1].qp)
			srpt_run_handlers_plugged(cq, count);
		else
			srpt_run_handlers(cq, count);
		WRITE_ONCE(cq->was_emptied, count < SRPT_POLL_BATCH);
		handled += count;
		if (handled >= SRPT_POLL_BACKLOG && count < SRPT_POLL_BATCH)
			break;
	}
	queue_work(srpt_cq_wq, work);
}

/* Waits for the handlers of the completions that are in the CQ now, however busy it stays. */
static void srpt_flush_cq(struct srpt_cq *cq)
{
	for (int left = cq->ib->cqe; left >= 0; left -= SRPT_POLL_ROUNDS * SRPT_POLL_BATCH) {
		queue_work(srpt_cq_wq, &cq->work);
		flush_work(&cq->work);
		if (READ_ONCE(cq->was_emptied))
			return;
	}
}

static void srpt_cq_interrupt(struct ib_cq *ibcq, void *context)
{
	queue_work(srpt_cq_wq, &((struct srpt_cq *)context)->work);
}

/* Its QPs get events of their own. */
static void srpt_cq_error(struct ib_event *event, void *context)
{
	WRITE_ONCE(((struct srpt_cq *)context)->has_failed, true);
}

static struct srpt_cq *srpt_create_cq(struct srpt_cq_pool *pool, u32 size, u32 vector, void *owner)
{
	struct srpt_cq *cq __free(kfree) = kzalloc(sizeof(*cq), GFP_KERNEL);
	struct ib_cq_init_attr attr = { .cqe = size, .comp_vector = vector };

	if (!cq)
		return ERR_PTR(-ENOMEM);
	cq->owner = owner;
	cq->vector = vector;
	INIT_WORK(&cq->work, srpt_poll_work);
	cq->ib = ib_create_cq(pool->ibdev, srpt_cq_interrupt, srpt_cq_error, cq, &attr);
	if (IS_ERR(cq->ib))
		return ERR_CAST(cq->ib);
	ib_req_notify_cq(cq->ib, IB_CQ_NEXT_COMP);
	list_add_tail(&cq->node, &pool->cqs);
	return_ptr(cq);
}

/* A new CQ is twice as large as the vector's others together, so that there are few. */
static struct srpt_cq *srpt_find_shared_cq(struct srpt_cq_pool *pool, u32 nr_cqes, u32 vector)
{
	struct srpt_cq *cq;
	u32 size = 0;

	list_for_each_entry(cq, &pool->cqs, node) {
		if (cq->owner || cq->vector != vector || READ_ONCE(cq->has_failed))
			continue;
		if (cq->reserved + nr_cqes <= cq->ib->cqe)
			return cq;
		size += 2 * cq->ib->cqe;
	}
	size = clamp(size, SRPT_MIN_SHARED_CQES, SRPT_MAX_SHARED_CQES);
	size = min_t(u32, size, pool->ibdev->attrs.max_cqe);
	return srpt_create_cq(pool, max(size, nr_cqes), vector, NULL);
}

/* Reserves CQEs on the next vector in turn. A CQ with an @owner is not shared. */
struct srpt_cq *srpt_get_cq(struct srpt_cq_pool *pool, u32 nr_cqes, void *owner)
{
	struct srpt_cq *cq;
	u32 vector;

	guard(mutex)(&pool->mutex);
	vector = pool->next_vector++ % pool->ibdev->num_comp_vectors;
	cq = owner ? srpt_create_cq(pool, nr_cqes, vector, owner) :
		     srpt_find_shared_cq(pool, nr_cqes, vector);
	if (!IS_ERR(cq))
		cq->reserved += nr_cqes;
	return cq;
}

/*
 * For a QP that has been destroyed. No handler of its completions runs after this. Software
 * drivers leave those in the CQ, so a handler must not follow wc->qp.
 */
void srpt_put_cq(struct srpt_cq_pool *pool, struct srpt_cq *cq, u32 nr_cqes)
{
	srpt_flush_cq(cq);
	scoped_guard(mutex, &pool->mutex) {
		cq->reserved -= nr_cqes;
		if (cq->reserved)
			return;
		list_del(&cq->node);
	}
	disable_work_sync(&cq->work);
	ib_destroy_cq(cq->ib);
	kfree(cq);
}

void srpt_cq_pool_init(struct srpt_cq_pool *pool, struct ib_device *ibdev)
{
	pool->ibdev = ibdev;
	mutex_init(&pool->mutex);
	INIT_LIST_HEAD(&pool->cqs);
}

int srpt_cqs_init(void)
{
	/*
	 * Not WQ_HIGHPRI: work that a completion handler queues, as LIO does for
	 * each command, then runs on the same worker and costs no wake-up.
	 */
	srpt_cq_wq = alloc_workqueue("srpt_cq", WQ_MEM_RECLAIM | WQ_PERCPU, 0);
	return srpt_cq_wq ? 0 : -ENOMEM;
}

void srpt_cqs_exit(void)
{
	destroy_workqueue(srpt_cq_wq);
}
