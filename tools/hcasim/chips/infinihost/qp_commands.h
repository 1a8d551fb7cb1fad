/* SPDX-License-Identifier: GPL-2.0 */
/* The QP transition commands, QUERY_QP and CONF_SPECIAL_QP. */
#ifndef HCASIM_INFINIHOST_QP_COMMANDS_H
#define HCASIM_INFINIHOST_QP_COMMANDS_H

#include "command.h"

enum status cmd_rst2init_qp(struct hcasim *hca, struct command *cmd);
enum status cmd_modify_qp(struct hcasim *hca, struct command *cmd);
enum status cmd_2err_qp(struct hcasim *hca, struct command *cmd);
enum status cmd_query_qp(struct hcasim *hca, struct command *cmd);
enum status cmd_2rst_qp(struct hcasim *hca, struct command *cmd);
enum status cmd_conf_special_qp(struct hcasim *hca, struct command *cmd);

#endif
