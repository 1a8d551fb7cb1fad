/* SPDX-License-Identifier: GPL-2.0 */
/* Handling a received CM message */
#ifndef IB_CM_RECV_H
#define IB_CM_RECV_H

#include "device.h"

void ib_cm_recv_handler(struct ib_mad_agent *agent, struct ib_mad_send_buf *unused,
			struct ib_mad_recv_wc *received);

#endif
