/* SPDX-License-Identifier: GPL-2.0 */
/* A connection, a SIDR exchange or a listener: what stands behind an ib_cm_id */
#ifndef IB_CM_CONN_H
#define IB_CM_CONN_H

#include "device.h"
#include "parse.h"

enum cm_state {
	IB_CM_IDLE = 1,
	IB_CM_LISTEN,
	IB_CM_REQ_SENT,
	IB_CM_MRA_REQ_RCVD,
	IB_CM_REP_RCVD,
	IB_CM_REQ_RCVD,
	IB_CM_REP_SENT,
	IB_CM_MRA_REP_RCVD,
	IB_CM_ESTABLISHED,
	IB_CM_DREQ_SENT,
	IB_CM_DREQ_RCVD,
	IB_CM_TIMEWAIT,
	IB_CM_SIDR_REQ_SENT,
	IB_CM_SIDR_REQ_RCVD,
	CM_STATES,
};

/* The inputs of the state machine: calls of the consumer, received messages and timers */
enum cm_input {
	CM_LISTEN,
	CM_SEND_REQ,
	CM_SEND_REP,
	CM_SEND_RTU,
	CM_SEND_REJ,
	CM_SEND_DREQ,
	CM_SEND_DREP,
	CM_SEND_SIDR_REQ,
	CM_SEND_SIDR_REP,
	CM_RECV_REQ,
	CM_RECV_MRA,
	CM_RECV_REJ,
	CM_RECV_REP,
	CM_RECV_RTU,
	CM_COMM_EST,
	CM_RECV_DREQ,
	CM_RECV_DREP,
	CM_RECV_SIDR_REQ,
	CM_RECV_SIDR_REP,
	CM_TIMEOUT,
	CM_TIMEWAIT_EXIT,
	CM_INPUTS,
};

/* What the two sides have agreed for the local QP */
struct cm_qp_terms {
	enum ib_qp_type type;		/* IB_QPT_UD for SIDR */
	struct rdma_ah_attr path;
	u16 pkey_index;
	u32 local_qpn;
	u32 remote_qpn;
	u32 rq_psn;
	u32 sq_psn;
	u8 mtu;
	u8 responder_resources;
	u8 initiator_depth;
	u8 ack_timeout;
	u8 retry;
	u8 rnr_retry;
};

/* An event that waits for the consumer's handler */
struct cm_event {
	struct list_head node;
	enum ib_cm_event_type type;
	struct cm_incoming *incoming;	/* the message around it, or NULL */
};

struct cm_incoming {
	struct cm_event event;
	struct cm_conn *new_conn;	/* of a request, which waits in its listener's queue */
	struct cm_peer peer;
	struct cm_message message;
};

struct cm_conn {
	struct ib_cm_id id;
	struct cm_device *cm;
	enum cm_state state;
	bool has_ended;			/* it is idle again, and for good */
	bool is_closed;			/* its consumer gets no more events */
	refcount_t refcount;		/* the consumer, queued work, and its request's event */
	struct completion *freed;	/* of a waiting ib_destroy_cm_id() */

	/* A listener */
	struct hlist_node service_node;
	unsigned int sharers;		/* from ib_cm_insert_listen() */
	unsigned int backlog;

	/* A connection or a SIDR exchange */
	u32 local_id;
	__be32 remote_id;
	__be64 remote_ca_guid;
	struct hlist_node local_id_node;
	struct hlist_node remote_id_node;
	struct hlist_node remote_qpn_node;
	struct cm_peer peer;
	struct cm_qp_terms qp;
	u8 packet_life_time;		/* known only to the active side */
	unsigned int response_timeout_ms;
	u8 max_cm_retries;
	bool sends_mra;			/* if the peer repeats its REQ or REP */
	struct ib_mad_send_buf *pending_mad;	/* the message that awaits a response */
	enum cm_attribute last_ack;	/* CM_RTU or CM_DREP, which a duplicate gets again */
	u8 *last_ack_data;
	struct delayed_work timewait_work;

	struct list_head events;
	struct work_struct event_work;
	bool is_new;			/* the listener's handler has yet to return it */
	unsigned long comm_est_pending;
	/* Each of these happens once at most, and must not fail for lack of memory. */
	struct cm_event comm_est, timeout, timewait_exit;
};

static inline void ib_cm_count_duplicate(const struct cm_incoming *in)
{
	ib_cm_count(in->peer.port, CM_DUPLICATES, in->message.attr_id, 1);
}

#define to_cm_conn(ptr)	container_of(ptr, struct cm_conn, id)

#endif
