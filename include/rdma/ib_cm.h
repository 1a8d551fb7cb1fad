/* SPDX-License-Identifier: GPL-2.0 */
/* The connection manager. Every call but ib_cm_notify() may sleep. */
#ifndef _RDMA_IB_CM_H
#define _RDMA_IB_CM_H

#include <rdma/ib_mad.h>
#include <rdma/ib_sa_records.h>

/* The sizes of the variable fields of CM messages, in bytes */
#define IB_CM_REQ_PRIVATE_DATA_SIZE		92
#define IB_CM_MRA_PRIVATE_DATA_SIZE		222
#define IB_CM_REJ_PRIVATE_DATA_SIZE		148
#define IB_CM_REP_PRIVATE_DATA_SIZE		196
#define IB_CM_RTU_PRIVATE_DATA_SIZE		224
#define IB_CM_DREQ_PRIVATE_DATA_SIZE		220
#define IB_CM_DREP_PRIVATE_DATA_SIZE		224
#define IB_CM_SIDR_REQ_PRIVATE_DATA_SIZE	216
#define IB_CM_SIDR_REP_PRIVATE_DATA_SIZE	136
#define IB_CM_REJ_ARI_LENGTH			72

/**
 * enum ib_cm_event_type - why a CM ID's handler is called
 * @IB_CM_REQ_ERROR: the REQ's retries ran out without a response
 * @IB_CM_REQ_RECEIVED: a REQ has arrived; the consumer responds with a REP or a REJ
 * @IB_CM_REP_ERROR: the REP's retries ran out without an RTU
 * @IB_CM_REP_RECEIVED: the peer accepts; the consumer responds with an RTU or a REJ
 * @IB_CM_RTU_RECEIVED: the connection is established
 * @IB_CM_USER_ESTABLISHED: it is established, by ib_cm_notify() in place of the RTU
 * @IB_CM_DREQ_ERROR: the DREQ's retries ran out without a DREP
 * @IB_CM_DREQ_RECEIVED: the peer is disconnecting; the consumer responds with a DREP
 * @IB_CM_DREP_RECEIVED: the peer has responded to the DREQ
 * @IB_CM_TIMEWAIT_EXIT: TimeWait has ended, and the QPN may be used again
 * @IB_CM_MRA_RECEIVED: the peer needs more time for the REQ or the REP
 * @IB_CM_REJ_RECEIVED: the peer has rejected the connection
 * @IB_CM_SIDR_REQ_ERROR: the SIDR_REQ's retries ran out without a response
 * @IB_CM_SIDR_REQ_RECEIVED: a peer seeks a UD service; the consumer responds with a SIDR_REP
 * @IB_CM_SIDR_REP_RECEIVED: the peer has responded to the SIDR_REQ
 */
enum ib_cm_event_type {
	IB_CM_REQ_ERROR,
	IB_CM_REQ_RECEIVED,
	IB_CM_REP_ERROR,
	IB_CM_REP_RECEIVED,
	IB_CM_RTU_RECEIVED,
	IB_CM_USER_ESTABLISHED,
	IB_CM_DREQ_ERROR,
	IB_CM_DREQ_RECEIVED,
	IB_CM_DREP_RECEIVED,
	IB_CM_TIMEWAIT_EXIT,
	IB_CM_MRA_RECEIVED,
	IB_CM_REJ_RECEIVED,
	IB_CM_SIDR_REQ_ERROR,
	IB_CM_SIDR_REQ_RECEIVED,
	IB_CM_SIDR_REP_RECEIVED,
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
 * @IB_CM_REJ_VENDOR_OPTION_NOT_SUPPORTED: the consumer refuses a vendor's extension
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
	IB_CM_REJ_VENDOR_OPTION_NOT_SUPPORTED = 35,
};

/**
 * enum ib_cm_sidr_status - the Status field of a SIDR_REP
 * @IB_SIDR_SUCCESS: the QPN and the Q_Key are valid
 * @IB_SIDR_UNSUPPORTED: the service has no listener
 * @IB_SIDR_REJECT: the consumer rejects
 */
enum ib_cm_sidr_status {
	IB_SIDR_SUCCESS,
	IB_SIDR_UNSUPPORTED,
	IB_SIDR_REJECT,
};

struct ib_cm_id;

