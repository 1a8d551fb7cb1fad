/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The RDMA CM, which finds and connects peers by IP address. The consumer creates its QP,
 * and moves it from state to state with rdma_init_qp_attr(). Every call may sleep, except
 * rdma_notify().
 */
#ifndef _RDMA_RDMA_CM_H
#define _RDMA_RDMA_CM_H

#include <linux/in6.h>
#include <rdma/ib.h>
#include <rdma/ib_sa.h>
#include <uapi/rdma/rdma_user_cm.h>

/* The Q_Key of UD services, except in RDMA_PS_IPOIB */
#define RDMA_UDP_QKEY	0x01234567

/**
 * enum rdma_cm_event_type - why an ID's handler is called; the numbers are user space's too
 * @RDMA_CM_EVENT_ADDR_RESOLVED: the ID has its adapter and the peer's GID
 * @RDMA_CM_EVENT_ADDR_ERROR: it has not; the status says why
 * @RDMA_CM_EVENT_ROUTE_RESOLVED: the ID has a path
 * @RDMA_CM_EVENT_ROUTE_ERROR: it has not
 * @RDMA_CM_EVENT_CONNECT_REQUEST: a new ID, to be accepted or rejected
 * @RDMA_CM_EVENT_CONNECT_RESPONSE: the peer accepts; rdma_accept() confirms that
 * @RDMA_CM_EVENT_CONNECT_ERROR: never raised, since the consumer owns its QP
 * @RDMA_CM_EVENT_UNREACHABLE: the peer does not answer, or has no such UD service
 * @RDMA_CM_EVENT_REJECTED: the status is the REJ's reason
 * @RDMA_CM_EVENT_ESTABLISHED: on the passive side of a connection, and the active one of UD
 * @RDMA_CM_EVENT_DISCONNECTED: by either side
 * @RDMA_CM_EVENT_DEVICE_REMOVAL: from now on the ID is good only for destroying
 * @RDMA_CM_EVENT_MULTICAST_JOIN: a group is joined
 * @RDMA_CM_EVENT_MULTICAST_ERROR: it cannot be, or is no longer
 * @RDMA_CM_EVENT_ADDR_CHANGE: the bond that has the ID's address has failed over
 * @RDMA_CM_EVENT_TIMEWAIT_EXIT: the QP of a disconnected ID may be used again
 */
enum rdma_cm_event_type {
	RDMA_CM_EVENT_ADDR_RESOLVED,
	RDMA_CM_EVENT_ADDR_ERROR,
	RDMA_CM_EVENT_ROUTE_RESOLVED,
	RDMA_CM_EVENT_ROUTE_ERROR,
	RDMA_CM_EVENT_CONNECT_REQUEST,
	RDMA_CM_EVENT_CONNECT_RESPONSE,
	RDMA_CM_EVENT_CONNECT_ERROR,
	RDMA_CM_EVENT_UNREACHABLE,
	RDMA_CM_EVENT_REJECTED,
	RDMA_CM_EVENT_ESTABLISHED,
	RDMA_CM_EVENT_DISCONNECTED,
	RDMA_CM_EVENT_DEVICE_REMOVAL,
	RDMA_CM_EVENT_MULTICAST_JOIN,
	RDMA_CM_EVENT_MULTICAST_ERROR,
	RDMA_CM_EVENT_ADDR_CHANGE,
	RDMA_CM_EVENT_TIMEWAIT_EXIT,
};

/* Private to the RDMA CM. "rdma resource" knows the states by these numbers. */
enum rdma_cm_state {
	RDMA_CM_IDLE,
	RDMA_CM_ADDR_QUERY,
	RDMA_CM_ADDR_RESOLVED,
	RDMA_CM_ROUTE_QUERY,
	RDMA_CM_ROUTE_RESOLVED,
	RDMA_CM_CONNECT,
	RDMA_CM_DISCONNECT,
	RDMA_CM_ADDR_BOUND,
	RDMA_CM_LISTEN,
	RDMA_CM_DEVICE_REMOVAL,
	RDMA_CM_DESTROYING,
};

/**
 * struct rdma_dev_addr - where an ID's addresses are on the fabric
 * @sgid: the local port; zero until the ID has an adapter
 * @dgid: the peer's
 * @pkey: the partition
 * @net: the network namespace of the IP addresses
 * @bound_dev_if: the interface that has the local one, or 0
 */
struct rdma_dev_addr {
	union ib_gid sgid;
	union ib_gid dgid;
	u16 pkey;
	struct net *net;
	int bound_dev_if;
};

/**
 * struct rdma_addr - the two ends of an ID
 * @src_addr: the local one: AF_INET, AF_INET6 or AF_IB
 * @dst_addr: the peer, in the same family
 * @dev_addr: what they resolve to
 */
struct rdma_addr {
	struct sockaddr_storage src_addr;
	struct sockaddr_storage dst_addr;
	struct rdma_dev_addr dev_addr;
};

/**
 * struct rdma_route - the way to an ID's peer
 * @addr: the addresses
 * @path_rec: NULL until the route is resolved, and for the ID of a UD request
 */
struct rdma_route {
	struct rdma_addr addr;
	struct sa_path_rec *path_rec;
};

/**
 * struct rdma_conn_param - the terms of a connection, always from the local QP's side
 * @private_data: for the peer's consumer or from it, or NULL
 * @private_data_len: its size; what is received is padded to the message's full size
 * @responder_resources: the most RDMA reads that the peer may have outstanding
 * @initiator_depth: the most RDMA reads that the local QP may have outstanding
 * @flow_control: whether the QP supports end-to-end flow control
 * @retry_count: retries after a timeout; the active side sets it for both
 * @rnr_retry_count: retries after an RNR NAK; each side sets it for the other
 * @srq: whether the QP uses an SRQ
 * @qp_num: the local QP, or in an event the peer's
 * @qkey: of a UD service that is accepted; 0 for the port space's
 */
