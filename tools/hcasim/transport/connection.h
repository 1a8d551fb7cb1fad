/* SPDX-License-Identifier: GPL-2.0 */
/* The state of the two halves of an RC or UC QP.  A UD QP uses only send_psn. */
#ifndef HCASIM_TRANSPORT_CONNECTION_H
#define HCASIM_TRANSPORT_CONNECTION_H

#include "verbs.h"

#define LOG_MAX_READS	7
#define MAX_READS	(1 << LOG_MAX_READS)

struct requester {
	u32 sending;		/* the WQE that send_psn belongs to */
	u32 unacked_psn;	/* the oldest that awaits a response */
	u32 send_psn;		/* the next to send; goes back on a retry */
	u32 unsent_psn;		/* the first that has never been sent */
	u32 free_psn;		/* the first of the next WQE to start */
	unsigned int reads, retries, rnr_retries;
	bool rnr_wait, retrying;
};

/* An RDMA read, or an atomic, that has yet to be answered. */
struct pending_read {
	struct span span;
	u32 psn, msn;
	bool started, repeated, atomic;
	u64 original;
};

struct past_atomic {
	u32 psn;
	u64 original;
};

struct responder {
	u32 psn, msn;
	unsigned int operation;	/* IS_SEND or IS_WRITE within a message, else 0 */
	u32 received;
	struct span write;
	struct pending_read reads[MAX_READS];
	unsigned int read_count;
	struct past_atomic atomics[MAX_READS];	/* a ring */
	u64 atomic_count;
	bool established, ack_due;
	bool silent;		/* a NAK stands until the expected PSN comes */
	u8 nak;			/* to be sent, or 0 */
	u32 nak_psn;
	bool failing;		/* the NAK is fatal */
	enum qp_event failure_event;
};

#endif
