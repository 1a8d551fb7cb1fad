// SPDX-License-Identifier: GPL-2.0
/* Work completions, which a fault can delay or lose before the chip writes their CQEs. */
#include <stdlib.h>
#include <sys/queue.h>

#include "core/hca.h"

#include "completion.h"
#include "ops.h"
#include "qp.h"

struct held_completion {
	struct qp *qp;
	struct completion completion;
	TAILQ_ENTRY(held_completion) link;
};

static const char *const status_names[] = {
	[WC_LOC_LEN_ERR]	= "local length error",
	[WC_LOC_QP_OP_ERR]	= "local QP operation error",
	[WC_LOC_PROT_ERR]	= "local protection error",
	[WC_BAD_RESP_ERR]	= "bad response error",
	[WC_REM_INV_REQ_ERR]	= "remote invalid request error",
	[WC_REM_ACCESS_ERR]	= "remote access error",
	[WC_REM_OP_ERR]		= "remote operation error",
	[WC_RETRY_EXC_ERR]	= "transport retry counter exceeded",
	[WC_RNR_RETRY_EXC_ERR]	= "RNR retry counter exceeded",
};

static void completion_write(struct qp *qp, const struct completion *completion, bool reserved)
{
	if (!qp->hca->ops->write_cqe(qp, completion, reserved))
		qp_fatal(qp);
}

static void completion_hold(struct qp *qp, const struct completion *completion)
{
	struct held_completion *held;

	if (!qp->hca->ops->reserve_cqe(qp, completion)) {
		qp_fatal(qp);
		return;
	}
	held = zalloc(1, sizeof(*held));
	*held = (struct held_completion) { .qp = qp, .completion = *completion };
	TAILQ_INSERT_TAIL(&qp->hca->transport->held, held, link);
	qp->held_completions++;
}

void qp_complete(struct qp *qp, struct completion completion)
{
	struct hcasim *hca = qp->hca;

	if (completion.status && completion.status != WC_WR_FLUSH_ERR)
		note(hca, "the %s WQE %#x of QP %#x fails: %s",
		     completion.is_send ? "send" : "receive", completion.wqe_id,
		     qp->qpn, status_names[completion.status]);

	if (completion.status == WC_WR_FLUSH_ERR && hca->faults.flushes_to_lose)
		hca->faults.flushes_to_lose--;
	else if (hca->faults.hold_completions || !TAILQ_EMPTY(&hca->transport->held))
		completion_hold(qp, &completion);
	else
		completion_write(qp, &completion, false);
}

/* Writes the held completions of one QP, or with NULL those of all. */
void completions_release(struct hcasim *hca, const struct qp *only)
{
	struct held_completion *next = TAILQ_FIRST(&hca->transport->held);

	while (next) {
		struct held_completion *held = next;

		next = TAILQ_NEXT(held, link);
		if (only && held->qp != only)
			continue;
		TAILQ_REMOVE(&hca->transport->held, held, link);
		held->qp->held_completions--;
		completion_write(held->qp, &held->completion, true);
		qp_schedule(held->qp);
		free(held);
	}
}

void completions_discard(struct hcasim *hca)
{
	struct held_completion *next = TAILQ_FIRST(&hca->transport->held);

	while (next) {
		struct held_completion *held = next;

		next = TAILQ_NEXT(held, link);
		free(held);
	}
	TAILQ_INIT(&hca->transport->held);
}
