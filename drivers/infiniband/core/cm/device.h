/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The connection manager. Adapters share nothing, because a consumer's handler
 * may wait for its adapter's firmware.
 *
 * Locks, outermost first:
 *   cm_device.event_mutex	held while a message or a timer is handled, the
 *				consumer's handler included. A connection is freed
 *				only under it, so it needs no reference count.
 *   (a consumer's own locks)
 *   cm_device.mutex		the tables, and every connection's state. Never held
 *				across a handler.
 */
#ifndef IB_CM_DEVICE_H
#define IB_CM_DEVICE_H

#include <linux/hashtable.h>
#include <linux/mutex.h>
#include <rdma/ib_cm.h>

/* With this many messages queued on an adapter, more are dropped. Peers retry REQ and DREQ. */
#define CM_MAX_BACKLOG	1024

struct cm_port {
	struct cm_device *cm;
	struct ib_mad_agent *agent;	/* NULL unless it is open; set under the event mutex */
};

struct cm_device {
	struct workqueue_struct *wq;	/* ordered */
	atomic_t backlog;
	struct mutex event_mutex;	/* one event at a time */
	struct mutex mutex;		/* tables and states */
	DECLARE_HASHTABLE(by_local_id, 8);
	DECLARE_HASHTABLE(by_peer, 8);
	struct hlist_head listeners;
	struct cm_port ports[];
};

/* The source of a message, which is where responses go */
struct cm_peer {
	struct cm_port *port;
	struct rdma_ah_attr address;
	u32 qpn;
	u16 pkey_index;
	u16 partition;
	u8 lmc;				/* this port's; assumed for the peer's too */
	__be64 tid;
};

/* Rate-limited, since peers can cause these lines */
#define cm_notice(device, ...)	dev_notice_ratelimited(&(device)->dev, __VA_ARGS__)

#endif
