/* SPDX-License-Identifier: GPL-2.0 */
/* The supported chips */
#ifndef MTHCA_CHIPS_IDS_H
#define MTHCA_CHIPS_IDS_H

#include <linux/pci.h>

struct mthca_chip;

extern const struct pci_device_id mthca_ids[];

const struct mthca_chip *mthca_chip_of(struct pci_dev *pdev);

#endif
