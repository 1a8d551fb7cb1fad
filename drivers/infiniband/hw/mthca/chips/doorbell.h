/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's user access region (UAR), the page through which it rings doorbells */
#ifndef MTHCA_CHIPS_DOORBELL_H
#define MTHCA_CHIPS_DOORBELL_H

#include <linux/types.h>

struct mthca_dev;

void mthca_ring_doorbell(struct mthca_dev *dev, unsigned int offset, u32 first, u32 second);
int mthca_map_uar(struct mthca_dev *dev);
void mthca_unmap_uar(struct mthca_dev *dev);

#endif
