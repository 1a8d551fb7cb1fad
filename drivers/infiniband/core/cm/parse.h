/* SPDX-License-Identifier: GPL-2.0 */
/* Decoded CM messages. The parser uses no connection's state and has no side effects. */
#ifndef IB_CM_PARSE_H
#define IB_CM_PARSE_H

#include <linux/minmax.h>

#include "messages.h"

/* A REQ. The QPN, PSN, responder resources and initiator depth are the peer's. */
struct cm_request {
	/* If not 0, the REQ is invalid on any port and gets a REJ with this reason. */
	enum ib_cm_rej_reason rej_reason;
	const char *cause;

	__be64 service_id;
	__be64 ca_guid;
	enum ib_qp_type qp_type;
	u32 qpn;
	u32 psn;
	u8 responder_resources;
	u8 initiator_depth;
	u8 retry;
	u8 rnr_retry;
	bool flow_control;
	bool srq;
	u8 ack_timeout;
	u8 max_cm_retries;
	unsigned int response_timeout_ms;

	__be16 pkey;
	__be16 peer_lid;
	__be16 own_lid;
	union ib_gid own_gid;
	struct ib_global_route route;	/* back to the peer */
	u8 mtu;
	u8 rate;
	u8 sl;
};

struct cm_message {
	enum cm_attribute attr_id;
	struct cm_comm_ids ids;
	union {
		struct cm_request req;
		struct ib_cm_rep_event_param rep;
		struct {
			enum cm_message_type type;
			unsigned int wait_ms;
		} mra;
		struct {
			u16 reason;
			bool has_ca_guid;	/* in place of our communication ID */
			__be64 ca_guid;
		} rej;
		struct {
			u32 qpn;		/* ours */
		} dreq;
		struct {
			__be64 service_id;
			u16 pkey;
		} sidr_req;
		struct ib_cm_sidr_rep_event_param sidr_rep;
	};
	u8 private_data[IB_CM_RTU_PRIVATE_DATA_SIZE];
};

/*
 * A time code t means 4.096 us * 2^t. Peers choose it and the largest mean hours, so the
 * result is kept within 1 ms and 65 s.
 */
static inline unsigned int ib_cm_time_to_ms(u8 code)
{
	return 1U << (clamp(code, 8, 24) - 8);
}

const char *ib_cm_parse(const void *bytes, size_t len, struct cm_message *message);

#endif
