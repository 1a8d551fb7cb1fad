/* SPDX-License-Identifier: GPL-2.0 */
/* RUN_FW, INIT_HCA and CLOSE_HCA. */
#ifndef HCASIM_INFINIHOST_FIRMWARE_H
#define HCASIM_INFINIHOST_FIRMWARE_H

#include "command.h"

void firmware_close(struct hcasim *hca);

enum status cmd_init_hca(struct hcasim *hca, struct command *cmd);
enum status cmd_close_hca(struct hcasim *hca, struct command *cmd);
enum status cmd_run_fw(struct hcasim *hca, struct command *cmd);
enum status cmd_nop(struct hcasim *hca, struct command *cmd);

#endif
