// SPDX-License-Identifier: GPL-2.0
/* An adapter's tables of listeners and connections */

#include <linux/jhash.h>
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
	hash_for_each_possible(cm->by_local_id, conn, local_id_node, local_id)
		if (conn->local_id == local_id)
			return conn;
	return NULL;
}

/* The connection that a message names. Until the REP, only our own ID can be checked. */
struct cm_conn *ib_cm_find_addressee(const struct cm_incoming *in)
{
	const struct cm_comm_ids *ids = &in->message.ids;
	struct cm_conn *conn = ib_cm_find_by_local_id(in->peer.port->cm, be32_to_cpu(ids->remote));

	if (!conn || !ib_cm_peer_matches(conn, &in->peer))
		return NULL;
	if (conn->state == IB_CM_REQ_SENT || conn->state == IB_CM_MRA_REQ_RCVD)
		return conn;
	return conn->remote_id == ids->local ? conn : NULL;
}

static u32 ib_cm_hash(const struct cm_device *cm, __be64 wide, u32 narrow)
{
	u64 value = be64_to_cpu(wide);

	return jhash_3words(upper_32_bits(value), value, narrow, cm->hash_seed);
}

struct cm_conn *ib_cm_find_listener(struct cm_device *cm, __be64 service_id)
{
	struct cm_conn *conn;

	lockdep_assert_held(&cm->mutex);
	hash_for_each_possible(cm->listeners, conn, service_node, ib_cm_hash(cm, service_id, 0))
		if (conn->id.service_id == service_id)
			return conn;
	return NULL;
}

/* A SIDR_REQ names no adapter, and is found under the GUID 0. */
struct cm_conn *ib_cm_find_by_remote_id(const struct cm_peer *peer, __be64 ca_guid,
					__be32 remote_id)
{
	struct cm_device *cm = peer->port->cm;
	struct cm_conn *conn;

	lockdep_assert_held(&cm->mutex);
	hash_for_each_possible(cm->by_remote_id, conn, remote_id_node,
			       ib_cm_hash(cm, ca_guid, be32_to_cpu(remote_id)))
		if (conn->remote_ca_guid == ca_guid && conn->remote_id == remote_id &&
		    ib_cm_peer_matches(conn, peer))
			return conn;
	return NULL;
}

struct cm_conn *ib_cm_find_by_remote_qpn(const struct cm_peer *peer, __be64 ca_guid, u32 qpn)
{
	struct cm_device *cm = peer->port->cm;
	struct cm_conn *conn;

	lockdep_assert_held(&cm->mutex);
	hash_for_each_possible(cm->by_remote_qpn, conn, remote_qpn_node,
			       ib_cm_hash(cm, ca_guid, qpn))
		if (conn->remote_ca_guid == ca_guid && conn->qp.remote_qpn == qpn &&
		    ib_cm_peer_matches(conn, peer))
			return conn;
	return NULL;
}

void ib_cm_hash_listener(struct cm_conn *conn)
{
	hash_add(conn->cm->listeners, &conn->service_node,
		 ib_cm_hash(conn->cm, conn->id.service_id, 0));
}

/* The ID is random, so that a message for a connection from before a reboot does not match. */
void ib_cm_assign_local_id(struct cm_conn *conn)
{
	if (conn->local_id)
		return;
	do
		conn->local_id = get_random_u32_above(0);
	while (ib_cm_find_by_local_id(conn->cm, conn->local_id));
	hash_add(conn->cm->by_local_id, &conn->local_id_node, conn->local_id);
}

/* For a connection that has learnt its peer's IDs */
void ib_cm_hash_remote(struct cm_conn *conn)
{
	struct cm_device *cm = conn->cm;

	lockdep_assert_held(&cm->mutex);
	hash_add(cm->by_remote_id, &conn->remote_id_node,
		 ib_cm_hash(cm, conn->remote_ca_guid, be32_to_cpu(conn->remote_id)));
	if (conn->qp.type != IB_QPT_UD)
		hash_add(cm->by_remote_qpn, &conn->remote_qpn_node,
			 ib_cm_hash(cm, conn->remote_ca_guid, conn->qp.remote_qpn));
}

/* From here on the peer may use its ID and its QPN again. */
void ib_cm_unhash_remote(struct cm_conn *conn)
{
	lockdep_assert_held(&conn->cm->mutex);
	hash_del(&conn->remote_id_node);
	hash_del(&conn->remote_qpn_node);
}

void ib_cm_unhash(struct cm_conn *conn)
{
	ib_cm_unhash_remote(conn);
	hash_del(&conn->local_id_node);
	hash_del(&conn->service_node);
}
