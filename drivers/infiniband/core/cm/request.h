/* SPDX-License-Identifier: GPL-2.0 */
/* Handling a received REQ */
#ifndef IB_CM_REQUEST_H
#define IB_CM_REQUEST_H

#include "device.h"
#include "parse.h"

void ib_cm_handle_req(const struct cm_peer *peer, struct cm_message *message);

#endif
