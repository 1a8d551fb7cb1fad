/* SPDX-License-Identifier: GPL-2.0 */
/* ICM and the firmware area. */
#ifndef HCASIM_COMMON_ICM_H
#define HCASIM_COMMON_ICM_H

#include "command.h"

struct icm_range {
	u64 address, length;
};

struct icm_range icm_footprint(const struct hcasim *hca, struct icm_range entries, u64 table_size);

/* In Tavor mode these reach the on-board memory instead. */
bool icm_is_mapped(struct hcasim *hca, struct icm_range range);
void icm_pin(struct hcasim *hca, struct icm_range range, int change);
bool icm_read(struct hcasim *hca, u64 address, void *data, size_t length);
bool icm_write(struct hcasim *hca, u64 address, const void *data, size_t length);
void icm_free(struct hcasim *hca);

enum status cmd_map_fa(struct hcasim *hca, struct command *cmd);
enum status cmd_unmap_fa(struct hcasim *hca, struct command *cmd);
enum status cmd_set_icm_size(struct hcasim *hca, struct command *cmd);
enum status cmd_map_icm_aux(struct hcasim *hca, struct command *cmd);
enum status cmd_unmap_icm_aux(struct hcasim *hca, struct command *cmd);
enum status cmd_map_icm(struct hcasim *hca, struct command *cmd);
enum status cmd_unmap_icm(struct hcasim *hca, struct command *cmd);

#endif
