/* SPDX-License-Identifier: GPL-2.0 */
/* Registering with the InfiniBand core */
#ifndef MTHCA_VERBS_DEVICE_H
#define MTHCA_VERBS_DEVICE_H

struct mthca_dev;

int mthca_register_device(struct mthca_dev *dev);
void mthca_unregister_device(struct mthca_dev *dev);

#endif
