/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The connection manager, for the passive side. Every call but
 * ib_cm_notify() may sleep.
 */
#ifndef _RDMA_IB_CM_H
#define _RDMA_IB_CM_H

#include <rdma/ib_mad.h>

/* The sizes of the variable fields of CM messages, in bytes */
#define IB_CM_REQ_PRIVATE_DATA_SIZE	92
#define IB_CM_REJ_PRIVATE_DATA_SIZE	148
#define IB_CM_REP_PRIVATE_DATA_SIZE	196
#define IB_CM_DREQ_PRIVATE_DATA_SIZE	220
#define IB_CM_DREP_PRIVATE_DATA_SIZE	224
#define IB_CM_REJ_ARI_LENGTH		72

/**
 * enum ib_cm_event_type - why a CM ID's handler is called
 * @IB_CM_REQ_RECEIVED: a REQ has arrived; the consumer responds with a REP or a REJ
 * @IB_CM_REP_ERROR: the REP's retries ran out without an RTU
 * @IB_CM_RTU_RECEIVED: the connection is established
 * @IB_CM_USER_ESTABLISHED: it is established, by ib_cm_notify() in place of the RTU
 * @IB_CM_DREQ_ERROR: the DREQ's retries ran out without a DREP
 * @IB_CM_DREQ_RECEIVED: the peer is disconnecting; the consumer responds with a DREP
 * @IB_CM_DREP_RECEIVED: the peer has responded to the DREQ
 * @IB_CM_TIMEWAIT_EXIT: TimeWait has ended, and the QPN may be used again
 * @IB_CM_MRA_RECEIVED: the peer needs more time for the REP
 * @IB_CM_REJ_RECEIVED: the peer has rejected the connection
 */
enum ib_cm_event_type {
	IB_CM_REQ_RECEIVED,
	IB_CM_REP_ERROR,
	IB_CM_RTU_RECEIVED,
	IB_CM_USER_ESTABLISHED,
	IB_CM_DREQ_ERROR,
	IB_CM_DREQ_RECEIVED,
	IB_CM_DREP_RECEIVED,
	IB_CM_TIMEWAIT_EXIT,
	IB_CM_MRA_RECEIVED,
	IB_CM_REJ_RECEIVED,
};

/**
 * enum ib_cm_rej_reason - the Reason field of a REJ (IBTA volume 1, chapter 12)
 * @IB_CM_REJ_NO_RESOURCES: the sender lacks memory or another resource
 * @IB_CM_REJ_TIMEOUT: the sender stopped waiting for a message
 * @IB_CM_REJ_INVALID_COMM_ID: the communication ID names no connection
 * @IB_CM_REJ_INVALID_SERVICE_ID: the service has no listener
 * @IB_CM_REJ_INVALID_TRANSPORT_TYPE: the transport service type is not supported
 * @IB_CM_REJ_STALE_CONN: the REQ's QPN is still in a connection
 * @IB_CM_REJ_INVALID_GID: the primary path's GID is rejected; also sent for its P_Key
 * @IB_CM_REJ_INVALID_LID: the primary path's LID is rejected
 * @IB_CM_REJ_INVALID_MTU: the path MTU is not supported
 * @IB_CM_REJ_CONSUMER_DEFINED: the consumer rejects, and its private data says why
 */
enum ib_cm_rej_reason {
	IB_CM_REJ_NO_RESOURCES = 3,
	IB_CM_REJ_TIMEOUT = 4,
	IB_CM_REJ_INVALID_COMM_ID = 6,
	IB_CM_REJ_INVALID_SERVICE_ID = 8,
	IB_CM_REJ_INVALID_TRANSPORT_TYPE = 9,
	IB_CM_REJ_STALE_CONN = 10,
	IB_CM_REJ_INVALID_GID = 12,
	IB_CM_REJ_INVALID_LID = 13,
	IB_CM_REJ_INVALID_MTU = 26,
	IB_CM_REJ_CONSUMER_DEFINED = 28,
};

/**
 * struct sa_path_rec - the path of a connection, as seen from this port
 * @dgid: the peer's GID
 * @sgid: this port's GID
 * @pkey: the partition
 */