/**
 * struct ib_cm_req_event_param - what a REQ tells the consumer
 * @port: the port on which it arrived
 * @primary_path: as seen from this port
 * @remote_qpn: the peer's QP
 * @qp_type: IB_QPT_RC or IB_QPT_UC
 * @responder_resources: the most RDMA reads that the peer wants outstanding
 * @initiator_depth: the most RDMA reads that the local QP may have outstanding
 * @flow_control: whether the peer's QP supports end-to-end flow control
 * @retry_count: how often the local QP will retry after a timeout
 * @rnr_retry_count: and after an RNR NAK
 * @srq: whether the peer's QP uses an SRQ
 */
struct ib_cm_req_event_param {
	u8 port;
	struct sa_path_rec *primary_path;
	u32 remote_qpn;
	enum ib_qp_type qp_type;
	u8 responder_resources;
	u8 initiator_depth;
	u8 flow_control;
	u8 retry_count;
	u8 rnr_retry_count;
	u8 srq;
};

/**
 * struct ib_cm_rep_event_param - what a REP tells the consumer
 * @remote_ca_guid: the peer's node GUID
 * @remote_qpn: its QP
 * @starting_psn: the first PSN that the local QP sends
 * @responder_resources: the most RDMA reads that the peer will have outstanding
 * @initiator_depth: the most RDMA reads that the local QP may have outstanding
 * @target_ack_delay: how long the peer's adapter may take to acknowledge, as a time code
 * @flow_control: whether the peer's QP supports end-to-end flow control
 * @rnr_retry_count: how often the local QP will retry after an RNR NAK
 * @srq: whether the peer's QP uses an SRQ
 */
struct ib_cm_rep_event_param {
	__be64 remote_ca_guid;
	u32 remote_qpn;
	u32 starting_psn;
	u8 responder_resources;
	u8 initiator_depth;
	u8 target_ack_delay;
	u8 flow_control;
	u8 rnr_retry_count;
	u8 srq;
};

/**
 * struct ib_cm_rej_event_param - what a REJ tells the consumer
 * @reason: as the peer sent it, so it may be a code that has no name here
 */
struct ib_cm_rej_event_param {
	enum ib_cm_rej_reason reason;
};

/**
 * struct ib_cm_sidr_req_event_param - what a SIDR_REQ tells the consumer
 * @port: the port on which it arrived
 * @pkey: the partition that it names, and came through
 */
struct ib_cm_sidr_req_event_param {
	u8 port;
	u16 pkey;
};

/**
 * struct ib_cm_sidr_rep_event_param - what a SIDR_REP tells the consumer
 * @status: as the peer sent it, so it may be a code that has no name here
 * @qkey: the service's Q_Key
 * @qpn: its QP
 */
struct ib_cm_sidr_rep_event_param {
	enum ib_cm_sidr_status status;
	u32 qkey;
	u32 qpn;
};

/**
 * struct ib_cm_event - an event of a CM ID
 * @event: what has happened
 * @param: details, for some of the events
 * @param.req_rcvd: for IB_CM_REQ_RECEIVED
 * @param.rep_rcvd: for IB_CM_REP_RECEIVED
 * @param.rej_rcvd: for IB_CM_REJ_RECEIVED
 * @param.sidr_req_rcvd: for IB_CM_SIDR_REQ_RECEIVED
 * @param.sidr_rep_rcvd: for IB_CM_SIDR_REP_RECEIVED
 * @private_data: that of the received message, in its full size; NULL if there is no message
 */
struct ib_cm_event {
	enum ib_cm_event_type event;
	union {
		struct ib_cm_req_event_param req_rcvd;
		struct ib_cm_rep_event_param rep_rcvd;
		struct ib_cm_rej_event_param rej_rcvd;
		struct ib_cm_sidr_req_event_param sidr_req_rcvd;
		struct ib_cm_sidr_rep_event_param sidr_rep_rcvd;
	} param;
	void *private_data;
};

/**
 * typedef ib_cm_handler - a consumer's handler for the events of a CM ID
 * @id: for a REQ or a SIDR_REQ, a new ID that has the listener's handler and context
 * @event: valid, with all that it points to, until the handler returns
 *
 * It may sleep. The events of one ID come one at a time and in order, as do the requests
 * of one listener. A handler must not call ib_destroy_cm_id() for @id or its listener.
 *
 * Return: 0, or non-zero to have @id destroyed. After -ENOMEM a request gets no response,
 * so that the peer repeats it.
 */
typedef int (*ib_cm_handler)(struct ib_cm_id *id, const struct ib_cm_event *event);

/**
 * struct ib_cm_id - a listener, one end of a connection, or one SIDR exchange
 * @device: the adapter
 * @cm_handler: gets its events
 * @context: the consumer's own
 * @service_id: the service that it listens for, or that its request names
 */
