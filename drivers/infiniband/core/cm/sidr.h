/* SPDX-License-Identifier: GPL-2.0 */
/* Handling the received messages of service ID resolution */
#ifndef IB_CM_SIDR_H
#define IB_CM_SIDR_H

#include "conn.h"

bool ib_cm_recv_sidr_req(struct cm_incoming *in);
bool ib_cm_recv_sidr_rep(struct cm_incoming *in);

#endif
