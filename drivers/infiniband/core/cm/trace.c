// SPDX-License-Identifier: GPL-2.0
/* The connection manager's tracepoints, and the names that they record */

#include "conn.h"

static const char *const cm_state_names[CM_STATES] = {
	[CM_IDLE] = "IDLE",
	[CM_LISTENING] = "LISTENING",
	[CM_REQ_RECEIVED] = "REQ_RECEIVED",
	[CM_REP_SENT] = "REP_SENT",
	[CM_ESTABLISHED] = "ESTABLISHED",
	[CM_DREQ_SENT] = "DREQ_SENT",
	[CM_DREQ_RECEIVED] = "DREQ_RECEIVED",
	[CM_TIME_WAIT] = "TIME_WAIT",
};

static const char *const cm_input_names[CM_INPUTS] = {
	[CM_LISTEN] = "LISTEN",
	[CM_SEND_REP] = "SEND_REP",
	[CM_SEND_REJ] = "SEND_REJ",
	[CM_SEND_DREQ] = "SEND_DREQ",
	[CM_SEND_DREP] = "SEND_DREP",
	[CM_GOT_REQ] = "GOT_REQ",
	[CM_GOT_MRA] = "GOT_MRA",
	[CM_GOT_REJ] = "GOT_REJ",
	[CM_GOT_RTU] = "GOT_RTU",
	[CM_GOT_DATA] = "GOT_DATA",
	[CM_GOT_DREQ] = "GOT_DREQ",
	[CM_GOT_DREP] = "GOT_DREP",
	[CM_NO_ANSWER] = "NO_ANSWER",
	[CM_TIME_WAIT_OVER] = "TIME_WAIT_OVER",
};

/* Only a connection has an ID; a listener has none. */
static u64 service_of(const struct cm_conn *conn)
{
	return be64_to_cpu(conn->local_id ? conn->req.service_id : conn->service_id);
}

#define CREATE_TRACE_POINTS
#include "trace.h"
