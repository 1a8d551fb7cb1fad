/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The connection manager. Adapters share nothing, because a consumer's handler
 * may wait for its adapter's firmware.
 *
 * Locks, outermost first:
 *   cm_device.event_mutex	held while a message or a timer is dealt with, the
 *				consumer's handler included. A connection is freed
 *				only under it, so it needs no reference count.
 *   (a consumer's own locks)
 *   cm_device.mutex		the tables, and every connection's state. Never held
 *				across a handler.
 */
#ifndef IB_CM_H
#define IB_CM_H

#include <linux/hashtable.h>
#include <linux/mutex.h>

#include "parse.h"

/* Beyond this many unread messages on an adapter, more are dropped; peers repeat what matters. */
#define CM_MAX_BACKLOG	1024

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

/* Where a message came from, and so where answers go */
struct cm_peer {
	struct cm_port *port;
	struct rdma_ah_attr address;
	u32 qpn;
	u16 pkey_index;
	u16 partition;
	u8 lmc;				/* a port has 2^lmc LIDs; the subnet's ports all alike */
	__be64 tid;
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

/* For what peers cause */
#define cm_notice(device, ...)	dev_notice_ratelimited(&(device)->dev, __VA_ARGS__)

/* port.c */
extern struct ib_client cm_client;

/* conn.c */
bool cm_is_with(const struct cm_conn *conn, const struct cm_peer *peer);
bool cm_allows(const struct cm_conn *conn, enum cm_input input);
bool cm_advance(struct cm_conn *conn, enum cm_input input);
void cm_tell_consumer(struct cm_conn *conn, const struct ib_cm_event *event);
void cm_admit(struct cm_conn *conn);
struct cm_conn *cm_find(struct cm_device *cm, u32 local_id);
struct cm_conn *cm_find_listener(struct cm_device *cm, __be64 service_id);
struct cm_conn *cm_find_by_remote_id(const struct cm_peer *peer, __be64 ca_guid, __be32 remote_id);
struct cm_conn *cm_find_by_remote_qpn(const struct cm_peer *peer, __be64 ca_guid, u32 qpn);

/* request.c */
void cm_handle_req(const struct cm_peer *peer, struct cm_message *message);

/* recv.c */
void cm_handle_message(struct cm_port *port, struct ib_mad_recv_wc *received);

/* send.c */
void cm_message_sent(struct ib_mad_agent *agent, struct ib_mad_send_wc *sent);
void cm_stop_repeating(struct cm_conn *conn);
void cm_refuse(const struct cm_peer *peer, __be32 remote_id, enum ib_cm_rej_reason reason);
void cm_confirm_dreq(const struct cm_peer *peer, const struct cm_ids *dreq);
int cm_disconnect(struct cm_conn *conn, const void *private_data, u8 len);
void cm_take_leave(struct cm_conn *conn);

#endif
