/* SPDX-License-Identifier: GPL-2.0 */
/* Posting and dispatch of firmware commands. */
#ifndef HCASIM_INFINIHOST_HCR_H
#define HCASIM_INFINIHOST_HCR_H

#include "core/hca.h"

void command_write_hcr(struct hcasim *hca, u32 offset, u32 value);
void command_write_doorbell(struct hcasim *hca, u32 offset, u32 value);
void command_run(struct hcasim *hca);
const char *command_name(size_t index);

#endif
