/* SPDX-License-Identifier: GPL-2.0 */
/* Shared receive queues. */
#ifndef HCASIM_INFINIHOST_SRQ_H
#define HCASIM_INFINIHOST_SRQ_H

#include "transport/work_queue.h"

#include "db_record.h"

#define SRQ_CONTEXT_SIZE 0x30

struct srq {
	struct object object;
	u8 context[SRQ_CONTEXT_SIZE];
	struct db_record db_record;
	u32 wqe_size, next_address;
	u16 posted, taken;	/* doorbells post in Tavor mode, the record otherwise */
};

void srq_post(struct hcasim *hca, u32 uar, u32 srqn, u32 address, u32 count);
bool srq_take(struct hcasim *hca, struct srq *srq, struct receive_wqe *wqe);

enum status cmd_sw2hw_srq(struct hcasim *hca, struct command *cmd);
enum status cmd_query_srq(struct hcasim *hca, struct command *cmd);
enum status cmd_hw2sw_srq(struct hcasim *hca, struct command *cmd);
enum status cmd_arm_srq(struct hcasim *hca, struct command *cmd);

#endif
