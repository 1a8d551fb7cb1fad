/* SPDX-License-Identifier: GPL-2.0 */
/* Sending and receiving RMPP transfers */
#ifndef IB_UMAD_RMPP_H
#define IB_UMAD_RMPP_H

#include "send.h"

int ib_rmpp_start_send(struct umad_send *send);
bool ib_rmpp_continue_send(struct umad_send *send, enum ib_wc_status status);
void ib_rmpp_init_agent(struct umad_agent *agent);
void ib_rmpp_cleanup_agent(struct umad_agent *agent);
void ib_rmpp_recv(struct umad_agent *agent, struct ib_mad_recv_wc *received);

#endif
