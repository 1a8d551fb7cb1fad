/* SPDX-License-Identifier: GPL-2.0 */
/* The adapter as a PCI function */
#ifndef MTHCA_PCI_H
#define MTHCA_PCI_H

#include <linux/types.h>

struct mthca_hca;

int mthca_pci_enable(struct mthca_hca *hca, bool has_bridge);
void mthca_pci_disable(struct mthca_hca *hca);
int mthca_pci_reset(struct mthca_hca *hca);
void mthca_pci_stop_dma(struct mthca_hca *hca);
void mthca_pci_deferred_reset(struct mthca_hca *hca);

#endif
