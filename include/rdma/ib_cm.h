/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The connection manager, for the side that listens. Every call but
 * ib_cm_notify() may sleep.
 */
#ifndef _RDMA_IB_CM_H
#define _RDMA_IB_CM_H

#include <rdma/ib_mad.h>

#define IB_CM_REQ_PRIVATE_DATA_SIZE	92
#define IB_CM_REJ_PRIVATE_DATA_SIZE	148
#define IB_CM_REP_PRIVATE_DATA_SIZE	196
#define IB_CM_DREQ_PRIVATE_DATA_SIZE	220
#define IB_CM_DREP_PRIVATE_DATA_SIZE	224
#define IB_CM_REJ_ARI_LENGTH		72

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

/* Seen from this port: dgid is the peer's. */
struct sa_path_rec {
	union ib_gid dgid;
	union ib_gid sgid;
	__be16 pkey;
};

struct ib_cm_req_event_param {
	u8 port;
	struct sa_path_rec *primary_path;
	u8 initiator_depth;	/* RDMA reads that the peer will serve at once */
};

struct ib_cm_rej_event_param {
	enum ib_cm_rej_reason reason;
};

struct ib_cm_event {
	enum ib_cm_event_type event;
	union {
		struct ib_cm_req_event_param req_rcvd;
		struct ib_cm_rej_event_param rej_rcvd;
	} param;
	void *private_data;	/* of a request */
};

struct ib_cm_id;

/*
 * An adapter's handlers run one at a time and may sleep. A request arrives on a
 * new ID that has the listener's handler and context. A handler must not call
 * ib_destroy_cm_id(): it returns non-zero to have its ID destroyed.
 */
typedef int (*ib_cm_handler)(struct ib_cm_id *id, const struct ib_cm_event *event);

struct ib_cm_id {
	struct ib_device *device;
	ib_cm_handler cm_handler;
	void *context;
};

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