struct rdma_conn_param {
	const void *private_data;
	u8 private_data_len;
	u8 responder_resources;
	u8 initiator_depth;
	u8 flow_control;
	u8 retry_count;
	u8 rnr_retry_count;
	u8 srq;
	u32 qp_num;
	u32 qkey;
};

/**
 * struct rdma_ud_param - where to send datagrams
 * @private_data: from the peer's consumer; for a group, the context of the join
 * @private_data_len: its size; 0 for a group
 * @ah_attr: the address
 * @qp_num: the QP there
 * @qkey: its Q_Key
 */
struct rdma_ud_param {
	const void *private_data;
	u8 private_data_len;
	struct rdma_ah_attr ah_attr;
	u32 qp_num;
	u32 qkey;
};

/**
 * struct rdma_cm_event - an event of an ID
 * @event: what has happened
 * @status: 0, a negative errno, or the positive code of a REJ or a SIDR_REP
 * @param: details
 * @param.conn: if the ID's QP type is connected
 * @param.ud: if it is UD
 */
struct rdma_cm_event {
	enum rdma_cm_event_type event;
	int status;
	union {
		struct rdma_conn_param conn;
		struct rdma_ud_param ud;
	} param;
};

struct rdma_cm_id;

/**
 * typedef rdma_cm_event_handler - a consumer's handler for the events of an ID
 * @id: for a request, a new ID that has the listener's handler and context
 * @event: valid until the handler returns
 *
 * It may sleep. The events of one ID come one at a time, but a listener's requests from
 * different adapters can overlap. It must not destroy an ID or leave a group.
 *
 * Return: 0, or non-zero to have @id destroyed. After -ENOMEM a request gets no response,
 * so that the peer repeats it.
 */
typedef int (*rdma_cm_event_handler)(struct rdma_cm_id *id, struct rdma_cm_event *event);

/**
 * struct rdma_cm_id - like a socket: a listener, one end of a connection, or a UD endpoint
 * @device: its adapter, or NULL; once set it stays, and can be read even after its removal
 * @port_num: the port there
 * @context: the consumer's own
 * @event_handler: gets its events
 * @route: its addresses and its path
 * @ps: the space that its port number is in
 * @qp_type: IB_QPT_RC, IB_QPT_UC or IB_QPT_UD
 */
struct rdma_cm_id {
	struct ib_device *device;
	u32 port_num;
	void *context;
	rdma_cm_event_handler event_handler;
	struct rdma_route route;
	enum rdma_ucm_port_space ps;
	enum ib_qp_type qp_type;
	/* private: the RDMA CM's */
	enum rdma_cm_state state;
};

struct rdma_cm_id *__rdma_create_kernel_id(struct net *net, rdma_cm_event_handler handler,
					   void *context, enum rdma_ucm_port_space ps,
					   enum ib_qp_type qp_type, const char *owner);
#define rdma_create_id(net, handler, context, ps, qp_type) \
	__rdma_create_kernel_id(net, handler, context, ps, qp_type, KBUILD_MODNAME)
struct rdma_cm_id *rdma_create_user_id(rdma_cm_event_handler handler, void *context,
				       enum rdma_ucm_port_space ps, enum ib_qp_type qp_type);
void rdma_destroy_id(struct rdma_cm_id *id);

int rdma_set_reuseaddr(struct rdma_cm_id *id, int reuse);
int rdma_set_afonly(struct rdma_cm_id *id, int afonly);
void rdma_set_service_type(struct rdma_cm_id *id, int tos);
int rdma_set_ack_timeout(struct rdma_cm_id *id, u8 timeout);

int rdma_addr_size(const struct sockaddr *addr);
__be64 rdma_get_service_id(struct rdma_cm_id *id, struct sockaddr *addr);
int rdma_bind_addr(struct rdma_cm_id *id, struct sockaddr *addr);
int rdma_listen(struct rdma_cm_id *id, int backlog);
int rdma_resolve_addr(struct rdma_cm_id *id, struct sockaddr *src_addr,
		      const struct sockaddr *dst_addr, unsigned long timeout_ms);
int rdma_resolve_route(struct rdma_cm_id *id, unsigned long timeout_ms);
int rdma_set_ib_path(struct rdma_cm_id *id, struct sa_path_rec *path_rec);

int rdma_init_qp_attr(struct rdma_cm_id *id, struct ib_qp_attr *attr, int *mask);
int rdma_connect(struct rdma_cm_id *id, struct rdma_conn_param *param);
int rdma_accept(struct rdma_cm_id *id, struct rdma_conn_param *param);
int rdma_reject(struct rdma_cm_id *id, const void *private_data, u8 private_data_len, u8 reason);
int rdma_notify(struct rdma_cm_id *id, enum ib_event_type event);
int rdma_disconnect(struct rdma_cm_id *id);

int rdma_join_multicast(struct rdma_cm_id *id, struct sockaddr *addr, u8 join_state, void *context);
void rdma_leave_multicast(struct rdma_cm_id *id, struct sockaddr *addr);

/**
 * rdma_read_gids() - read the GIDs of both ends of an ID
 * @id: one whose address is resolved, or that came from a request
 * @sgid: gets the local port's, unless it is NULL
 * @dgid: gets the peer's, likewise
 */
static inline void rdma_read_gids(struct rdma_cm_id *id, union ib_gid *sgid, union ib_gid *dgid)
{
	if (sgid)
		*sgid = id->route.addr.dev_addr.sgid;
	if (dgid)
		*dgid = id->route.addr.dev_addr.dgid;
}

#endif