struct ib_cm_id {
	struct ib_device *device;
	ib_cm_handler cm_handler;
	void *context;
	__be64 service_id;
};

/**
 * struct ib_cm_req_param - the contents of a REQ
 * @primary_path: from a port of the ID's adapter to the peer
 * @service_id: what the peer listens for
 * @qp_num: the local QP
 * @qp_type: IB_QPT_RC or IB_QPT_UC
 * @starting_psn: the first PSN that the local QP expects to receive
 * @private_data: for the peer's consumer, or NULL
 * @private_data_len: at most IB_CM_REQ_PRIVATE_DATA_SIZE
 * @responder_resources: the most RDMA reads that the peer may have outstanding
 * @initiator_depth: the most RDMA reads that the local QP wants outstanding
 * @remote_cm_response_timeout: the time that the peer has to respond, as 4.096 us * 2^n
 * @flow_control: whether the local QP supports end-to-end flow control
 * @local_cm_response_timeout: the time that this side needs to respond
 * @retry_count: how often both QPs retry after a timeout
 * @rnr_retry_count: how often the peer retries after an RNR NAK; 7 is for ever
 * @max_cm_retries: how often either side repeats a message; at most 15
 * @srq: whether the local QP uses an SRQ
 */
struct ib_cm_req_param {
	struct sa_path_rec *primary_path;
	__be64 service_id;
	u32 qp_num;
	enum ib_qp_type qp_type;
	u32 starting_psn;
	const void *private_data;
	u8 private_data_len;
	u8 responder_resources;
	u8 initiator_depth;
	u8 remote_cm_response_timeout;
	u8 flow_control;
	u8 local_cm_response_timeout;
	u8 retry_count;
	u8 rnr_retry_count;
	u8 max_cm_retries;
	u8 srq;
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

/**
 * struct ib_cm_sidr_req_param - the contents of a SIDR_REQ
 * @path: from a port of the ID's adapter to the peer
 * @service_id: what the peer listens for
 * @timeout_ms: how long to wait for each response
 * @private_data: for the peer's consumer, or NULL
 * @private_data_len: at most IB_CM_SIDR_REQ_PRIVATE_DATA_SIZE
 * @max_cm_retries: how often to repeat it
 */
struct ib_cm_sidr_req_param {
	struct sa_path_rec *path;
	__be64 service_id;
	unsigned long timeout_ms;
	const void *private_data;
	u8 private_data_len;
	u8 max_cm_retries;
};

/**
 * struct ib_cm_sidr_rep_param - the contents of a SIDR_REP
 * @qp_num: the service's QP
 * @qkey: its Q_Key
 * @status: whether those are valid
 * @private_data: for the peer's consumer, or NULL
 * @private_data_len: at most IB_CM_SIDR_REP_PRIVATE_DATA_SIZE
 */
struct ib_cm_sidr_rep_param {
	u32 qp_num;
	u32 qkey;
	enum ib_cm_sidr_status status;
	const void *private_data;
	u8 private_data_len;
};

struct ib_cm_id *ib_create_cm_id(struct ib_device *device, ib_cm_handler handler, void *context);
void ib_destroy_cm_id(struct ib_cm_id *id);
int ib_cm_listen(struct ib_cm_id *id, __be64 service_id);
struct ib_cm_id *ib_cm_insert_listen(struct ib_device *device, ib_cm_handler handler,
				     __be64 service_id);
int ib_cm_init_qp_attr(struct ib_cm_id *id, struct ib_qp_attr *attr, int *mask);
int ib_cm_notify(struct ib_cm_id *id, enum ib_event_type event);
int ib_prepare_cm_mra(struct ib_cm_id *id);
int ib_send_cm_req(struct ib_cm_id *id, struct ib_cm_req_param *param);
int ib_send_cm_rep(struct ib_cm_id *id, struct ib_cm_rep_param *param);
int ib_send_cm_rtu(struct ib_cm_id *id, const void *private_data, u8 private_data_len);
int ib_send_cm_rej(struct ib_cm_id *id, enum ib_cm_rej_reason reason, void *ari, u8 ari_length,
		   const void *private_data, u8 private_data_len);
int ib_send_cm_dreq(struct ib_cm_id *id, const void *private_data, u8 private_data_len);
int ib_send_cm_drep(struct ib_cm_id *id, const void *private_data, u8 private_data_len);
int ib_send_cm_sidr_req(struct ib_cm_id *id, struct ib_cm_sidr_req_param *param);
int ib_send_cm_sidr_rep(struct ib_cm_id *id, struct ib_cm_sidr_rep_param *param);

#endif
