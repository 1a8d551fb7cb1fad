/* SPDX-License-Identifier: GPL-2.0 */
/* The adapter's set of EQs */
#ifndef MTHCA_VERBS_EQ_TABLE_H
#define MTHCA_VERBS_EQ_TABLE_H

struct mthca_dev;
struct mthca_eq;

unsigned int mthca_max_eqs(struct mthca_dev *dev);
struct mthca_eq *mthca_assign_eq(struct mthca_dev *dev, unsigned int vector);
int mthca_create_eqs(struct mthca_dev *dev);
void mthca_destroy_eqs(struct mthca_dev *dev);
int mthca_map_events(struct mthca_dev *dev);
void mthca_unmap_events(struct mthca_dev *dev);

#endif
