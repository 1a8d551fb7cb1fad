// SPDX-License-Identifier: GPL-2.0
/* The state machine of the passive side of a connection */

#include "state.h"
#include "trace.h"

/* An input that has no entry fails with -EINVAL, or is ignored if it came from the peer. */
static const u8 cm_next_state[CM_STATES][CM_INPUTS] = {
	[IB_CM_IDLE] = {
		[CM_LISTEN]		= IB_CM_LISTEN,
		[CM_RECV_REQ]		= IB_CM_REQ_RCVD,
	},
	[IB_CM_REQ_RCVD] = {
		[CM_SEND_REP]		= IB_CM_REP_SENT,
		[CM_SEND_REJ]		= IB_CM_IDLE,
		[CM_RECV_REJ]		= IB_CM_IDLE,
	},
	[IB_CM_REP_SENT] = {
		[CM_RECV_RTU]		= IB_CM_ESTABLISHED,
		[CM_COMM_EST]		= IB_CM_ESTABLISHED,
		[CM_RECV_MRA]		= IB_CM_REP_SENT,
		[CM_RECV_DREQ]		= IB_CM_DREQ_RCVD,
		[CM_RECV_REJ]		= IB_CM_IDLE,
		[CM_SEND_REJ]		= IB_CM_IDLE,
		[CM_TIMEOUT]		= IB_CM_IDLE,
	},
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
};

/* Cancels the retries of the REP or DREQ that awaits a response. */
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
	return cm_next_state[conn->state][input];
}

/* The one place where a state changes. Returns whether @input was allowed. */
bool ib_cm_transition(struct cm_conn *conn, enum cm_input input)
{
	enum cm_state next = cm_next_state[conn->state][input];

	lockdep_assert_held(&conn->cm->mutex);
	if (!next || next == conn->state)
		return next;

	trace_ib_cm_state(conn, input, next);
	conn->state = next;
	ib_cm_cancel_retries(conn);
	/* From here on the peer may use its ID and its QP number again. */
	if (next == IB_CM_IDLE || next == IB_CM_TIMEWAIT)
		hash_del(&conn->node);
	if (next == IB_CM_TIMEWAIT)
		queue_delayed_work(conn->cm->wq, &conn->timewait_work,
				   msecs_to_jiffies(ib_cm_time_to_ms(conn->req.ack_timeout)));
	return true;
}
