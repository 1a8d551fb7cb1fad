/* SPDX-License-Identifier: GPL-2.0 */
/* The multicast group table. */
#ifndef HCASIM_COMMON_MGM_H
#define HCASIM_COMMON_MGM_H

#include "command.h"

size_t multicast_find_qps(struct hcasim *hca, const u8 *mgid, u32 sender, u32 *qpns);
void multicast_free(struct hcasim *hca);

enum status cmd_mgid_hash(struct hcasim *hca, struct command *cmd);
enum status cmd_read_mgm(struct hcasim *hca, struct command *cmd);
enum status cmd_write_mgm(struct hcasim *hca, struct command *cmd);

#endif
