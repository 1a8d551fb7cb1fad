/* SPDX-License-Identifier: GPL-2.0 */
/* Local queries to the firmware's subnet management agent (SMA) */
#ifndef MTHCA_VERBS_SMA_H
#define MTHCA_VERBS_SMA_H

#include <linux/types.h>

struct mthca_dev;

int mthca_sma_get(struct mthca_dev *dev, u32 port, __be16 attribute, u32 modifier, void *data);
int mthca_sma_get_block(struct mthca_dev *dev, u32 port, __be16 table, u32 block, void *data);

#endif
