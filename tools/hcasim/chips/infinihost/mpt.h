/* SPDX-License-Identifier: GPL-2.0 */
/* Memory regions: the MPT and the MTT. */
#ifndef HCASIM_INFINIHOST_MPT_H
#define HCASIM_INFINIHOST_MPT_H

#include "chips/common/mr.h"

enum status mpt_attach(struct hcasim *hca, const struct command *cmd, struct region *region);

/* Write a CQE or an EQE, into a region or at a bus address. */
bool mr_write_entry(struct hcasim *hca, struct mr_range range, const u8 *entry);
bool dma_write_entry(struct hcasim *hca, u64 address, const u8 *entry);

enum status cmd_write_mtt(struct hcasim *hca, struct command *cmd);

#endif
