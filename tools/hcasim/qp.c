// SPDX-License-Identifier: GPL-2.0
/* Running QPs: whose turn it is, timers, the error state, and where a packet goes. */
#include "queue.h"

/* Bounds hcasim_run(), so that registers and cables are served during a long transfer. */
#define STEPS_PER_RUN	64

/* Mem-free, a receive posted to a QP in error rings no doorbell, so its record is polled. */
#define FLUSH_INTERVAL	(2 * MILLISECOND)

struct qp *qp_of_doorbell(struct hcasim *hca, u32 uar, u32 qpn)
{
	struct qp *qp = (struct qp *)object_find(hca, OBJECT_QP, qpn);

	if (qp && qp->sq.slots && qp_get(qp, QPC_UAR) == uar)
		return qp;
	violation(hca, "doorbell for QP %#x, which is in RESET or not on UAR %u", qpn, uar);
	return NULL;
}

void qp_schedule(struct qp *qp)
{
	if (!qp->runnable)
		TAILQ_INSERT_TAIL(&qp->hca->state.open.runnable, qp, run_link);
	qp->runnable = true;
}

void qp_unschedule(struct qp *qp)
{
	if (qp->runnable)
		TAILQ_REMOVE(&qp->hca->state.open.runnable, qp, run_link);
	qp->runnable = false;
}

void qp_set_timer(struct qp *qp, u64 delay)
{
	struct open_state *open = &qp->hca->state.open;

	qp->timer = hca_now(qp->hca) + delay;
	open->next_qp_timer = min(open->next_qp_timer, qp->timer);
}

void qp_enter_error(struct qp *qp)
{
	if (qp->state == QP_ERROR)
		return;
	qp->state = QP_ERROR;
	qp->timer = HCASIM_NEVER;
	qp->owes_last_wqe_event = qp->rq.srq;
	qp_schedule(qp);
}

/* An error that no CQE can report. */
void qp_fatal(struct qp *qp)
{
	if (qp->state != QP_ERROR)
		event_object(qp->hca, EVENT_QP_FATAL, qp->object.number, 0);
	qp_enter_error(qp);
}

bool qp_read_ring(struct qp *qp, u32 address, u8 *data, size_t length)
{
	struct span span = {
		.pd = qp_get(qp, QPC_PD),
		.key = qp_get(qp, QPC_WQE_LKEY),
		.address = (u64)qp_get(qp, QPC_WQE_BASE_HIGH) << 32 | address,
		.length = length,
	};

	return region_read(qp->hca, span, LOCAL_READ, data);
}

/* Sends to a connected QP's peer. */
void qp_send(struct qp *qp, struct packet *packet)
{
	packet->pkey = qp_pkey(qp);
	packet->dest_qp = qp_get(qp, QPC_REMOTE_QPN);
	link_address(qp_port(qp), qp->context + QPC_PATH, packet);
	link_send(qp_port(qp), packet);
}

static void receive_connected(struct qp *qp, const struct packet *packet)
{
	if (!pkeys_match(packet->pkey, qp_pkey(qp))) {
		port_count_violation(qp_port(qp), PORTINFO_PKEY_VIOLATIONS);
		return;
	}
	if (packet->slid != qp_get(qp, QPC_REMOTE_LID))
		return;

	if (packet_traits(packet->opcode) & (IS_ACK | IS_ATOMIC_ACK | IS_READ_DATA))
		requester_receive(qp, packet);
	else
		responder_receive(qp, packet);
	qp_schedule(qp);
}

static struct qp *destination(struct port *port, u32 dest_qp)
{
	const u32 *special_qpn = port->hca->state.open.special_qpn;
	bool special = dest_qp < SPECIAL_QPS;
	struct qp *qp;

	if (special)
		dest_qp = special_qpn[dest_qp] + port->number - 1;
	qp = (struct qp *)object_find(port->hca, OBJECT_QP, dest_qp);
	if (!qp || !qp_receives(qp) || qp_port(qp) != port ||
	    special != (qp_get(qp, QPC_SERVICE) == SERVICE_MLX))
		return NULL;
	return qp;
}

static bool is_connected(const struct qp *qp)
{
	return qp_get(qp, QPC_SERVICE) <= SERVICE_UC;
}

void qp_deliver(struct port *port, u32 qpn, const struct packet *packet)
{
	struct qp *qp = destination(port, qpn);

	if (!qp)
		return;
	if (!is_connected(qp)) {
		if (packet_traits(packet->opcode) & HAS_DETH)
			datagram_receive(qp, packet);
	} else if (qp_is_reliable(qp) ? packet->opcode < UC_OPCODES : opcode_is_uc(packet->opcode)) {
		receive_connected(qp, packet);
	}
}

static void flush_sends(struct qp *qp)
{
	while (qp->sq.completed != qp->sq.posted)
		sq_complete(qp, SYNDROME_FLUSHED);
}

static void flush(struct qp *qp)
{
	/* A QP that went from RESET straight to ERROR has no queues. */
	if (!qp->sq.slots)
		return;

	flush_sends(qp);
	rq_flush(qp);
	if (qp->owes_last_wqe_event && !qp->held_completions) {
		event_object(qp->hca, EVENT_LAST_WQE, qp->object.number, 0);
		qp->owes_last_wqe_event = false;
	}
	if (!qp->rq.srq && !is_tavor(qp->hca))
		qp_set_timer(qp, FLUSH_INTERVAL);
}

static enum step step(struct qp *qp)
{
	enum step result;

	if (qp->state == QP_ERROR) {
		flush(qp);
		return STEP_IDLE;
	}
	if (qp->state == QP_SQ_ERROR) {
		flush_sends(qp);
		return qp->state == QP_ERROR ? STEP_DONE : STEP_IDLE;
	}
	if (qp->state == QP_SQ_DRAINING && qp->sq.completed == qp->sq.started) {
		qp->state = QP_SQ_DRAINED;
		if (qp->wants_drained_event)
			event_object(qp->hca, EVENT_SQ_DRAINED, qp->object.number, 0);
	}

	if (!is_connected(qp))
		return datagram_step(qp);
	result = responder_step(qp);
	return result == STEP_IDLE ? requester_step(qp) : result;
}

static void run_timers(struct open_state *open, u64 now)
{
	struct object *object;

	if (now < open->next_qp_timer)
		return;
	open->next_qp_timer = HCASIM_NEVER;

	LIST_FOREACH(object, &open->tables[OBJECT_QP].objects, link) {
		struct qp *qp = (struct qp *)object;

		if (qp->timer <= now) {
			qp->timer = HCASIM_NEVER;
			if (qp->state != QP_ERROR)
				requester_timer(qp);
			qp_schedule(qp);
		}
		open->next_qp_timer = min(open->next_qp_timer, qp->timer);
	}
}

/* Gives one turn to the first QP that can use it, and sends that QP to the back. */
static bool step_any(struct open_state *open)
{
	struct qp *qp = TAILQ_FIRST(&open->runnable);

	while (qp) {
		enum step result = step(qp);
		struct qp *next = TAILQ_NEXT(qp, run_link);

		if (result != STEP_BLOCKED)
			qp_unschedule(qp);
		if (result == STEP_DONE) {
			qp_schedule(qp);
			link_flush(qp_port(qp));
			return true;
		}
		qp = next;
	}
	return false;
}

u64 qp_run(struct hcasim *hca, u64 now)
{
	struct open_state *open = &hca->state.open;

	run_timers(open, now);
	for (unsigned int i = 0; i < STEPS_PER_RUN; i++)
		if (!step_any(open))
			return open->next_qp_timer;
	return now;
}
