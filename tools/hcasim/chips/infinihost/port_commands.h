/* SPDX-License-Identifier: GPL-2.0 */
/* INIT_IB, CLOSE_IB, SET_IB and MAD_IFC. */
#ifndef HCASIM_INFINIHOST_PORT_COMMANDS_H
#define HCASIM_INFINIHOST_PORT_COMMANDS_H

#include "chips/common/command.h"

enum status cmd_init_ib(struct hcasim *hca, struct command *cmd);
enum status cmd_set_ib(struct hcasim *hca, struct command *cmd);
enum status cmd_conf_special_qp(struct hcasim *hca, struct command *cmd);

#endif
