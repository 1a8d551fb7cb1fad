/* SPDX-License-Identifier: GPL-2.0 */
/* What the root port above the adapter does on real machines, but not in QEMU. */
#ifndef HCASIM_ROOT_PORT_H
#define HCASIM_ROOT_PORT_H

#include "hw/pci/pci_device.h"

#include "../hcasim.h"

/* Makes reads that no BAR claims return all ones, by means of the given region. */
void root_port_add_master_abort(PCIDevice *adapter, MemoryRegion *region);
void root_port_remove_master_abort(PCIDevice *adapter, MemoryRegion *region);

/* After a bus reset, Linux waits for this. */
void root_port_set_link_active(PCIDevice *adapter, bool active);

/* Returns false if the guest would not be told. */
bool root_port_report_error(PCIDevice *adapter, enum hcasim_pci_error severity);

#endif