struct sa_path_rec {
	union ib_gid dgid;
	union ib_gid sgid;
	__be16 pkey;
};

/**
 * struct ib_cm_req_event_param - what a REQ tells the consumer
 * @port: the port on which it arrived
 * @primary_path: valid until the handler returns
 * @initiator_depth: the most RDMA reads that the local QP may have outstanding, which is the
 *	REQ's Responder Resources
 */
struct ib_cm_req_event_param {
	u8 port;
	struct sa_path_rec *primary_path;
	u8 initiator_depth;
};

/**
 * struct ib_cm_rej_event_param - what a REJ tells the consumer
 * @reason: as the peer sent it, so it may be a code that has no name here
 */
struct ib_cm_rej_event_param {
	enum ib_cm_rej_reason reason;
};

/**
 * struct ib_cm_event - an event of a CM ID
 * @event: what has happened
 * @param: details, for two of the events
 * @param.req_rcvd: for IB_CM_REQ_RECEIVED
 * @param.rej_rcvd: for IB_CM_REJ_RECEIVED
 * @private_data: a REQ's IB_CM_REQ_PRIVATE_DATA_SIZE bytes; NULL for other events
 */
struct ib_cm_event {
	enum ib_cm_event_type event;
	union {
		struct ib_cm_req_event_param req_rcvd;
		struct ib_cm_rej_event_param rej_rcvd;
	} param;
	void *private_data;
};

struct ib_cm_id;

/**
 * typedef ib_cm_handler - a consumer's handler for the events of a CM ID
 * @id: for a REQ, a new ID that has the listener's handler and context
 * @event: valid until the handler returns
 *
 * An adapter's handlers run one at a time and may sleep. A handler must not call
 * ib_destroy_cm_id().
 *
 * Return: 0, or non-zero to have @id destroyed.
 */
typedef int (*ib_cm_handler)(struct ib_cm_id *id, const struct ib_cm_event *event);

/**
 * struct ib_cm_id - a listener, or one end of a connection
 * @device: the adapter
 * @cm_handler: gets its events
 * @context: the consumer's own
 */
struct ib_cm_id {
	struct ib_device *device;
	ib_cm_handler cm_handler;
	void *context;
};

/**
 * struct ib_cm_rep_param - the contents of a REP
 * @qp_num: the local QP
 * @starting_psn: the first PSN that the local QP expects to receive
 * @private_data: for the peer's consumer, or NULL
 * @private_data_len: at most IB_CM_REP_PRIVATE_DATA_SIZE
 * @responder_resources: the most RDMA reads that the peer may have outstanding
 * @initiator_depth: the most RDMA reads that the local QP will have outstanding
 * @flow_control: whether the local QP supports end-to-end flow control
 * @rnr_retry_count: how often the peer retries after an RNR NAK; 7 is for ever
 * @srq: whether the local QP uses an SRQ
 */
struct ib_cm_rep_param {
	u32 qp_num;
	u32 starting_psn;
	const void *private_data;
	u8 private_data_len;
	u8 responder_resources;
	u8 initiator_depth;
	u8 flow_control;
	u8 rnr_retry_count;
	u8 srq;
};

struct ib_cm_id *ib_create_cm_id(struct ib_device *device, ib_cm_handler handler, void *context);
void ib_destroy_cm_id(struct ib_cm_id *id);
int ib_cm_listen(struct ib_cm_id *id, __be64 service_id);
int ib_cm_init_qp_attr(struct ib_cm_id *id, struct ib_qp_attr *attr, int *mask);
int ib_cm_notify(struct ib_cm_id *id, enum ib_event_type event);
int ib_send_cm_rep(struct ib_cm_id *id, struct ib_cm_rep_param *param);
int ib_send_cm_rej(struct ib_cm_id *id, enum ib_cm_rej_reason reason, void *ari, u8 ari_length,
		   const void *private_data, u8 private_data_len);
int ib_send_cm_dreq(struct ib_cm_id *id, const void *private_data, u8 private_data_len);
int ib_send_cm_drep(struct ib_cm_id *id, const void *private_data, u8 private_data_len);

#endif
