/* SPDX-License-Identifier: GPL-2.0 */
/* Connected mode: the connection on which an interface sends to a neighbour */
#ifndef IPOIB_OUTBOUND_H
#define IPOIB_OUTBOUND_H

#include <rdma/ib_cm.h>

#include "dest.h"

/*
 * A receiver that has run out of buffers soon has more, and a sender that waits delays
 * only its own packets. So a few retries are cheaper than a new connection.
 */
#define IPOIB_RETRY_COUNT	2
#define IPOIB_RNR_RETRY_COUNT	6

int ipoib_connect(struct ipoib_dest *dest);
void ipoib_disconnect(struct ipoib_dest *dest);
int ipoib_start_rc_qp(struct ib_cm_id *id, struct ib_qp *qp, u32 rq_psn);

#endif
