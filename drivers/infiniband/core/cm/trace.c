// SPDX-License-Identifier: GPL-2.0
/* The connection manager's tracepoints, and the names that they record */

#include "conn.h"

static const char *const cm_state_names[CM_STATES] = {
	[IB_CM_IDLE] = "IDLE",
	[IB_CM_LISTEN] = "LISTENING",
	[IB_CM_REQ_RCVD] = "REQ_RECEIVED",
	[IB_CM_REP_SENT] = "REP_SENT",
	[IB_CM_ESTABLISHED] = "ESTABLISHED",
	[IB_CM_DREQ_SENT] = "DREQ_SENT",
	[IB_CM_DREQ_RCVD] = "DREQ_RECEIVED",
	[IB_CM_TIMEWAIT] = "TIME_WAIT",
};

static const char *const cm_input_names[CM_INPUTS] = {
	[CM_LISTEN] = "LISTEN",
	[CM_SEND_REP] = "SEND_REP",
	[CM_SEND_REJ] = "SEND_REJ",
	[CM_SEND_DREQ] = "SEND_DREQ",
	[CM_SEND_DREP] = "SEND_DREP",
	[CM_RECV_REQ] = "GOT_REQ",
	[CM_RECV_MRA] = "GOT_MRA",
	[CM_RECV_REJ] = "GOT_REJ",
	[CM_RECV_RTU] = "GOT_RTU",
	[CM_COMM_EST] = "GOT_DATA",
	[CM_RECV_DREQ] = "GOT_DREQ",
	[CM_RECV_DREP] = "GOT_DREP",
	[CM_TIMEOUT] = "NO_ANSWER",
	[CM_TIMEWAIT_EXIT] = "TIME_WAIT_OVER",
};

/* Only a connection has an ID; a listener has none. */
static u64 ib_cm_service_id(const struct cm_conn *conn)
{
	return be64_to_cpu(conn->local_id ? conn->req.service_id : conn->service_id);
}

#define CREATE_TRACE_POINTS
#include "trace.h"
