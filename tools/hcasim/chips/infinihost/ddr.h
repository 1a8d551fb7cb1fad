/* SPDX-License-Identifier: GPL-2.0 */
/* Tavor mode's on-board memory. */
#ifndef HCASIM_INFINIHOST_DDR_H
#define HCASIM_INFINIHOST_DDR_H

#include "chips/common/command.h"

u64 ddr_read(struct hcasim *hca, u32 offset, unsigned int size);
void ddr_write(struct hcasim *hca, u32 offset, unsigned int size, u64 value);

enum status cmd_sys_en(struct hcasim *hca, struct command *cmd);
enum status cmd_sys_dis(struct hcasim *hca, struct command *cmd);
enum status cmd_query_ddr(struct hcasim *hca, struct command *cmd);
enum status cmd_enable_lam(struct hcasim *hca, struct command *cmd);
enum status cmd_disable_lam(struct hcasim *hca, struct command *cmd);

#endif
