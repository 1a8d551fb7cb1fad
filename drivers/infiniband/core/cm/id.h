/* SPDX-License-Identifier: GPL-2.0 */
/* The lifetime of a CM ID, and calls to its consumer's handler */
#ifndef IB_CM_ID_H
#define IB_CM_ID_H

#include "conn.h"

void ib_cm_call_handler(struct cm_conn *conn, const struct ib_cm_event *event);
void ib_cm_send_handler(struct ib_mad_agent *agent, struct ib_mad_send_wc *sent);
struct cm_conn *ib_cm_alloc_conn(struct cm_device *cm, struct ib_device *device,
				 ib_cm_handler handler, void *context);

#endif
