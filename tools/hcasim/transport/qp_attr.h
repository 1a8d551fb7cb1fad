/* SPDX-License-Identifier: GPL-2.0 */
/* A QP's attributes, as the chip decodes them from its context. */
#ifndef HCASIM_TRANSPORT_QP_ATTR_H
#define HCASIM_TRANSPORT_QP_ATTR_H

#include "verbs.h"

#define RNR_RETRY_FOREVER 7

struct port;

enum service {
	SERVICE_RC,
	SERVICE_UC,
	SERVICE_UD,
	SERVICE_MLX,	/* Mellanox's name for QP0 and QP1, whose senders build the headers */
};

struct qp_attr {
	enum service service;
	struct port *port;
	u32 pd, pkey_index, qkey;
	bool has_srq;
	bool is_privileged;		/* may use the reserved L_Key */
	u8 schedule_queue;

	/* The path */
	struct address_vector av;
	u32 dest_qpn;
	u32 path_mtu, max_message;	/* in bytes */

	/* The requester */
	u32 initiator_depth;
	u32 max_in_flight;		/* WQEs */
	u32 ack_request_interval;	/* packets */
	u8 local_ack_timeout, retry_count, rnr_retry;

	/* The responder */
	u32 responder_resources;
	u8 min_rnr_timer;
	bool remote_read, remote_write, remote_atomic;
};

#endif
