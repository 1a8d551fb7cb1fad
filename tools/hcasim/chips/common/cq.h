/* SPDX-License-Identifier: GPL-2.0 */
/* Completion queues. */
#ifndef HCASIM_COMMON_CQ_H
#define HCASIM_COMMON_CQ_H

#include "transport/verbs.h"

#include "object.h"
#include "ring.h"

enum {
	CQC_STATUS		= FIELD(0x00, 31, 28),
	CQC_OVERRUN_IGNORE	= FLAG(0x00, 17),
	CQC_ARMING		= FIELD(0x00, 11, 8),
	CQC_LOG_SIZE		= FIELD(0x0c, 28, 24),
	CQC_UAR			= FIELD(0x0c, 23, 0),
	CQC_CONSUMER		= WORD(0x28),
	CQC_PRODUCER		= WORD(0x2c),

	DOORBELL_CONSUMER	= WORD(0x04),

	ARM_SOLICITED		= 1,
	ARM_ANY			= 2,
};

enum cq_arming {
	CQ_DISARMED	= 0x0,
	CQ_FIRED	= 0xa,
	CQ_ARMED	= 0x9,
	CQ_SOLICITED	= 0x6,
};

struct cq {
	struct object object;
	u8 context[QUEUE_CONTEXT_SIZE];
	struct db_record ci_db_record, arm_db_record;
	struct ring_memory memory;
	u32 eqn;		/* or NO_EQN */
	u32 producer, consumer;
	u32 reserved;		/* for completions that are held back */
	u32 solicited_end;	/* the producer counter after the last solicited CQE */
	enum cq_arming arming;
	int armed_sequence, fired_sequence;
	bool fire_queued;
	LIST_ENTRY(cq) fire_link;
};

static inline u32 cq_size(const struct cq *cq)
{
	return BIT(get(cq->context, CQC_LOG_SIZE));
}

u8 cqe_syndrome(enum wc_status status);
struct cq *cq_new(const struct hcasim *hca, const struct command *cmd, u32 eqn);
enum status cq_check_eq(struct hcasim *hca, const struct command *cmd, const struct cq *cq);
void cq_set_consumer(struct hcasim *hca, struct cq *cq, u32 consumer);
u32 cq_unconsumed(struct hcasim *hca, struct cq *cq);
bool cq_add(struct hcasim *hca, struct cq *cq, u32 qpn, const struct completion *completion);
bool cq_reserve(struct hcasim *hca, struct cq *cq);
void cq_arm(struct hcasim *hca, struct cq *cq, u32 command, u32 consumer);
struct cq *cq_of_doorbell(struct hcasim *hca, u32 uar, const u8 *doorbell);
void cq_arm_by_doorbell(struct hcasim *hca, struct cq *cq, const u8 *doorbell, u32 consumer,
			u32 recorded);
void cq_run(struct hcasim *hca);

enum status cmd_query_cq(struct hcasim *hca, struct command *cmd);
enum status cmd_hw2sw_cq(struct hcasim *hca, struct command *cmd);

#endif
