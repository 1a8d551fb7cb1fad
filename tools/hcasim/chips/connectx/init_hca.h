/* SPDX-License-Identifier: GPL-2.0 */
/* INIT_HCA and QUERY_HCA. */
#ifndef HCASIM_CONNECTX_INIT_HCA_H
#define HCASIM_CONNECTX_INIT_HCA_H

#include "chips/common/command.h"

enum status cx_init_hca(struct hcasim *hca, struct command *cmd);
enum status cx_query_hca(struct hcasim *hca, struct command *cmd);

#endif
