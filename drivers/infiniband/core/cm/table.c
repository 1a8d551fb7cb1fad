// SPDX-License-Identifier: GPL-2.0
/* An adapter's tables of listeners and connections */

#include <linux/random.h>

#include "table.h"

/*
 * Whether a message comes from the connection's peer. Any node can put any GUID, QPN or
 * communication ID into a message, so this compares what the fabric enforces: the
 * packet's source and its partition.
 */
bool ib_cm_peer_matches(const struct cm_conn *conn, const struct cm_peer *peer)
{
	const struct rdma_ah_attr *known = &conn->peer.address, *sender = &peer->address;

	if (conn->peer.port != peer->port || conn->peer.partition != peer->partition ||
	    (known->ib.dlid ^ sender->ib.dlid) >> peer->lmc)
		return false;
	/* All nodes behind a router have its LID. */
	return !(known->ah_flags & sender->ah_flags & IB_AH_GRH) ||
	       !memcmp(&known->grh.dgid, &sender->grh.dgid, sizeof(sender->grh.dgid));
}

struct cm_conn *ib_cm_find_by_local_id(struct cm_device *cm, u32 local_id)
{
	struct cm_conn *conn;

	lockdep_assert_held(&cm->mutex);
	hash_for_each_possible(cm->by_local_id, conn, id_node, local_id)
		if (conn->local_id == local_id)
			return conn;
	return NULL;
}

struct cm_conn *ib_cm_find_listener(struct cm_device *cm, __be64 service_id)
{
	struct cm_conn *conn;

	lockdep_assert_held(&cm->mutex);
	hlist_for_each_entry(conn, &cm->listeners, node)
		if (conn->service_id == service_id)
			return conn;
	return NULL;
}

struct cm_conn *ib_cm_find_by_remote_id(const struct cm_peer *peer, __be64 ca_guid,
					__be32 remote_id)
{
	struct cm_conn *conn;

	lockdep_assert_held(&peer->port->cm->mutex);
	hash_for_each_possible(peer->port->cm->by_peer, conn, node, be64_to_cpu(ca_guid))
		if (conn->req.ca_guid == ca_guid && conn->remote_id == remote_id &&
		    ib_cm_peer_matches(conn, peer))
			return conn;
	return NULL;
}

struct cm_conn *ib_cm_find_by_remote_qpn(const struct cm_peer *peer, __be64 ca_guid, u32 qpn)
{
	struct cm_conn *conn;

	lockdep_assert_held(&peer->port->cm->mutex);
	hash_for_each_possible(peer->port->cm->by_peer, conn, node, be64_to_cpu(ca_guid))
		if (conn->req.ca_guid == ca_guid && conn->req.qpn == qpn &&
		    ib_cm_peer_matches(conn, peer))
			return conn;
	return NULL;
}

/*
 * Adds a new connection to the tables. Its communication ID is random, so that a message
 * for a connection from before a reboot does not match.
 */
void ib_cm_insert_conn(struct cm_conn *conn)
{
	lockdep_assert_held(&conn->cm->mutex);
	do
		conn->local_id = get_random_u32_above(0);
	while (ib_cm_find_by_local_id(conn->cm, conn->local_id));

	hash_add(conn->cm->by_local_id, &conn->id_node, conn->local_id);
	hash_add(conn->cm->by_peer, &conn->node, be64_to_cpu(conn->req.ca_guid));
}
