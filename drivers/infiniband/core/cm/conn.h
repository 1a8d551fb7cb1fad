/* SPDX-License-Identifier: GPL-2.0 */
/* A connection or a listener: what stands behind an ib_cm_id */
#ifndef IB_CM_CONN_H
#define IB_CM_CONN_H

#include "device.h"
#include "parse.h"

enum cm_state {
	CM_IDLE = 1,
	CM_LISTENING,
	CM_REQ_RECEIVED,
	CM_REP_SENT,
	CM_ESTABLISHED,
	CM_DREQ_SENT,
	CM_DREQ_RECEIVED,
	CM_TIME_WAIT,
	CM_STATES,
};

/* Everything that can happen to a connection */
enum cm_input {
	CM_LISTEN,
	CM_SEND_REP,
	CM_SEND_REJ,
	CM_SEND_DREQ,
	CM_SEND_DREP,
	CM_GOT_REQ,
	CM_GOT_MRA,
	CM_GOT_REJ,
	CM_GOT_RTU,
	CM_GOT_DATA,
	CM_GOT_DREQ,
	CM_GOT_DREP,
	CM_NO_ANSWER,
	CM_TIME_WAIT_OVER,
	CM_INPUTS,
};

struct cm_conn {
	struct ib_cm_id id;
	struct cm_device *cm;
	enum cm_state state;
	struct hlist_node node;		/* among the listeners, or the connections of its peer */
	__be64 service_id;

	/* From a request on */
	u32 local_id;
	__be32 remote_id;
	struct hlist_node id_node;
	struct cm_peer peer;
	struct cm_request req;
	struct rdma_ah_attr path;
	u16 pkey_index;
	u32 local_qpn;
	u32 local_psn;
	u8 reads_served;
	u8 reads_issued;

	struct ib_mad_send_buf *repeating;	/* the REP or DREQ that wants an answer */
	struct work_struct data_work;
	struct delayed_work time_wait_work;
};

#define to_cm_conn(ptr)	container_of(ptr, struct cm_conn, id)

#endif
