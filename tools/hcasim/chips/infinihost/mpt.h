/* SPDX-License-Identifier: GPL-2.0 */
/* Memory regions: the MPT and the MTT. */
#ifndef HCASIM_INFINIHOST_MPT_H
#define HCASIM_INFINIHOST_MPT_H

#include "transport/verbs.h"

#include "command.h"

bool region_allows(struct hcasim *hca, struct span span, enum access access);
bool region_read(struct hcasim *hca, struct span span, enum access access, u8 *data);
bool region_write(struct hcasim *hca, struct span span, enum access access, const u8 *data);

/* Write a CQE or an EQE, into a region or at a bus address. */
bool region_publish(struct hcasim *hca, struct span span, const u8 *entry);
bool publish_entry(struct hcasim *hca, u64 address, const u8 *entry);

enum status cmd_sw2hw_mpt(struct hcasim *hca, struct command *cmd);
enum status cmd_query_mpt(struct hcasim *hca, struct command *cmd);
enum status cmd_hw2sw_mpt(struct hcasim *hca, struct command *cmd);
enum status cmd_write_mtt(struct hcasim *hca, struct command *cmd);

#endif
