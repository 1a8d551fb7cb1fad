// SPDX-License-Identifier: GPL-2.0
/* Polling an EQ, and dispatching its events */

#include "../dev.h"
#include "../fw/hcr.h"
#include "../prm/eq.h"
#include "cq.h"
#include "event.h"
#include "qp.h"
#include "srq.h"

/* Returns NULL for a queue that has just been destroyed; its event is dropped. */
static void *mthca_eqe_object(struct mthca_dev *dev, enum mthca_table_id id,
			      const struct mthca_eqe *eqe)
{
	return mthca_table_find(&dev->tables[id], be32_to_cpu(eqe->object) & MTHCA_NUMBER);
}

/* Most events are for the same CQ as the one before, which saves a table lookup. */
static void mthca_completion_event(struct mthca_eq *eq, const struct mthca_eqe *eqe)
{
	struct mthca_cq *cq = READ_ONCE(eq->last_cq);

	if (!cq || cq->cqn != (be32_to_cpu(eqe->object) & MTHCA_NUMBER)) {
		cq = mthca_eqe_object(eq->dev, MTHCA_CQC, eqe);
		if (!cq)
			return;
		WRITE_ONCE(eq->last_cq, cq);
	}
	eq->dev->gen->cq_fired(eq, cq);
	cq->ib.comp_handler(&cq->ib, cq->ib.cq_context);
}

static void mthca_cq_error_event(struct mthca_dev *dev, const struct mthca_eqe *eqe)
{
	struct ib_event event = { .device = &dev->ib, .event = IB_EVENT_CQ_ERR };
	bool overrun = FIELD_GET(EQE_STATUS, be32_to_cpu(eqe->detail)) == EQE_CQ_OVERRUN;
	struct mthca_cq *cq = mthca_eqe_object(dev, MTHCA_CQC, eqe);

	if (!cq)
		return;
	mthca_warn_limited(&dev->hca, "error on CQ 0x%x: %s\n", cq->cqn,
			   overrun ? "overrun" : "access violation");
	event.element.cq = &cq->ib;
	if (cq->ib.event_handler)
		cq->ib.event_handler(&event, cq->ib.cq_context);
}

static void mthca_qp_async_event(struct mthca_dev *dev, const struct mthca_eqe *eqe,
				 enum ib_event_type type)
{
	struct mthca_qp *qp = mthca_eqe_object(dev, MTHCA_QPC, eqe);

	if (qp)
		mthca_dispatch_qp_event(qp, type);
}

static void mthca_srq_async_event(struct mthca_dev *dev, const struct mthca_eqe *eqe,
				  enum ib_event_type type)
{
	struct ib_event event = { .device = &dev->ib, .event = type };
	struct mthca_srq *srq = mthca_eqe_object(dev, MTHCA_SRQC, eqe);

	if (!srq || !srq->ib.event_handler)
		return;
	event.element.srq = &srq->ib;
	srq->ib.event_handler(&event, srq->ib.srq_context);
}

static void mthca_port_change_event(struct mthca_dev *dev, const struct mthca_eqe *eqe)
{
	bool active = eqe->subtype == EQE_PORT_ACTIVE;

	mthca_dispatch_port_event(dev, FIELD_GET(EQE_PORT, be32_to_cpu(eqe->detail)),
				  active ? IB_EVENT_PORT_ACTIVE : IB_EVENT_PORT_ERR);
}

static noinline void mthca_other_event(struct mthca_dev *dev, const struct mthca_eqe *eqe)
{
	switch (eqe->type) {
	case MTHCA_EVENT_COMMAND:
		return mthca_hcr_event(&dev->hcr, eqe);
	case MTHCA_EVENT_PORT_CHANGE:
		return mthca_port_change_event(dev, eqe);
	case MTHCA_EVENT_CQ_ERROR:
		return mthca_cq_error_event(dev, eqe);
	case MTHCA_EVENT_PATH_MIGRATED:
		return mthca_qp_async_event(dev, eqe, IB_EVENT_PATH_MIG);
	case MTHCA_EVENT_PATH_MIG_FAILED:
		return mthca_qp_async_event(dev, eqe, IB_EVENT_PATH_MIG_ERR);
	case MTHCA_EVENT_COMM_EST:
		return mthca_qp_async_event(dev, eqe, IB_EVENT_COMM_EST);
	case MTHCA_EVENT_SQ_DRAINED:
		return mthca_qp_async_event(dev, eqe, IB_EVENT_SQ_DRAINED);
	case MTHCA_EVENT_QP_FATAL:
		return mthca_qp_async_event(dev, eqe, IB_EVENT_QP_FATAL);
	case MTHCA_EVENT_INVALID_REQUEST:
		return mthca_qp_async_event(dev, eqe, IB_EVENT_QP_REQ_ERR);
	case MTHCA_EVENT_ACCESS_VIOLATION:
		return mthca_qp_async_event(dev, eqe, IB_EVENT_QP_ACCESS_ERR);
	case MTHCA_EVENT_LAST_WQE:
		return mthca_qp_async_event(dev, eqe, IB_EVENT_QP_LAST_WQE_REACHED);
	case MTHCA_EVENT_SRQ_FATAL:
		return mthca_srq_async_event(dev, eqe, IB_EVENT_SRQ_ERR);
	case MTHCA_EVENT_SRQ_LIMIT:
		return mthca_srq_async_event(dev, eqe, IB_EVENT_SRQ_LIMIT_REACHED);
	case MTHCA_EVENT_CATASTROPHIC:
		/* The health poll finds it in the error buffer. */
		return;
	default:
		mthca_warn_limited(&dev->hca, "unexpected event 0x%02x, subtype 0x%02x\n",
				   eqe->type, eqe->subtype);
	}
}

/* This is an MMIO write, so the adapter sees the owner bits before the new consumer index. */
static void mthca_eq_update_ci(struct mthca_eq *eq)
{
	eq->dev->gen->set_eq_ci(eq);
}

/* Returns true if there was an EQE. The caller arms the EQ. */
bool mthca_poll_eq(struct mthca_eq *eq)
{
	u32 start = eq->cons_index;

	for (;;) {
		struct mthca_eqe *eqe = mthca_eqe_at(eq, eq->cons_index);

		if (READ_ONCE(eqe->owner) & MTHCA_OWNER_HARDWARE)
			break;
		/* Read the owner bit before the rest of the entry. */
		dma_rmb();
		if (likely(eqe->type == MTHCA_EVENT_COMPLETION))
			mthca_completion_event(eq, eqe);
		else
			mthca_other_event(eq->dev, eqe);
		WRITE_ONCE(eqe->owner, MTHCA_OWNER_HARDWARE);
		if (++eq->cons_index % MTHCA_EQ_SLACK == 0)
			mthca_eq_update_ci(eq);
	}

	if (eq->cons_index == start)
		return false;
	mthca_eq_update_ci(eq);
	return true;
}
