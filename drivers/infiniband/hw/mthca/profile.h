/* SPDX-License-Identifier: GPL-2.0 */
/* The resource profile */
#ifndef MTHCA_PROFILE_H
#define MTHCA_PROFILE_H

struct mthca_dev;

int mthca_read_limits(struct mthca_dev *dev);
int mthca_place_tables(struct mthca_dev *dev);
void mthca_remove_tables(struct mthca_dev *dev);

#endif
