/* SPDX-License-Identifier: GPL-2.0 */
/* Completion queues. */
#ifndef HCASIM_INFINIHOST_CQ_H
#define HCASIM_INFINIHOST_CQ_H

#include "chips/common/cq.h"

bool cq_write_entry(struct hcasim *hca, const struct cq *cq, u32 qpn,
		    const struct completion *completion);
u32 cq_read_consumer(struct hcasim *hca, const struct cq *cq);
void cq_describe(const struct hcasim *hca, const struct cq *cq, u8 *out);
void cq_doorbell(struct hcasim *hca, u32 uar, const u8 *doorbell);
void cq_disarm(struct hcasim *hca, u32 cqn);

enum status cmd_sw2hw_cq(struct hcasim *hca, struct command *cmd);
enum status cmd_resize_cq(struct hcasim *hca, struct command *cmd);

#endif
