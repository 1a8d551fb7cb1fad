// SPDX-License-Identifier: GPL-2.0
/* The state machine of the passive side of a connection */

#include "state.h"
#include "trace.h"

/* An input that has no entry is refused, or ignored if it came from the peer. */
static const u8 cm_next_state[CM_STATES][CM_INPUTS] = {
	[CM_IDLE] = {
		[CM_LISTEN]		= CM_LISTENING,
		[CM_GOT_REQ]		= CM_REQ_RECEIVED,
	},
	[CM_REQ_RECEIVED] = {
		[CM_SEND_REP]		= CM_REP_SENT,
		[CM_SEND_REJ]		= CM_IDLE,
		[CM_GOT_REJ]		= CM_IDLE,
	},
	[CM_REP_SENT] = {
		[CM_GOT_RTU]		= CM_ESTABLISHED,
		[CM_GOT_DATA]		= CM_ESTABLISHED,
		[CM_GOT_MRA]		= CM_REP_SENT,
		[CM_GOT_DREQ]		= CM_DREQ_RECEIVED,
		[CM_GOT_REJ]		= CM_IDLE,
		[CM_SEND_REJ]		= CM_IDLE,
		[CM_NO_ANSWER]		= CM_IDLE,
	},
	[CM_ESTABLISHED] = {
		[CM_SEND_DREQ]		= CM_DREQ_SENT,
		[CM_GOT_DREQ]		= CM_DREQ_RECEIVED,
		[CM_GOT_REJ]		= CM_TIME_WAIT,
	},
	[CM_DREQ_SENT] = {
		[CM_GOT_DREP]		= CM_TIME_WAIT,
		[CM_GOT_DREQ]		= CM_DREQ_RECEIVED,
		[CM_GOT_REJ]		= CM_TIME_WAIT,
		[CM_NO_ANSWER]		= CM_TIME_WAIT,
	},
	[CM_DREQ_RECEIVED] = {
		[CM_SEND_DREP]		= CM_TIME_WAIT,
	},
	[CM_TIME_WAIT] = {
		[CM_TIME_WAIT_OVER]	= CM_IDLE,
	},
};

/* Cancels the retries of the REP or DREQ that awaits a response. */
void cm_stop_repeating(struct cm_conn *conn)
{
	lockdep_assert_held(&conn->cm->mutex);
	if (conn->repeating)
		ib_cancel_mad(conn->repeating);
	conn->repeating = NULL;
}

bool cm_allows(const struct cm_conn *conn, enum cm_input input)
{
	lockdep_assert_held(&conn->cm->mutex);
	return cm_next_state[conn->state][input];
}

/* The one place where a state changes. Returns whether @input was allowed. */
bool cm_advance(struct cm_conn *conn, enum cm_input input)
{
	enum cm_state next = cm_next_state[conn->state][input];

	lockdep_assert_held(&conn->cm->mutex);
	if (!next || next == conn->state)
		return next;

	trace_ib_cm_state(conn, input, next);
	conn->state = next;
	cm_stop_repeating(conn);
	/* From here on the peer may use its ID and its QP number again. */
	if (next == CM_IDLE || next == CM_TIME_WAIT)
		hash_del(&conn->node);
	if (next == CM_TIME_WAIT)
		queue_delayed_work(conn->cm->wq, &conn->time_wait_work,
				   msecs_to_jiffies(cm_time_to_ms(conn->req.ack_timeout)));
	return true;
}
