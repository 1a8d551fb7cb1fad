/* SPDX-License-Identifier: GPL-2.0 */
#ifndef HCASIM_QEMU_BRIDGE_H
#define HCASIM_QEMU_BRIDGE_H

#include "hw/pci/pci_device.h"

#include "../hcasim.h"

#define CAP_PCIX 0x70

/* Makes the bridge above the adapter a part of its chip.  Returns NULL if there is none. */
PCIDevice *bridge_join(PCIDevice *adapter, struct hcasim *hca);

#endif
