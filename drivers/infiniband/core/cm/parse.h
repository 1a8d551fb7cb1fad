/* SPDX-License-Identifier: GPL-2.0 */
/* What a peer's message says. The parser knows no connection, and trusts nothing. */
#ifndef IB_CM_PARSE_H
#define IB_CM_PARSE_H

#include <linux/minmax.h>

#include "messages.h"

/* A REQ. The reads, the QP and the PSN are the peer's. */
struct cm_request {
	/* Unless 0, no port could serve it, and this is the answer. */
	enum ib_cm_rej_reason refusal;
	const char *cause;

	__be64 service_id;
	__be64 ca_guid;
	u32 qpn;
	u32 psn;
	u8 reads_served;
	u8 reads_issued;
	u8 retry;
	u8 rnr_retry;
	u8 ack_timeout;
	u8 cm_retries;
	unsigned int answer_ms;

	__be16 pkey;
	__be16 peer_lid;
	__be16 own_lid;
	union ib_gid own_gid;
	struct ib_global_route route;	/* back to the peer */
	u8 mtu;
	u8 rate;
	u8 sl;
	u8 private_data[IB_CM_REQ_PRIVATE_DATA_SIZE];
};

struct cm_message {
	enum cm_attribute kind;
	struct cm_ids ids;
	union {
		struct cm_request req;
		struct {
			unsigned int wait_ms;
		} mra;
		struct {
			u16 reason;
			bool names_adapter;	/* in place of our ID */
			__be64 ca_guid;
		} rej;
		struct {
			u32 qpn;		/* ours */
		} dreq;
	};
};

/* Peers choose these codes, and the largest mean hours. */
static inline unsigned int cm_time_to_ms(u8 code)
{
	return 1U << (clamp(code, 8, 24) - 8);
}

const char *cm_parse(const void *bytes, size_t len, struct cm_message *message);

#endif
