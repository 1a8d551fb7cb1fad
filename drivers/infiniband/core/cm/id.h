/* SPDX-License-Identifier: GPL-2.0 */
/* The lifetime of a CM ID */
#ifndef IB_CM_ID_H
#define IB_CM_ID_H

#include "conn.h"

struct cm_conn *ib_cm_alloc_conn(struct cm_device *cm, const struct ib_cm_id *id);
int ib_cm_start_listening(struct cm_conn *conn, __be64 service_id);
bool ib_cm_backlog_is_full(const struct cm_conn *listener, const struct cm_peer *peer);
void ib_cm_queue_request(struct cm_conn *listener, struct cm_conn *conn, struct cm_incoming *in);

#endif
