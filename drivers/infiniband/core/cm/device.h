/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The connection manager's state for one adapter. Adapters share nothing.
 *
 * Received messages and timeouts change a connection's state at once, on the port's MAD
 * workqueue, and leave an event in the connection's queue. Its own work item then calls
 * the consumer's handler with no lock held, so a slow consumer delays only itself.
 *
 * Locks, outermost first:
 *   (a consumer's own locks)
 *   cm_device.mutex	the tables, and every connection's state and events
 *   mad_port.lock
 */
#ifndef IB_CM_DEVICE_H
#define IB_CM_DEVICE_H

#include <linux/hashtable.h>
#include <linux/mutex.h>

#include "messages.h"

/* With this many requests waiting for a listener's handler, more are dropped. Peers retry. */
#define CM_MAX_BACKLOG	1024
#define CM_HASH_BITS	10

enum cm_counter { CM_SENT, CM_RESENT, CM_RECEIVED, CM_DUPLICATES, CM_COUNTERS };

/* The kinds of message, which end with LAP and APR */
#define CM_ATTRIBUTES	(CM_SIDR_REP - CM_REQ + 3)

struct cm_port {
	atomic_long_t counters[CM_COUNTERS][CM_ATTRIBUTES];
	bool has_sysfs;
	struct cm_device *cm;
	struct ib_mad_agent *agent;	/* NULL until it is open; set under the mutex */
};

struct cm_device {
	struct workqueue_struct *wq;
	struct mutex mutex;		/* see above */
	u32 hash_seed;			/* since peers choose the keys */
	DECLARE_HASHTABLE(listeners, CM_HASH_BITS);
	DECLARE_HASHTABLE(by_local_id, CM_HASH_BITS);
	DECLARE_HASHTABLE(by_remote_id, CM_HASH_BITS);
	DECLARE_HASHTABLE(by_remote_qpn, CM_HASH_BITS);
	struct cm_port ports[];
};

extern struct ib_client ib_cm_client;

/* Where a message came from, or goes to */
struct cm_peer {
	struct cm_port *port;
	struct rdma_ah_attr address;
	u32 qpn;
	u16 pkey_index;
	u16 partition;
	u8 lmc;				/* this port's; assumed for the peer's too */
	__be64 tid;
};

static inline void ib_cm_count(struct cm_port *port, enum cm_counter counter,
			       enum cm_attribute attribute, long count)
{
	atomic_long_add(count, &port->counters[counter][attribute - CM_REQ]);
}

/* Rate-limited, since peers can cause these lines */
#define cm_notice(device, ...)	dev_notice_ratelimited(&(device)->dev, __VA_ARGS__)

static inline void ib_cm_log_drop(struct ib_mad_agent *agent, u32 slid, const char *cause)
{
	cm_notice(agent->device, "port %u: dropped a CM message from LID %u: %s\n",
		  agent->port_num, slid, cause);
}

#endif
