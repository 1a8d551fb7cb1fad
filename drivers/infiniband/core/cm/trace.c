// SPDX-License-Identifier: GPL-2.0
/* The connection manager's tracepoints, and the names that they record */

#include "conn.h"

static const char *const cm_state_names[CM_STATES] = {
	[IB_CM_IDLE] = "IDLE",
	[IB_CM_LISTEN] = "LISTEN",
	[IB_CM_REQ_SENT] = "REQ_SENT",
	[IB_CM_MRA_REQ_RCVD] = "MRA_REQ_RCVD",
	[IB_CM_REP_RCVD] = "REP_RCVD",
	[IB_CM_REQ_RCVD] = "REQ_RCVD",
	[IB_CM_REP_SENT] = "REP_SENT",
	[IB_CM_MRA_REP_RCVD] = "MRA_REP_RCVD",
	[IB_CM_ESTABLISHED] = "ESTABLISHED",
	[IB_CM_DREQ_SENT] = "DREQ_SENT",
	[IB_CM_DREQ_RCVD] = "DREQ_RCVD",
	[IB_CM_TIMEWAIT] = "TIMEWAIT",
	[IB_CM_SIDR_REQ_SENT] = "SIDR_REQ_SENT",
	[IB_CM_SIDR_REQ_RCVD] = "SIDR_REQ_RCVD",
};

static const char *const cm_input_names[CM_INPUTS] = {
	[CM_LISTEN] = "LISTEN",
	[CM_SEND_REQ] = "SEND_REQ",
	[CM_SEND_REP] = "SEND_REP",
	[CM_SEND_RTU] = "SEND_RTU",
	[CM_SEND_REJ] = "SEND_REJ",
	[CM_SEND_DREQ] = "SEND_DREQ",
	[CM_SEND_DREP] = "SEND_DREP",
	[CM_SEND_SIDR_REQ] = "SEND_SIDR_REQ",
	[CM_SEND_SIDR_REP] = "SEND_SIDR_REP",
	[CM_RECV_REQ] = "RECV_REQ",
	[CM_RECV_MRA] = "RECV_MRA",
	[CM_RECV_REJ] = "RECV_REJ",
	[CM_RECV_REP] = "RECV_REP",
	[CM_RECV_RTU] = "RECV_RTU",
	[CM_COMM_EST] = "COMM_EST",
	[CM_RECV_DREQ] = "RECV_DREQ",
	[CM_RECV_DREP] = "RECV_DREP",
	[CM_RECV_SIDR_REQ] = "RECV_SIDR_REQ",
	[CM_RECV_SIDR_REP] = "RECV_SIDR_REP",
	[CM_TIMEOUT] = "TIMEOUT",
	[CM_TIMEWAIT_EXIT] = "TIMEWAIT_EXIT",
};

#define CREATE_TRACE_POINTS
#include "trace.h"
