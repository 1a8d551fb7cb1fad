/* SPDX-License-Identifier: GPL-2.0 */
/* QUERY_FW, QUERY_DEV_LIM and QUERY_ADAPTER. */
#ifndef HCASIM_INFINIHOST_QUERY_H
#define HCASIM_INFINIHOST_QUERY_H

#include "chips/common/command.h"

enum status cmd_query_fw(struct hcasim *hca, struct command *cmd);
enum status cmd_query_dev_lim(struct hcasim *hca, struct command *cmd);

#endif
