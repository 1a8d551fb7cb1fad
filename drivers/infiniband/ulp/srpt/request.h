/* SPDX-License-Identifier: GPL-2.0 */
/* The entry to the I/O path */
#ifndef SRPT_REQUEST_H
#define SRPT_REQUEST_H

#include "channel.h"

void srpt_received(struct ib_cq *cq, struct ib_wc *wc);
void srpt_flush_send_queue(struct srpt_channel *ch);

#endif
