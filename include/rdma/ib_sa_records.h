/* SPDX-License-Identifier: GPL-2.0 */
/* The SA's records (IBTA volume 1, chapter 15). Include <rdma/ib_sa.h> to get this. */
#ifndef _RDMA_IB_SA_RECORDS_H
#define _RDMA_IB_SA_RECORDS_H

#include <linux/bits.h>
#include <rdma/ib_address.h>

/* A ComponentMask says which members of a record count. */
#define ib_sa_comp_mask		__be64
#define IB_SA_COMP_MASK(n)	cpu_to_be64(BIT_ULL(n))

/**
 * enum ib_sa_selector - how a record's MTU, rate or packet lifetime is meant
 * @IB_SA_GT: more than the value
 * @IB_SA_LT: less than the value
 * @IB_SA_EQ: exactly the value
 * @IB_SA_BEST: the best that is available
 */
enum ib_sa_selector {
	IB_SA_GT,
	IB_SA_LT,
	IB_SA_EQ,
	IB_SA_BEST,
};

#define IB_SA_PATH_REC_SERVICE_ID	(IB_SA_COMP_MASK(0) | IB_SA_COMP_MASK(1))
#define IB_SA_PATH_REC_DGID		IB_SA_COMP_MASK(2)
#define IB_SA_PATH_REC_SGID		IB_SA_COMP_MASK(3)
#define IB_SA_PATH_REC_TRAFFIC_CLASS	IB_SA_COMP_MASK(10)
#define IB_SA_PATH_REC_REVERSIBLE	IB_SA_COMP_MASK(11)
#define IB_SA_PATH_REC_NUMB_PATH	IB_SA_COMP_MASK(12)
#define IB_SA_PATH_REC_PKEY		IB_SA_COMP_MASK(13)
#define IB_SA_PATH_REC_QOS_CLASS	IB_SA_COMP_MASK(14)

/**
 * struct sa_path_rec_ib - the LIDs of a path
 * @dlid: the destination's
 * @slid: the source's
 */
struct sa_path_rec_ib {
	__be16 dlid;
	__be16 slid;
};

/**
 * struct sa_path_rec - a PathRecord: the way from this port to another
 * @dgid: the destination
 * @sgid: the source
 * @ib: their LIDs
 * @service_id: the service that the path is for
 * @flow_label: for the GRH
 * @hop_limit: for the GRH; 0 within a subnet, where packets need none
 * @traffic_class: for the GRH
 * @reversible: whether the path also leads back
 * @numb_path: in a query, the most paths wanted
 * @pkey: the partition
 * @qos_class: the class of service that a query asks for
 * @sl: the service level
 * @mtu_selector: from &enum ib_sa_selector, like the other selectors
 * @mtu: from &enum ib_mtu
 * @rate_selector: for @rate
 * @rate: from &enum ib_rate
 * @packet_life_time_selector: for @packet_life_time
 * @packet_life_time: the longest that a packet takes, as 4.096 us * 2^n
 * @preference: 0 for the best of several paths
 */
struct sa_path_rec {
	union ib_gid dgid;
	union ib_gid sgid;
	struct sa_path_rec_ib ib;
	__be64 service_id;
	__be32 flow_label;
	u8 hop_limit;
	u8 traffic_class;
	u8 reversible;
	u8 numb_path;
	__be16 pkey;
	__be16 qos_class;
	u8 sl;
	u8 mtu_selector;
	u8 mtu;
	u8 rate_selector;
	u8 rate;
	u8 packet_life_time_selector;
	u8 packet_life_time;
	u8 preference;
};

void ib_sa_pack_path(struct sa_path_rec *rec, void *attribute);
void ib_sa_unpack_path(void *attribute, struct sa_path_rec *rec);

