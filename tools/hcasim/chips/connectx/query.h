/* SPDX-License-Identifier: GPL-2.0 */
/* The commands by which the adapter describes itself. */
#ifndef HCASIM_CONNECTX_QUERY_H
#define HCASIM_CONNECTX_QUERY_H

#include "chips/common/command.h"

enum status cx_query_fw(struct hcasim *hca, struct command *cmd);
enum status cx_query_dev_cap(struct hcasim *hca, struct command *cmd);

#endif
