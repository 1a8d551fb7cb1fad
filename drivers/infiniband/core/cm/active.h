/* SPDX-License-Identifier: GPL-2.0 */
/* Handling a received REP */
#ifndef IB_CM_ACTIVE_H
#define IB_CM_ACTIVE_H

#include "conn.h"

bool ib_cm_recv_rep(struct cm_incoming *in);

#endif
