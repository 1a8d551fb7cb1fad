/* SPDX-License-Identifier: GPL-2.0 */
/* Looking up listeners and connections */
#ifndef IB_CM_TABLE_H
#define IB_CM_TABLE_H

#include "conn.h"

bool ib_cm_peer_matches(const struct cm_conn *conn, const struct cm_peer *peer);
struct cm_conn *ib_cm_find_by_local_id(struct cm_device *cm, u32 local_id);
struct cm_conn *ib_cm_find_addressee(const struct cm_incoming *in);
struct cm_conn *ib_cm_find_listener(struct cm_device *cm, __be64 service_id);
struct cm_conn *ib_cm_find_by_remote_id(const struct cm_peer *peer, __be64 ca_guid,
					__be32 remote_id);
struct cm_conn *ib_cm_find_by_remote_qpn(const struct cm_peer *peer, __be64 ca_guid, u32 qpn);
void ib_cm_hash_listener(struct cm_conn *conn);
void ib_cm_assign_local_id(struct cm_conn *conn);
void ib_cm_hash_remote(struct cm_conn *conn);
void ib_cm_unhash_remote(struct cm_conn *conn);
void ib_cm_unhash(struct cm_conn *conn);

#endif
