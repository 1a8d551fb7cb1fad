/* SPDX-License-Identifier: GPL-2.0 */
/* A connection or a listener: what stands behind an ib_cm_id */
#ifndef IB_CM_CONN_H
#define IB_CM_CONN_H

#include "device.h"
#include "parse.h"

enum cm_state {
	IB_CM_IDLE = 1,
	IB_CM_LISTEN,
	IB_CM_REQ_RCVD,
	IB_CM_REP_SENT,
	IB_CM_ESTABLISHED,
	IB_CM_DREQ_SENT,
	IB_CM_DREQ_RCVD,
	IB_CM_TIMEWAIT,
	CM_STATES,
};

/* The inputs of the state machine: calls of the consumer, received messages and timers */
enum cm_input {
	CM_LISTEN,
	CM_SEND_REP,
	CM_SEND_REJ,
	CM_SEND_DREQ,
	CM_SEND_DREP,
	CM_RECV_REQ,
	CM_RECV_MRA,
	CM_RECV_REJ,
	CM_RECV_RTU,
	CM_COMM_EST,
	CM_RECV_DREQ,
	CM_RECV_DREP,
	CM_TIMEOUT,
	CM_TIMEWAIT_EXIT,
	CM_INPUTS,
};

struct cm_conn {
	struct ib_cm_id id;
	struct cm_device *cm;
	enum cm_state state;
	struct hlist_node node;		/* in cm_device.listeners or cm_device.by_peer */
	__be64 service_id;

	/* Valid once a REQ has been received */
	u32 local_id;
	__be32 remote_id;
	struct hlist_node id_node;
	struct cm_peer peer;
	struct cm_request req;
	struct rdma_ah_attr path;
	u16 pkey_index;
	u32 local_qpn;
	u32 local_psn;
	u8 responder_resources;
	u8 initiator_depth;

	struct ib_mad_send_buf *pending_mad;	/* the REP or DREQ that awaits a response */
	struct work_struct comm_est_work;
	struct delayed_work timewait_work;
};

#define to_cm_conn(ptr)	container_of(ptr, struct cm_conn, id)

#endif
