/* SPDX-License-Identifier: GPL-2.0 */
/* Tavor mode */
#ifndef MTHCA_CHIPS_TAVOR_H
#define MTHCA_CHIPS_TAVOR_H

#include "../generation.h"

struct mthca_dev;

extern const struct mthca_generation mthca_tavor;

/* Its steps of bring-up */
int mthca_enable_system(struct mthca_dev *dev);
void mthca_disable_system(struct mthca_dev *dev);
int mthca_find_ddr(struct mthca_dev *dev);

#endif
