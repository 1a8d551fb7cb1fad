/* SPDX-License-Identifier: GPL-2.0 */
/* Sending and receiving RMPP transfers */
#ifndef IB_UMAD_RMPP_H
#define IB_UMAD_RMPP_H

#include "send.h"

int umad_start_segments(struct umad_send *send);
bool umad_continue_segments(struct umad_send *send, enum ib_wc_status status);
void umad_init_transfers(struct umad_agent *agent);
void umad_drop_transfers(struct umad_agent *agent);
void umad_receive_segment(struct umad_agent *agent, struct ib_mad_recv_wc *received);

#endif
