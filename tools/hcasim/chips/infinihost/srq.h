/* SPDX-License-Identifier: GPL-2.0 */
/* Shared receive queues. */
#ifndef HCASIM_INFINIHOST_SRQ_H
#define HCASIM_INFINIHOST_SRQ_H

#include "chips/common/srq.h"
#include "transport/work_queue.h"

void srq_post(struct hcasim *hca, u32 uar, u32 srqn, u32 address, u32 count);
bool srq_take(struct hcasim *hca, struct srq *srq, struct receive_wqe *wqe);

enum status cmd_sw2hw_srq(struct hcasim *hca, struct command *cmd);
enum status cmd_query_srq(struct hcasim *hca, struct command *cmd);
enum status cmd_hw2sw_srq(struct hcasim *hca, struct command *cmd);

#endif
