/* SPDX-License-Identifier: GPL-2.0 */
/* CQEs, a CQ's ring and its doorbell. */
#ifndef HCASIM_CONNECTX_CQ_H
#define HCASIM_CONNECTX_CQ_H

#include "chips/common/cq.h"

bool cx_cq_write(struct hcasim *hca, const struct cq *cq, u32 qpn,
		 const struct completion *completion);
u32 cx_cq_read_consumer(struct hcasim *hca, const struct cq *cq);
void cx_cq_doorbell(struct hcasim *hca, u32 uar, const u8 *doorbell);

enum status cx_sw2hw_cq(struct hcasim *hca, struct command *cmd);
enum status cx_modify_cq(struct hcasim *hca, struct command *cmd);

#endif
