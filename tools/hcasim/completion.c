// SPDX-License-Identifier: GPL-2.0
/* The way of a completion from its QP to its CQ, on which a fault can delay or lose it. */
#include <stdlib.h>

#include "queue.h"

struct held_completion {
	struct qp *qp;
	struct cq *cq;
	struct completion completion;
	TAILQ_ENTRY(held_completion) link;
};

static void deliver(struct qp *qp, struct cq *cq, const struct completion *completion)
{
	if (!cq_add(qp->hca, cq, completion))
		qp_fatal(qp);
}

static void hold(struct qp *qp, struct cq *cq, const struct completion *completion)
{
	struct held_completion *held;

	if (!cq_reserve(qp->hca, cq)) {
		qp_fatal(qp);
		return;
	}
	held = zalloc(1, sizeof(*held));
	*held = (struct held_completion) { .qp = qp, .cq = cq, .completion = *completion };
	TAILQ_INSERT_TAIL(&qp->hca->state.open.held, held, link);
	qp->held_completions++;
}

void qp_complete(struct qp *qp, struct cq *cq, struct completion completion)
{
	struct hcasim *hca = qp->hca;

	if (completion.syndrome && completion.syndrome != SYNDROME_FLUSHED)
		note(hca, "the %s WQE at %#x of QP %#x fails with syndrome %#04x",
		     completion.is_send ? "send" : "receive", completion.wqe_address,
		     qp->object.number, completion.syndrome);
	completion.qpn = qp->object.number;

	if (completion.syndrome == SYNDROME_FLUSHED && hca->faults.flushes_to_lose)
		hca->faults.flushes_to_lose--;
	else if (hca->faults.hold_completions || !TAILQ_EMPTY(&hca->state.open.held))
		hold(qp, cq, &completion);
	else
		deliver(qp, cq, &completion);
}

/* Writes the held completions of one QP, or with NULL those of all. */
void completions_release(struct hcasim *hca, const struct qp *only)
{
	struct held_completion *next = TAILQ_FIRST(&hca->state.open.held);

	while (next) {
		struct held_completion *held = next;

		next = TAILQ_NEXT(held, link);
		if (only && held->qp != only)
			continue;
		TAILQ_REMOVE(&hca->state.open.held, held, link);
		held->cq->reserved--;
		held->qp->held_completions--;
		deliver(held->qp, held->cq, &held->completion);
		qp_schedule(held->qp);
		free(held);
	}
}

void completions_discard(struct hcasim *hca)
{
	struct held_completion *next = TAILQ_FIRST(&hca->state.open.held);

	while (next) {
		struct held_completion *held = next;

		next = TAILQ_NEXT(held, link);
		free(held);
	}
	TAILQ_INIT(&hca->state.open.held);
}
