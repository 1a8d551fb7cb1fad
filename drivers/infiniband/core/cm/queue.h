/* SPDX-License-Identifier: GPL-2.0 */
/* A connection's references, and its queue of events */
#ifndef IB_CM_QUEUE_H
#define IB_CM_QUEUE_H

#include "conn.h"

void ib_cm_put_conn(struct cm_conn *conn);
void ib_cm_schedule_events(struct cm_conn *conn);
void ib_cm_queue_event(struct cm_conn *conn, struct cm_event *event, enum ib_cm_event_type type);

#endif
