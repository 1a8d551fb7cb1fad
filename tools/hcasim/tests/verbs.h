/* SPDX-License-Identifier: GPL-2.0 */
/* The test driver: CQs, QPs and work requests. */
#ifndef HCASIM_TESTS_VERBS_H
#define HCASIM_TESTS_VERBS_H

#include "driver.h"

struct cq {
	struct card *card;
	u32 number, ring, consumed, record, arm_record;
};

struct qp {
	struct card *card;
	u32 number, service;
	u32 sq, rq, sq_record, rq_record;
	u32 sent, rung, received;
	struct cq cq;
};

struct send {
	u32 opcode, address, length;
	u32 key, rkey;			/* 0 stands for KEY */
	u32 remote, immediate;
	bool unsignaled, solicited, fence, is_inline;
	u32 dlid, dest_qp, qkey;
	u64 operand, compare;
};

struct connection {
	u32 psn, retries, rnr_retries, log_reads;
};

u32 create_db_record(struct card *card, u32 type, u32 owner);
u8 *db_record(struct card *card, u32 index);
void create_cq(struct card *card, struct cq *cq, u32 log_entries);
void arm_cq(struct cq *cq, u32 command, u32 sequence);
const u8 *poll_cq(struct cq *cq);
u32 next_syndrome(struct qp *qp);
u8 *describe_qp(struct card *card, struct qp *qp, u32 service, u32 number);
void create_qp(struct card *card, struct qp *qp, u32 service);
void start_qp(struct qp *qp, const struct qp *peer, struct connection connection);
void connect_pair(struct qp *a, struct qp *b, struct connection connection);
u32 qp_state(struct qp *qp);
void put_pointer(u8 *segment, u32 address, u32 length, u32 key);
void post_receive(struct qp *qp, u32 address, u32 length);
u8 *queue_send(struct qp *qp, struct send send);
void ring(struct qp *qp);
void post_send(struct qp *qp, struct send send);

/* What next_syndrome() returns for a good completion, and for none. */
#define SUCCESS		0
#define NO_CQE		0x100

#endif
