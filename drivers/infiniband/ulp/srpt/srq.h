/* SPDX-License-Identifier: GPL-2.0 */
/* An adapter's shared receive queue (SRQ) */
#ifndef SRPT_SRQ_H
#define SRPT_SRQ_H

#include "device.h"
#include "recv_queue.h"

/* Where Linux initiators put immediate data. An SRQ's buffers are laid out for it. */
#define SRPT_SRQ_IMM_OFFSET	68

int srpt_join_srq(struct srpt_device *sdev, struct srpt_recv_queue *rq);
void srpt_leave_srq(struct srpt_device *sdev, struct srpt_recv_queue *rq);
void srpt_drop_srq(struct srpt_device *sdev);
int srpt_update_srq(struct srpt_device *sdev);
int srpt_update_port_srq(__be64 guid);

#endif
