// SPDX-License-Identifier: GPL-2.0
/* Round-robin scheduling of QPs, and their timers. */
#include "completion.h"
#include "datagram.h"
#include "link.h"
#include "ops.h"
#include "qp.h"
#include "receive_queue.h"
#include "requester.h"
#include "responder.h"
#include "scheduler.h"
#include "send_queue.h"

/* Bounds hcasim_run(), so that registers and cables are served during a long transfer. */
#define STEPS_PER_RUN	64

void scheduler_start(struct hcasim *hca, bool big_endian_host)
{
	struct transport *transport = hca->transport;

	*transport = (struct transport) {
		.running = true,
		.big_endian_host = big_endian_host,
		.next_qp_timer = HCASIM_NEVER,
	};
	TAILQ_INIT(&transport->runnable);
	TAILQ_INIT(&transport->held);
}

void scheduler_stop(struct hcasim *hca)
{
	completions_discard(hca);
	hca->transport->running = false;
}

static void qp_flush(struct qp *qp)
{
	if (!qp_has_queues(qp))
		return;

	sq_flush(qp);
	rq_flush(qp);
	if (qp->last_wqe_event_pending && !qp->held_completions) {
		qp->hca->ops->qp_event(qp, QP_EVENT_LAST_WQE_REACHED);
		qp->last_wqe_event_pending = false;
	}
}

static bool is_starved(const struct qp *qp)
{
	const struct qp *rival;

	if (qp->attr.service != SERVICE_MLX || !has_quirk(qp->hca, QUIRK_STARVE_SPECIAL_QPS))
		return false;
	LIST_FOREACH(rival, &qp->hca->transport->qps, link)
		if (rival->state == QP_RTS && qp_is_reliable(rival) &&
		    rival->attr.schedule_queue == qp->attr.schedule_queue &&
		    rival->sq.completed != rival->sq.posted)
			return true;
	return false;
}

static enum step qp_step(struct qp *qp)
{
	enum step result;

	if (qp->state == QP_ERROR) {
		qp_flush(qp);
		return STEP_IDLE;
	}
	if (qp->state == QP_SQ_ERROR) {
		sq_flush(qp);
		return qp->state == QP_ERROR ? STEP_DONE : STEP_IDLE;
	}
	if (qp->state == QP_SQ_DRAINING && qp->sq.completed == qp->sq.started) {
		qp->state = QP_SQ_DRAINED;
		if (qp->sqd_event_requested)
			qp->hca->ops->qp_event(qp, QP_EVENT_SQ_DRAINED);
	}

	if (!qp_is_connected(qp))
		return is_starved(qp) ? STEP_BLOCKED : datagram_step(qp);
	result = responder_step(qp);
	return result == STEP_IDLE ? requester_step(qp) : result;
}

static void run_qp_timers(struct transport *transport, u64 now)
{
	struct qp *qp;

	if (now < transport->next_qp_timer)
		return;
	transport->next_qp_timer = HCASIM_NEVER;

	LIST_FOREACH(qp, &transport->qps, link) {
		if (qp->timer <= now) {
			qp->timer = HCASIM_NEVER;
			if (qp->state != QP_ERROR)
				requester_timer(qp);
			qp_schedule(qp);
		}
		transport->next_qp_timer = min(transport->next_qp_timer, qp->timer);
	}
}

/* Steps the first QP that can make progress, and moves it to the end of the run queue. */
static bool step_next_qp(struct transport *transport)
{
	struct qp *qp = TAILQ_FIRST(&transport->runnable);

	while (qp) {
		enum step result = qp_step(qp);
		struct qp *next = TAILQ_NEXT(qp, run_link);

		if (result != STEP_BLOCKED)
			qp_unschedule(qp);
		if (result == STEP_DONE) {
			qp_schedule(qp);
			link_flush(qp->attr.port);
			return true;
		}
		qp = next;
	}
	return false;
}

u64 scheduler_run(struct hcasim *hca, u64 now)
{
	struct transport *transport = hca->transport;

	run_qp_timers(transport, now);
	for (unsigned int i = 0; i < STEPS_PER_RUN; i++)
		if (!step_next_qp(transport))
			return transport->next_qp_timer;
	return now;
}
