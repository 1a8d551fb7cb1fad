/* SPDX-License-Identifier: GPL-2.0 */
/* The PCI driver */
#ifndef MTHCA_SLOT_H
#define MTHCA_SLOT_H

#include <linux/pci.h>

extern struct pci_driver mthca_driver;

#endif
