/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A network interface on one partition of a port.
 *
 * Packets, completions and the callbacks of the SA and the CM only note what has to be
 * done. Work items do it, under the interface's mutex. Callbacks never take that mutex or
 * the RTNL, so whoever holds those can wait for them.
 *
 * Locks, outermost first:
 *   the RTNL			the list of interfaces; work items only try it
 *   ipoib_interface.mutex	its adapter, its link, and all that sleeps
 *   the address list's lock
 *   the transmit lock		destinations, connections and send rings
 */
#ifndef IPOIB_INTERFACE_H
#define IPOIB_INTERFACE_H

#include <linux/hashtable.h>
#include <rdma/ib_cache.h>
#include <rdma/ib_sa.h>

#include "recv_ring.h"
#include "send_ring.h"

/* What the link is built on. If any of it changes, the link starts again. */
struct ipoib_port_state {
	union ib_gid gid;
	u16 lid;			/* 0 if the link cannot be up */
	u16 pkey;
	u16 pkey_index;
};

enum ipoib_link_state {
	IPOIB_LINK_DOWN,
	IPOIB_LINK_JOINING,		/* the broadcast group */
	IPOIB_LINK_UP,
};

/* Requests to the work items */
enum ipoib_request {
	IPOIB_RESTART_LINK,
	IPOIB_ANNOUNCE,			/* our link-layer address to the neighbours */
};

struct ipoib_interface {
	struct net_device *dev;
	struct ipoib_interface *parent;	/* NULL unless it is a child */
	bool is_from_sysfs;		/* a child that create_child made */
	struct list_head node;
	u32 port_num;

	/* Settings, changed under the RTNL */
	bool is_connected_mode;
	bool umcast;
	unsigned int admin_mtu;

	struct mutex mutex;		/* see above */
	unsigned long requests;
	struct ib_sa_client sa_client;

	/* Its share of the adapter; ca is NULL while that restarts */
	struct ib_device *ca;
	struct ib_pd *pd;
	struct ib_cq *recv_cq;
	struct ipoib_send_ring ud;
	struct ib_event_handler events;
	unsigned int max_datagram_mtu;

	bool is_open;
	enum ipoib_link_state link;	/* changed under the transmit lock too */
	struct ipoib_port_state port;
	struct ipoib_address address;	/* for the network device to take over */
	struct ib_sa_multicast *broadcast;
	int broadcast_status;
	unsigned long retry_delay;
	struct delayed_work link_work;
	struct delayed_work netdev_work;

	/* Valid while the link is up */
	struct ib_sa_mcmember_rec group;	/* the broadcast group */
	unsigned int datagram_mtu;
	struct napi_struct napi;
	bool gro_is_empty;		/* the last poll has flushed it */
	bool skips_gro;			/* the present poll does */
	struct ipoib_recv_ring ud_buffers;

	/* Where packets go */
	DECLARE_HASHTABLE(dests, 10);
	u32 hash_seed;
	unsigned int nr_dests;
	unsigned int nr_queued;
	struct list_head changed_dests;
	struct work_struct resolve_work;
	struct delayed_work groups_work;
	struct delayed_work expiry_work;
	struct sk_buff_head too_big;
	struct work_struct too_big_work;

	/* The connections on which peers send */
	struct ib_cm_id *listener;
	struct ipoib_recv_ring rc_buffers;	/* filled at the first REQ */
	bool has_rc_buffers;
	struct list_head inbound;
	struct list_head ended_inbound;
	unsigned int nr_inbound;
};

static inline void ipoib_restart_link(struct ipoib_interface *iface)
{
	set_bit(IPOIB_RESTART_LINK, &iface->requests);
	mod_delayed_work(system_dfl_wq, &iface->link_work, 0);
}

/* The most that a peer may send on a connection, with the encapsulation header */
static inline unsigned int ipoib_rc_receive_size(const struct ib_device *ca)
{
	return umin(IPOIB_CONNECTED_MTU + IPOIB_ENCAP_LEN, ca->attrs.max_srq_sge * PAGE_SIZE);
}

static inline struct ipoib_cm_data ipoib_cm_data(const struct ipoib_interface *iface)
{
	return (struct ipoib_cm_data){
		.ud_qpn = cpu_to_be32(iface->ud.qp->qp_num),
		.receive_size = cpu_to_be32(ipoib_rc_receive_size(iface->ca)),
	};
}

/* Rate-limited, since peers can cause these lines */
#define ipoib_notice(iface, ...) \
	do { if (net_ratelimit()) netdev_notice((iface)->dev, __VA_ARGS__); } while (0)

#endif
