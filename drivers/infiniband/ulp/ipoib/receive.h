/* SPDX-License-Identifier: GPL-2.0 */
/* Received packets */
#ifndef IPOIB_RECEIVE_H
#define IPOIB_RECEIVE_H

#include "interface.h"

int ipoib_poll(struct napi_struct *napi, int budget);
void ipoib_recv_interrupt(struct ib_cq *cq, void *context);
void ipoib_ud_recv_done(struct ib_cq *cq, struct ib_wc *wc);
void ipoib_rc_recv_done(struct ib_cq *cq, struct ib_wc *wc);

#endif
