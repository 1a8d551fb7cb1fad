// SPDX-License-Identifier: GPL-2.0
/* An adapter's tables of listeners and connections */

#include <linux/random.h>

#include "table.h"

/*
 * Any node can put any GUID, QP number or ID into a message. What the fabric
 * vouches for is the packet's source and its partition.
 */
bool cm_is_with(const struct cm_conn *conn, const struct cm_peer *peer)
{
	const struct rdma_ah_attr *known = &conn->peer.address, *sender = &peer->address;

	if (conn->peer.port != peer->port || conn->peer.partition != peer->partition ||
	    (known->ib.dlid ^ sender->ib.dlid) >> peer->lmc)
		return false;
	/* All nodes behind a router have its LID. */
	return !(known->ah_flags & sender->ah_flags & IB_AH_GRH) ||
	       !memcmp(&known->grh.dgid, &sender->grh.dgid, sizeof(sender->grh.dgid));
}

struct cm_conn *cm_find(struct cm_device *cm, u32 local_id)
{
	struct cm_conn *conn;

	lockdep_assert_held(&cm->mutex);
	hash_for_each_possible(cm->by_local_id, conn, id_node, local_id)
		if (conn->local_id == local_id)
			return conn;
	return NULL;
}

struct cm_conn *cm_find_listener(struct cm_device *cm, __be64 service_id)
{
	struct cm_conn *conn;

	lockdep_assert_held(&cm->mutex);
	hlist_for_each_entry(conn, &cm->listeners, node)
		if (conn->service_id == service_id)
			return conn;
	return NULL;
}

struct cm_conn *cm_find_by_remote_id(const struct cm_peer *peer, __be64 ca_guid, __be32 remote_id)
{
	struct cm_conn *conn;

	lockdep_assert_held(&peer->port->cm->mutex);
	hash_for_each_possible(peer->port->cm->by_peer, conn, node, be64_to_cpu(ca_guid))
		if (conn->req.ca_guid == ca_guid && conn->remote_id == remote_id &&
		    cm_is_with(conn, peer))
			return conn;
	return NULL;
}

struct cm_conn *cm_find_by_remote_qpn(const struct cm_peer *peer, __be64 ca_guid, u32 qpn)
{
	struct cm_conn *conn;

	lockdep_assert_held(&peer->port->cm->mutex);
	hash_for_each_possible(peer->port->cm->by_peer, conn, node, be64_to_cpu(ca_guid))
		if (conn->req.ca_guid == ca_guid && conn->req.qpn == qpn && cm_is_with(conn, peer))
			return conn;
	return NULL;
}

/* Enters a new request into the tables. IDs are random, so one from before a reboot misses. */
void cm_admit(struct cm_conn *conn)
{
	lockdep_assert_held(&conn->cm->mutex);
	do
		conn->local_id = get_random_u32_above(0);
	while (cm_find(conn->cm, conn->local_id));

	hash_add(conn->cm->by_local_id, &conn->id_node, conn->local_id);
	hash_add(conn->cm->by_peer, &conn->node, be64_to_cpu(conn->req.ca_guid));
}
