/* SPDX-License-Identifier: GPL-2.0 */
/* RUN_FW, INIT_HCA and CLOSE_HCA. */
#ifndef HCASIM_INFINIHOST_FIRMWARE_H
#define HCASIM_INFINIHOST_FIRMWARE_H

#include "chips/common/command.h"

enum status cmd_init_hca(struct hcasim *hca, struct command *cmd);

#endif
