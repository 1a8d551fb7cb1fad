/* SPDX-License-Identifier: GPL-2.0 */
/* The state machine of a connection */
#ifndef IB_CM_STATE_H
#define IB_CM_STATE_H

#include "conn.h"

void cm_stop_repeating(struct cm_conn *conn);
bool cm_allows(const struct cm_conn *conn, enum cm_input input);
bool cm_advance(struct cm_conn *conn, enum cm_input input);

#endif
