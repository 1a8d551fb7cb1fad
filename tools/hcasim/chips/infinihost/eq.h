/* SPDX-License-Identifier: GPL-2.0 */
/* Event queues. */
#ifndef HCASIM_INFINIHOST_EQ_H
#define HCASIM_INFINIHOST_EQ_H

#include "chips/common/eq.h"

#define NO_CQN UINT32_MAX

void eq_interrupt(struct hcasim *hca, const struct eq *eq);
bool eq_write_entry(struct hcasim *hca, const struct eq *eq, const u8 *entry);
/* Returns the CQ that the doorbell disarms, or NO_CQN. */
u32 eq_doorbell(struct hcasim *hca, u32 uar, const u8 *doorbell);

enum status cmd_sw2hw_eq(struct hcasim *hca, struct command *cmd);

#endif
