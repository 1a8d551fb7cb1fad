/* SPDX-License-Identifier: GPL-2.0 */
/* Memory regions: the MPT and the MTT. */
#ifndef HCASIM_INFINIHOST_MPT_H
#define HCASIM_INFINIHOST_MPT_H

#include "transport/verbs.h"

#include "command.h"

bool mr_check(struct hcasim *hca, struct mr_range range, enum access access);
bool mr_read(struct hcasim *hca, struct mr_range range, enum access access, u8 *data);
bool mr_write(struct hcasim *hca, struct mr_range range, enum access access, const u8 *data);

/* Write a CQE or an EQE, into a region or at a bus address. */
bool mr_write_entry(struct hcasim *hca, struct mr_range range, const u8 *entry);
bool dma_write_entry(struct hcasim *hca, u64 address, const u8 *entry);

enum status cmd_sw2hw_mpt(struct hcasim *hca, struct command *cmd);
enum status cmd_query_mpt(struct hcasim *hca, struct command *cmd);
enum status cmd_hw2sw_mpt(struct hcasim *hca, struct command *cmd);
enum status cmd_write_mtt(struct hcasim *hca, struct command *cmd);

#endif
