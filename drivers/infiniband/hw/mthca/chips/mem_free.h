/* SPDX-License-Identifier: GPL-2.0 */
/* Mem-free mode */
#ifndef MTHCA_CHIPS_MEM_FREE_H
#define MTHCA_CHIPS_MEM_FREE_H

#include "../generation.h"

struct mthca_dev;

extern const struct mthca_generation mthca_mem_free;

/* Its steps of bring-up */
int mthca_start_firmware(struct mthca_dev *dev);
void mthca_stop_firmware(struct mthca_dev *dev);
int mthca_start_icm(struct mthca_dev *dev);
void mthca_stop_icm(struct mthca_dev *dev);

#endif
