/* SPDX-License-Identifier: GPL-2.0 */
/* The state machine of a connection */
#ifndef IB_CM_STATE_H
#define IB_CM_STATE_H

#include "conn.h"

void ib_cm_cancel_retries(struct cm_conn *conn);
bool ib_cm_can_transition(const struct cm_conn *conn, enum cm_input input);
bool ib_cm_transition(struct cm_conn *conn, enum cm_input input);
bool ib_cm_report(struct cm_conn *conn, enum cm_input input, struct cm_event *event,
		  enum ib_cm_event_type type);

#endif
