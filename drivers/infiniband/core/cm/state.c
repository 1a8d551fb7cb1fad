// SPDX-License-Identifier: GPL-2.0
/* The state machine of both sides of a connection */

#include "queue.h"
#include "state.h"
#include "table.h"
#include "trace.h"

/*
 * An input that has no entry fails with -EINVAL, or is ignored if it came from the peer.
 * An ID is used once, so no state is entered twice, which bounds its queue of events.
 */
static const u8 cm_next_state[CM_STATES][CM_INPUTS] = {
	[IB_CM_IDLE] = {
		[CM_LISTEN]		= IB_CM_LISTEN,
		[CM_SEND_REQ]		= IB_CM_REQ_SENT,
		[CM_RECV_REQ]		= IB_CM_REQ_RCVD,
		[CM_SEND_SIDR_REQ]	= IB_CM_SIDR_REQ_SENT,
		[CM_RECV_SIDR_REQ]	= IB_CM_SIDR_REQ_RCVD,
	},

	/* The active side */
	[IB_CM_REQ_SENT] = {
		[CM_RECV_REP]		= IB_CM_REP_RCVD,
		[CM_RECV_MRA]		= IB_CM_MRA_REQ_RCVD,
		[CM_RECV_REJ]		= IB_CM_IDLE,
		[CM_SEND_REJ]		= IB_CM_IDLE,
		[CM_TIMEOUT]		= IB_CM_IDLE,
	},
	[IB_CM_MRA_REQ_RCVD] = {
		[CM_RECV_REP]		= IB_CM_REP_RCVD,
		[CM_RECV_REJ]		= IB_CM_IDLE,
		[CM_SEND_REJ]		= IB_CM_IDLE,
		[CM_TIMEOUT]		= IB_CM_IDLE,
	},
	[IB_CM_REP_RCVD] = {
		[CM_SEND_RTU]		= IB_CM_ESTABLISHED,
		[CM_SEND_REJ]		= IB_CM_IDLE,
		[CM_RECV_REJ]		= IB_CM_TIMEWAIT,
	},

	/* The passive side */
	[IB_CM_REQ_RCVD] = {
		[CM_SEND_REP]		= IB_CM_REP_SENT,
		[CM_SEND_REJ]		= IB_CM_IDLE,
		[CM_RECV_REJ]		= IB_CM_IDLE,
	},
	[IB_CM_REP_SENT] = {
		[CM_RECV_RTU]		= IB_CM_ESTABLISHED,
		[CM_COMM_EST]		= IB_CM_ESTABLISHED,
		[CM_RECV_MRA]		= IB_CM_MRA_REP_RCVD,
		[CM_RECV_DREQ]		= IB_CM_DREQ_RCVD,
		[CM_RECV_REJ]		= IB_CM_IDLE,
		[CM_SEND_REJ]		= IB_CM_IDLE,
		[CM_TIMEOUT]		= IB_CM_IDLE,
	},
	[IB_CM_MRA_REP_RCVD] = {
		[CM_RECV_RTU]		= IB_CM_ESTABLISHED,
		[CM_COMM_EST]		= IB_CM_ESTABLISHED,
		[CM_RECV_DREQ]		= IB_CM_DREQ_RCVD,
		[CM_RECV_REJ]		= IB_CM_IDLE,
		[CM_SEND_REJ]		= IB_CM_IDLE,
		[CM_TIMEOUT]		= IB_CM_IDLE,
	},

	/* Both sides */
	[IB_CM_ESTABLISHED] = {
		[CM_SEND_DREQ]		= IB_CM_DREQ_SENT,
		[CM_RECV_DREQ]		= IB_CM_DREQ_RCVD,
		[CM_RECV_REJ]		= IB_CM_TIMEWAIT,
	},
	[IB_CM_DREQ_SENT] = {
		[CM_RECV_DREP]		= IB_CM_TIMEWAIT,
		[CM_RECV_DREQ]		= IB_CM_DREQ_RCVD,
		[CM_RECV_REJ]		= IB_CM_TIMEWAIT,
		[CM_TIMEOUT]		= IB_CM_TIMEWAIT,
	},
	[IB_CM_DREQ_RCVD] = {
		[CM_SEND_DREP]		= IB_CM_TIMEWAIT,
	},
	[IB_CM_TIMEWAIT] = {
		[CM_TIMEWAIT_EXIT]	= IB_CM_IDLE,
	},

	/* Service ID resolution */
	[IB_CM_SIDR_REQ_SENT] = {
		[CM_RECV_SIDR_REP]	= IB_CM_IDLE,
		[CM_TIMEOUT]		= IB_CM_IDLE,
	},
	[IB_CM_SIDR_REQ_RCVD] = {
		[CM_SEND_SIDR_REP]	= IB_CM_IDLE,
	},
};

/* Cancels the retries of the message that awaits a response. */
void ib_cm_cancel_retries(struct cm_conn *conn)
{
	lockdep_assert_held(&conn->cm->mutex);
	if (conn->pending_mad)
		ib_cancel_mad(conn->pending_mad);
	conn->pending_mad = NULL;
}

bool ib_cm_can_transition(const struct cm_conn *conn, enum cm_input input)
{
	lockdep_assert_held(&conn->cm->mutex);
	return cm_next_state[conn->state][input] && !conn->has_ended;
}

/* The one place where a state changes. Returns whether @input was allowed. */
bool ib_cm_transition(struct cm_conn *conn, enum cm_input input)
{
	enum cm_state next = cm_next_state[conn->state][input];

	if (!ib_cm_can_transition(conn, input))
		return false;
	trace_ib_cm_state(conn, input, next);
	WRITE_ONCE(conn->state, next);
	conn->has_ended = next == IB_CM_IDLE;

	if (input != CM_RECV_MRA)
		ib_cm_cancel_retries(conn);
	if (next == IB_CM_IDLE || next == IB_CM_TIMEWAIT)
		ib_cm_unhash_remote(conn);
	if (next == IB_CM_TIMEWAIT) {
		refcount_inc(&conn->refcount);
		queue_delayed_work(conn->cm->wq, &conn->timewait_work,
				   msecs_to_jiffies(ib_cm_time_to_ms(conn->qp.ack_timeout)));
	}
	return true;
}

/* Applies an input, and if that is allowed queues the consumer's event. */
bool ib_cm_report(struct cm_conn *conn, enum cm_input input, struct cm_event *event,
		  enum ib_cm_event_type type)
{
	if (!conn || !ib_cm_transition(conn, input))
		return false;
	ib_cm_queue_event(conn, event, type);
	return true;
}