#define IB_SA_MCMEMBER_REC_MGID			IB_SA_COMP_MASK(0)
#define IB_SA_MCMEMBER_REC_PORT_GID		IB_SA_COMP_MASK(1)
#define IB_SA_MCMEMBER_REC_QKEY			IB_SA_COMP_MASK(2)
#define IB_SA_MCMEMBER_REC_MTU_SELECTOR		IB_SA_COMP_MASK(4)
#define IB_SA_MCMEMBER_REC_MTU			IB_SA_COMP_MASK(5)
#define IB_SA_MCMEMBER_REC_TRAFFIC_CLASS	IB_SA_COMP_MASK(6)
#define IB_SA_MCMEMBER_REC_PKEY			IB_SA_COMP_MASK(7)
#define IB_SA_MCMEMBER_REC_RATE_SELECTOR	IB_SA_COMP_MASK(8)
#define IB_SA_MCMEMBER_REC_RATE			IB_SA_COMP_MASK(9)
#define IB_SA_MCMEMBER_REC_SL			IB_SA_COMP_MASK(12)
#define IB_SA_MCMEMBER_REC_FLOW_LABEL		IB_SA_COMP_MASK(13)
#define IB_SA_MCMEMBER_REC_HOP_LIMIT		IB_SA_COMP_MASK(14)
#define IB_SA_MCMEMBER_REC_JOIN_STATE		IB_SA_COMP_MASK(16)

/* What every join names; what creates a group; and what makes it exactly like another */
#define IB_SA_MCMEMBER_REC_JOIN \
	(IB_SA_MCMEMBER_REC_MGID | IB_SA_MCMEMBER_REC_PORT_GID | IB_SA_MCMEMBER_REC_JOIN_STATE)
#define IB_SA_MCMEMBER_REC_CREATE \
	(IB_SA_MCMEMBER_REC_JOIN | IB_SA_MCMEMBER_REC_QKEY | IB_SA_MCMEMBER_REC_TRAFFIC_CLASS | \
	 IB_SA_MCMEMBER_REC_PKEY | IB_SA_MCMEMBER_REC_SL | IB_SA_MCMEMBER_REC_FLOW_LABEL)
#define IB_SA_MCMEMBER_REC_CREATE_EXACTLY \
	(IB_SA_MCMEMBER_REC_CREATE | IB_SA_MCMEMBER_REC_MTU_SELECTOR | IB_SA_MCMEMBER_REC_MTU | \
	 IB_SA_MCMEMBER_REC_RATE_SELECTOR | IB_SA_MCMEMBER_REC_RATE | IB_SA_MCMEMBER_REC_HOP_LIMIT)

/**
 * enum ib_sa_mc_join_states - the numbers of the bits of a JoinState
 * @FULLMEMBER_JOIN: sends and receives, and keeps the group in existence
 * @NONMEMBER_JOIN: sends and receives
 * @SENDONLY_NONMEBER_JOIN: sends
 * @SENDONLY_FULLMEMBER_JOIN: sends, and keeps the group in existence
 * @NUM_JOIN_MEMBERSHIP_TYPES: how many there are
 */
enum ib_sa_mc_join_states {
	FULLMEMBER_JOIN,
	NONMEMBER_JOIN,
	SENDONLY_NONMEBER_JOIN,
	SENDONLY_FULLMEMBER_JOIN,
	NUM_JOIN_MEMBERSHIP_TYPES,
};

/**
 * struct ib_sa_mcmember_rec - an MCMemberRecord: a multicast group, and a port's part in it
 * @mgid: the group; in a request, zero lets the SA choose
 * @port_gid: the member
 * @qkey: the Q_Key of the group's packets
 * @mlid: the group's LID
 * @mtu_selector: from &enum ib_sa_selector, like the other selectors
 * @mtu: from &enum ib_mtu
 * @traffic_class: for the GRH
 * @pkey: the partition
 * @rate_selector: for @rate
 * @rate: from &enum ib_rate
 * @packet_life_time_selector: for @packet_life_time
 * @packet_life_time: the longest that a packet takes, as 4.096 us * 2^n
 * @sl: the service level
 * @flow_label: for the GRH
 * @hop_limit: for the GRH
 * @scope: as in the MGID
 * @join_state: bits from &enum ib_sa_mc_join_states
 */
struct ib_sa_mcmember_rec {
	union ib_gid mgid;
	union ib_gid port_gid;
	__be32 qkey;
	__be16 mlid;
	u8 mtu_selector;
	u8 mtu;
	u8 traffic_class;
	__be16 pkey;
	u8 rate_selector;
	u8 rate;
	u8 packet_life_time_selector;
	u8 packet_life_time;
	u8 sl;
	__be32 flow_label;
	u8 hop_limit;
	u8 scope;
	u8 join_state;
};

#endif
