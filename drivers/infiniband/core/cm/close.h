/* SPDX-License-Identifier: GPL-2.0 */
/* Ending a connection */
#ifndef IB_CM_CLOSE_H
#define IB_CM_CLOSE_H

#include "conn.h"

bool ib_cm_recv_rej(struct cm_incoming *in);
bool ib_cm_recv_dreq(struct cm_incoming *in);
void ib_cm_close_stale(struct cm_conn *stale);
void ib_cm_send_on_destroy(struct cm_conn *conn);

#endif
