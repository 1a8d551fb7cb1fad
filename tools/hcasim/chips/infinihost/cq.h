/* SPDX-License-Identifier: GPL-2.0 */
/* Completion queues. */
#ifndef HCASIM_INFINIHOST_CQ_H
#define HCASIM_INFINIHOST_CQ_H

#include <sys/queue.h>

#include "transport/verbs.h"

#include "db_record.h"

enum cq_arming {
	CQ_DISARMED	= 0x0,
	CQ_FIRED	= 0xa,
	CQ_ARMED	= 0x9,
	CQ_SOLICITED	= 0x6,
};

struct cq {
	struct object object;
	u8 context[CQC_SIZE];
	struct db_record ci_db_record, arm_db_record;
	u32 producer, consumer;
	u32 reserved;		/* for completions that are held back */
	u32 solicited_end;	/* the producer counter after the last solicited CQE */
	enum cq_arming arming;
	int armed_sequence, fired_sequence;
	bool fire_queued;
	LIST_ENTRY(cq) fire_link;
};

bool cq_add(struct hcasim *hca, struct cq *cq, u32 qpn, const struct completion *completion);
bool cq_reserve(struct hcasim *hca, struct cq *cq);
void cq_doorbell(struct hcasim *hca, u32 uar, const u8 *doorbell);
void cq_disarm(struct hcasim *hca, u32 cqn);
void cq_run(struct hcasim *hca);

enum status cmd_sw2hw_cq(struct hcasim *hca, struct command *cmd);
enum status cmd_query_cq(struct hcasim *hca, struct command *cmd);
enum status cmd_hw2sw_cq(struct hcasim *hca, struct command *cmd);
enum status cmd_resize_cq(struct hcasim *hca, struct command *cmd);

#endif
