/* SPDX-License-Identifier: GPL-2.0 */
/* Connection management messages, as they follow the MAD header. "Local" is the sender. */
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
};

/* Every message starts so; in a REQ the second is reserved. */
struct cm_ids {
	__be32 local;
	__be32 remote;
};

#define CM_QPN			GENMASK(31, 8)
#define CM_PSN			GENMASK(31, 8)
#define CM_READS		GENMASK(7, 0)
#define CM_TIME_CODE		GENMASK(7, 3)

/* What an MRA or a REJ refers to */
#define CM_SUBJECT		GENMASK(7, 6)
enum cm_subject {
	CM_ABOUT_REQ,
	CM_ABOUT_REP,
	CM_ABOUT_OTHER,
};

struct cm_req {
	struct cm_ids ids;
	__be64 service_id;
	__be64 ca_guid;
	__be32 reserved1[2];
	__be32 qpn_reads_served;
	__be32 reads_issued;
	u8 reserved2[3];
	u8 transport;
#define CM_REQ_TRANSPORT	GENMASK(2, 1)
#define CM_TRANSPORT_RC		0
	__be32 psn_timeout_retry;
#define CM_REQ_RETRY		GENMASK(2, 0)
	__be16 pkey;
	u8 mtu_rnr_retry;
#define CM_REQ_MTU		GENMASK(7, 4)
#define CM_REQ_RNR_RETRY	GENMASK(2, 0)
	u8 cm_retries;
#define CM_REQ_CM_RETRIES	GENMASK(7, 4)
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
	u8 ack_timeout;
	u8 alternate_path[44];
	u8 private_data[IB_CM_REQ_PRIVATE_DATA_SIZE];
};

struct cm_mra {
	struct cm_ids ids;
	u8 subject;
	u8 service_timeout;
};

struct cm_rej {
	struct cm_ids ids;
	u8 subject;
	u8 info_length;
#define CM_REJ_INFO_LENGTH	GENMASK(7, 1)
	__be16 reason;
	u8 info[IB_CM_REJ_ARI_LENGTH];
	u8 private_data[IB_CM_REJ_PRIVATE_DATA_SIZE];
};

struct cm_rep {
	struct cm_ids ids;
	__be32 qkey;
	__be32 qpn;
	__be32 reserved;
	__be32 psn;
	u8 reads_served;
	u8 reads_issued;
	u8 ack_delay;
#define CM_REP_NO_FAILOVER	BIT(1)
#define CM_REP_FLOW_CONTROL	BIT(0)
	u8 rnr_retry;
#define CM_REP_RNR_RETRY	GENMASK(7, 5)
#define CM_REP_SRQ		BIT(4)
	__be64 ca_guid __packed;
	u8 private_data[IB_CM_REP_PRIVATE_DATA_SIZE];
};

struct cm_dreq {
	struct cm_ids ids;
	__be32 remote_qpn;
	u8 private_data[IB_CM_DREQ_PRIVATE_DATA_SIZE];
};

struct cm_drep {
	struct cm_ids ids;
	u8 private_data[IB_CM_DREP_PRIVATE_DATA_SIZE];
};

static_assert(offsetofend(struct cm_req, private_data) == IB_MGMT_MAD_DATA);
static_assert(offsetofend(struct cm_rej, private_data) == IB_MGMT_MAD_DATA);
static_assert(offsetofend(struct cm_rep, private_data) == IB_MGMT_MAD_DATA);
static_assert(offsetofend(struct cm_dreq, private_data) == IB_MGMT_MAD_DATA);
static_assert(offsetofend(struct cm_drep, private_data) == IB_MGMT_MAD_DATA);

#endif
