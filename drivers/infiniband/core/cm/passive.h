/* SPDX-License-Identifier: GPL-2.0 */
/* Handling a received REQ */
#ifndef IB_CM_PASSIVE_H
#define IB_CM_PASSIVE_H

#include "conn.h"

bool ib_cm_recv_req(struct cm_incoming *in);

#endif
