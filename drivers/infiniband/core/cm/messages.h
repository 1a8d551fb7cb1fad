/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The CM's messages (IBTA volume 1, chapter 12), as they follow the common MAD header.
 * "Local" is the sender's side.
 */
#ifndef IB_CM_MESSAGES_H
#define IB_CM_MESSAGES_H

#include <rdma/ib_cm.h>

#define CM_CLASS_VERSION	2

enum cm_attribute {
	CM_REQ = 0x10,
	CM_MRA,
	CM_REJ,
	CM_REP,
	CM_RTU,
	CM_DREQ,
	CM_DREP,
	CM_SIDR_REQ,
	CM_SIDR_REP,
};

/* The communication IDs that start a message. A REQ and the SIDR messages have only one. */
struct cm_comm_ids {
	__be32 local;
	__be32 remote;
};

#define CM_QPN			GENMASK(31, 8)
#define CM_PSN			GENMASK(31, 8)
#define CM_RD_ATOMIC		GENMASK(7, 0)
#define CM_TIME_CODE		GENMASK(7, 3)

/* "Message MRAed" in an MRA, and "Message REJected" in a REJ */
#define CM_MESSAGE_TYPE		GENMASK(7, 6)
enum cm_message_type {
	CM_MESSAGE_REQ,
	CM_MESSAGE_REP,
	CM_MESSAGE_OTHER,
};

/* Table 106, REQ Message Contents */
struct cm_req {
	struct cm_comm_ids ids;
	__be64 service_id;
	__be64 ca_guid;
	__be32 reserved1[2];
	__be32 qpn_resp_res;
	__be32 initiator_depth;
	u8 reserved2[3];
	u8 transport;
#define CM_REQ_TRANSPORT	GENMASK(2, 1)
#define CM_TRANSPORT_RC		0
#define CM_TRANSPORT_UC		1
#define CM_REQ_FLOW_CONTROL	BIT(0)
	__be32 psn_timeout_retry;
#define CM_REQ_RETRY		GENMASK(2, 0)
	__be16 pkey;
	u8 mtu_rnr_retry;
#define CM_REQ_MTU		GENMASK(7, 4)
#define CM_REQ_RNR_RETRY	GENMASK(2, 0)
	u8 max_cm_retries;
#define CM_REQ_MAX_CM_RETRIES	GENMASK(7, 4)
#define CM_REQ_SRQ		BIT(3)
	__be16 local_lid;
	__be16 remote_lid;
	union ib_gid local_gid;
	union ib_gid remote_gid;
	__be32 flow_rate;
#define CM_REQ_FLOW_LABEL	GENMASK(31, 12)
#define CM_REQ_RATE		GENMASK(5, 0)
	u8 traffic_class;
	u8 hop_limit;
	u8 sl;
#define CM_REQ_SL		GENMASK(7, 4)
#define CM_REQ_SUBNET_LOCAL	BIT(3)
	u8 ack_timeout;
	u8 alternate_path[44];
	u8 private_data[IB_CM_REQ_PRIVATE_DATA_SIZE];
};

/* Table 107, MRA Message Contents */
struct cm_mra {
	struct cm_comm_ids ids;
	u8 message_type;
	u8 service_timeout;
	u8 private_data[IB_CM_MRA_PRIVATE_DATA_SIZE];
};

/* Table 108, REJ Message Contents */
struct cm_rej {
	struct cm_comm_ids ids;
	u8 message_type;
	u8 ari_length;
#define CM_REJ_ARI_LENGTH	GENMASK(7, 1)
	__be16 reason;
	u8 ari[IB_CM_REJ_ARI_LENGTH];
	u8 private_data[IB_CM_REJ_PRIVATE_DATA_SIZE];
};

/* Table 110, REP Message Contents */
struct cm_rep {
	struct cm_comm_ids ids;
	__be32 qkey;
	__be32 qpn;
	__be32 reserved;
	__be32 psn;
	u8 responder_resources;
	u8 initiator_depth;
	u8 ack_delay;
#define CM_REP_FAILOVER_UNSUPPORTED	BIT(1)
#define CM_REP_FLOW_CONTROL		BIT(0)
	u8 rnr_retry;
#define CM_REP_RNR_RETRY	GENMASK(7, 5)
#define CM_REP_SRQ		BIT(4)
	__be64 ca_guid __packed;
	u8 private_data[IB_CM_REP_PRIVATE_DATA_SIZE];
};

/* Table 112, DREQ Message Contents */
struct cm_dreq {
	struct cm_comm_ids ids;
	__be32 remote_qpn;
	u8 private_data[IB_CM_DREQ_PRIVATE_DATA_SIZE];
};

/* Tables 111 and 113: the RTU and the DREP have the same contents. */
struct cm_ack {
	struct cm_comm_ids ids;
	u8 private_data[IB_CM_DREP_PRIVATE_DATA_SIZE];
};

struct cm_sidr_req {
	__be32 request_id;
	__be16 pkey;
	__be16 reserved;
	__be64 service_id;
	u8 private_data[IB_CM_SIDR_REQ_PRIVATE_DATA_SIZE];
};

struct cm_sidr_rep {
	__be32 request_id;
	u8 status;
	u8 reserved[3];
	__be32 qpn;
	__be64 service_id;
	__be32 qkey;
	u8 additional_information[72];
	u8 private_data[IB_CM_SIDR_REP_PRIVATE_DATA_SIZE];
} __packed;

static_assert(offsetofend(struct cm_req, private_data) == IB_MGMT_MAD_DATA);
static_assert(offsetofend(struct cm_mra, private_data) == IB_MGMT_MAD_DATA);
static_assert(offsetofend(struct cm_rej, private_data) == IB_MGMT_MAD_DATA);
static_assert(offsetofend(struct cm_rep, private_data) == IB_MGMT_MAD_DATA);
static_assert(offsetofend(struct cm_dreq, private_data) == IB_MGMT_MAD_DATA);
static_assert(offsetofend(struct cm_ack, private_data) == IB_MGMT_MAD_DATA);
static_assert(offsetofend(struct cm_sidr_req, private_data) == IB_MGMT_MAD_DATA);
static_assert(offsetofend(struct cm_sidr_rep, private_data) == IB_MGMT_MAD_DATA);

#endif
