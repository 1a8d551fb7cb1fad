// SPDX-License-Identifier: GPL-2.0
/*
 * A stopped adapter completes nothing, yet clients wait for their requests
 * before they let go of it. So the driver flushes the work queues in its place.
 */

#include "mthca.h"

static void link_queue(struct mthca_wq *wq, struct mthca_cq *cq)
{
	unsigned long flags;

	spin_lock_irqsave(&cq->lock, flags);
	list_add_tail(&wq->cq_node, &cq->queues);
	spin_unlock_irqrestore(&cq->lock, flags);
}

static void unlink_queue(struct mthca_wq *wq, struct mthca_cq *cq)
{
	unsigned long flags;

	spin_lock_irqsave(&cq->lock, flags);
	list_del(&wq->cq_node);
	spin_unlock_irqrestore(&cq->lock, flags);
}

void mthca_link_to_cqs(struct mthca_qp *qp)
{
	link_queue(&qp->sq, to_mthca_cq(qp->ib.send_cq));
	link_queue(&qp->rq, to_mthca_cq(qp->ib.recv_cq));
}

void mthca_unlink_from_cqs(struct mthca_qp *qp)
{
	unlink_queue(&qp->sq, to_mthca_cq(qp->ib.send_cq));
	unlink_queue(&qp->rq, to_mthca_cq(qp->ib.recv_cq));
}

/* Returns whether the queue had a request left. With a NULL @wc, it stays there. */
static bool flush_one(struct mthca_wq *wq, struct ib_wc *wc)
{
	bool found;

	spin_lock(&wq->lock);
	found = wq->tail != wq->head;
	if (found && wc)
		*wc = (struct ib_wc){
			.wr_id = wq->wr_ids[wq->tail++ & (wq->size - 1)],
			.qp = &wq->qp->ib,
			.status = IB_WC_WR_FLUSH_ERR,
		};
	spin_unlock(&wq->lock);
	return found;
}

/* Fills at most @max entries of @wc, and returns how many. */
int mthca_poll_flushed(struct mthca_cq *cq, int max, struct ib_wc *wc)
{
	struct mthca_wq *wq;
	int count = 0;

	lockdep_assert_held(&cq->lock);
	list_for_each_entry(wq, &cq->queues, cq_node)
		while (count < max && flush_one(wq, &wc[count]))
			count++;
	return count;
}

static bool event_is_due(struct mthca_cq *cq)
{
	struct mthca_wq *wq;
	bool due = false;

	spin_lock_irq(&cq->lock);
	list_for_each_entry(wq, &cq->queues, cq_node)
		due |= flush_one(wq, NULL);
	spin_unlock_irq(&cq->lock);
	return due && xchg(&cq->armed, false);
}

/* Stands in for the completion interrupt. */
void mthca_announce_flushes(struct work_struct *work)
{
	struct mthca_dev *dev = container_of(work, struct mthca_dev, flush_work);
	unsigned long number;
	struct mthca_cq *cq;

	xa_for_each(&dev->tables[MTHCA_CQC].objects, number, cq) {
		local_bh_disable();
		if (event_is_due(cq))
			cq->ib.comp_handler(&cq->ib, cq->ib.cq_context);
		local_bh_enable();
	}
}

/* Any context. Until DMA has stopped, requests stay the adapter's. */
void mthca_schedule_flush(struct mthca_dev *dev)
{
	/* The caller's request or arming, then the state; pairs with queue_work() at the stop */
	smp_mb();
	if (READ_ONCE(dev->state) == MTHCA_STOPPED)
		queue_work(system_unbound_wq, &dev->flush_work);
}
