/* SPDX-License-Identifier: GPL-2.0 */
/* The state of the two halves of an RC or UC QP.  A UD QP uses only send_psn. */
#ifndef HCASIM_TRANSPORT_CONNECTION_H
#define HCASIM_TRANSPORT_CONNECTION_H

#include "verbs.h"

#define LOG_MAX_RD_ATOMIC	7
#define MAX_RD_ATOMIC		(1 << LOG_MAX_RD_ATOMIC)

struct requester {
	u32 sending;		/* the WQE that send_psn belongs to */
	u32 unacked_psn;	/* the oldest that awaits a response */
	u32 send_psn;		/* the next to send; goes back on a retry */
	u32 unsent_psn;		/* the first that has never been sent */
	u32 free_psn;		/* the first of the next WQE to start */
	unsigned int rd_atomics;	/* outstanding, up to the initiator depth */
	unsigned int retries, rnr_retries;
	bool rnr_wait, retrying;
};

/* An RDMA read, or an atomic, that has yet to be answered. */
struct responder_resource {
	struct mr_range range;
	u32 psn, msn;
	bool started, duplicate, atomic;
	u64 original;
};

/* Kept so that a duplicate request is answered without being executed again. */
struct atomic_result {
	u32 psn;
	u64 original;
};

struct responder {
	u32 psn, msn;
	unsigned int operation;	/* IS_SEND or IS_WRITE within a message, else 0 */
	u32 received;
	struct mr_range write;
	struct responder_resource resources[MAX_RD_ATOMIC];
	unsigned int resources_used;
	struct atomic_result atomics[MAX_RD_ATOMIC];	/* a ring */
	u64 atomic_count;
	bool established, ack_due;
	bool nak_outstanding;	/* no other is sent until the expected PSN arrives */
	u8 nak;			/* to be sent, or 0 */
	u32 nak_psn;
	bool fatal_nak;		/* the QP enters ERROR once the NAK is sent */
	enum qp_event fatal_event;
};

#endif
