// SPDX-License-Identifier: GPL-2.0
/*
 * Flushing work queues in software. A stopped adapter completes nothing, yet
 * clients wait for their work requests before they detach.
 */

#include "../dev.h"
#include "cq.h"
#include "flush.h"
#include "qp.h"
#include "wq.h"

static void mthca_link_wq_to_cq(struct mthca_wq *wq, struct mthca_cq *cq)
{
	unsigned long flags;

	spin_lock_irqsave(&cq->lock, flags);
	list_add_tail(&wq->cq_node, &cq->queues);
	spin_unlock_irqrestore(&cq->lock, flags);
}

static void mthca_unlink_wq_from_cq(struct mthca_wq *wq, struct mthca_cq *cq)
{
	unsigned long flags;

	spin_lock_irqsave(&cq->lock, flags);
	list_del(&wq->cq_node);
	spin_unlock_irqrestore(&cq->lock, flags);
}

void mthca_link_to_cqs(struct mthca_qp *qp)
{
	mthca_link_wq_to_cq(&qp->sq, to_mthca_cq(qp->ib.send_cq));
	mthca_link_wq_to_cq(&qp->rq, to_mthca_cq(qp->ib.recv_cq));
}

void mthca_unlink_from_cqs(struct mthca_qp *qp)
{
	mthca_unlink_wq_from_cq(&qp->sq, to_mthca_cq(qp->ib.send_cq));
	mthca_unlink_wq_from_cq(&qp->rq, to_mthca_cq(qp->ib.recv_cq));
}

/* Returns true if a WQE is outstanding. Completes it into @wc, unless that is NULL. */
static bool mthca_flush_wqe(struct mthca_wq *wq, struct ib_wc *wc)
{
	bool found;

	spin_lock(&wq->lock);
	found = wq->tail != wq->head;
	if (found && wc)
		*wc = (struct ib_wc){
			.wr_id = wq->wr_ids[wq->tail++ & (wq->size - 1)],
			.qp = wq->ibqp,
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
		while (count < max && mthca_flush_wqe(wq, &wc[count]))
			count++;
	return count;
}

static bool mthca_flush_event_is_due(struct mthca_cq *cq)
{
	struct mthca_wq *wq;
	bool due = false;

	spin_lock_irq(&cq->lock);
	list_for_each_entry(wq, &cq->queues, cq_node)
		due |= mthca_flush_wqe(wq, NULL);
	spin_unlock_irq(&cq->lock);
	return due && xchg(&cq->armed, false);
}

/* Calls the handler of each armed CQ that has WQEs to flush, as an interrupt would. */
void mthca_flush_work(struct work_struct *work)
{
	struct mthca_dev *dev = container_of(work, struct mthca_dev, hca.flush_work);
	unsigned long number;
	struct mthca_cq *cq;

	xa_for_each(&dev->tables[MTHCA_CQC].objects, number, cq) {
		local_bh_disable();
		if (mthca_flush_event_is_due(cq))
			cq->ib.comp_handler(&cq->ib, cq->ib.cq_context);
		local_bh_enable();
	}
}
