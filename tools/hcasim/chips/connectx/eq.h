/* SPDX-License-Identifier: GPL-2.0 */
/* An EQ's ring, its doorbell and its interrupt. */
#ifndef HCASIM_CONNECTX_EQ_H
#define HCASIM_CONNECTX_EQ_H

#include "chips/common/eq.h"

bool cx_eq_write(struct hcasim *hca, const struct eq *eq, const u8 *entry);
void cx_eq_interrupt(struct hcasim *hca, const struct eq *eq);
void cx_eq_doorbell(struct hcasim *hca, u32 eqn, u32 value);

enum status cx_sw2hw_eq(struct hcasim *hca, struct command *cmd);

#endif
