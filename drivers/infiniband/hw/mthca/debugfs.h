/* SPDX-License-Identifier: GPL-2.0 */
/* The queues file in debugfs */
#ifndef MTHCA_DEBUGFS_H
#define MTHCA_DEBUGFS_H

struct mthca_dev;

int mthca_add_debugfs(struct mthca_dev *dev);
void mthca_remove_debugfs(struct mthca_dev *dev);

#endif
