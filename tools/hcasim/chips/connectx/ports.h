/* SPDX-License-Identifier: GPL-2.0 */
/* The port commands, and port management events. */
#ifndef HCASIM_CONNECTX_PORTS_H
#define HCASIM_CONNECTX_PORTS_H

#include "chips/common/command.h"

enum status cx_query_port(struct hcasim *hca, struct command *cmd);
enum status cx_sense_port(struct hcasim *hca, struct command *cmd);
enum status cx_set_port(struct hcasim *hca, struct command *cmd);
enum status cx_init_port(struct hcasim *hca, struct command *cmd);
enum status cx_mod_stat_cfg(struct hcasim *hca, struct command *cmd);
enum status cx_set_node(struct hcasim *hca, struct command *cmd);
enum status cx_mad_ifc(struct hcasim *hca, struct command *cmd);
enum status cx_conf_special_qp(struct hcasim *hca, struct command *cmd);

#endif
