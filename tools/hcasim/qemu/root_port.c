// SPDX-License-Identifier: GPL-2.0
/* Master aborts, link state and error reports of the root port above the adapter. */
#include "qemu/osdep.h"

#include "hw/pci/pci_bridge.h"

#include "root_port.h"

#define BELOW_EVERY_BAR (-1)

static uint64_t abort_read(void *opaque, hwaddr offset, unsigned int size)
{
	return UINT64_MAX;
}

static void abort_write(void *opaque, hwaddr offset, uint64_t value, unsigned int size)
{
}

static const MemoryRegionOps abort_ops = {
	.read = abort_read,
	.write = abort_write,
	.valid = { .min_access_size = 1, .max_access_size = 8, .unaligned = true },
};

/* NULL if the adapter is on the root bus. */
static PCIDevice *root_port_of(PCIDevice *adapter)
{
	return pci_bridge_get_device(pci_get_bus(adapter));
}

void root_port_add_master_abort(PCIDevice *adapter, MemoryRegion *region)
{
	memory_region_init_io(region, OBJECT(adapter), &abort_ops, NULL, "master-abort",
			      UINT64_MAX);
	memory_region_add_subregion_overlap(pci_address_space(adapter), 0, region,
					    BELOW_EVERY_BAR);
}

void root_port_remove_master_abort(PCIDevice *adapter, MemoryRegion *region)
{
	memory_region_del_subregion(pci_address_space(adapter), region);
}

void root_port_set_link_active(PCIDevice *adapter, bool active)
{
	PCIDevice *port = root_port_of(adapter);

	if (port && pci_is_express(port))
		pci_set_word_by_mask(port->config + port->exp.exp_cap + PCI_EXP_LNKSTA,
				     PCI_EXP_LNKSTA_DLLLA, active);
}

/*
 * The port itself detects the error on its link, as the adapter has no AER.
 * QEMU's own injection never signals a correctable error, and signals the
 * others only with SERR# enabled.
 */
bool root_port_report_error(PCIDevice *adapter, enum hcasim_pci_error severity)
{
	static const struct report {
		uint32_t enable, status_register, cause, source_register, root_status;
	} reports[] = {
		[HCASIM_PCI_CORRECTABLE] = {
			PCI_ERR_ROOT_CMD_COR_EN, PCI_ERR_COR_STATUS, PCI_ERR_COR_BAD_TLP,
			PCI_ERR_ROOT_ERR_SRC, PCI_ERR_ROOT_COR_RCV
		},
		[HCASIM_PCI_NONFATAL] = {
			PCI_ERR_ROOT_CMD_NONFATAL_EN, PCI_ERR_UNCOR_STATUS, PCI_ERR_UNC_COMP_TIME,
			PCI_ERR_ROOT_ERR_SRC + 2, PCI_ERR_ROOT_UNCOR_RCV | PCI_ERR_ROOT_NONFATAL_RCV
		},
		[HCASIM_PCI_FATAL] = {
			PCI_ERR_ROOT_CMD_FATAL_EN, PCI_ERR_UNCOR_STATUS, PCI_ERR_UNC_DLP,
			PCI_ERR_ROOT_ERR_SRC + 2,
			PCI_ERR_ROOT_UNCOR_RCV | PCI_ERR_ROOT_FATAL_RCV | PCI_ERR_ROOT_FIRST_FATAL
		},
	};
	const struct report *report = &reports[severity];
	PCIDevice *port = root_port_of(adapter);
	uint8_t *aer;

	if (!port || !port->exp.aer_cap)
		return false;
	aer = port->config + port->exp.aer_cap;
	if (!(pci_get_long(aer + PCI_ERR_ROOT_COMMAND) & report->enable))
		return false;

	pci_long_test_and_set_mask(aer + report->status_register, report->cause);
	pci_set_word(aer + report->source_register, pci_requester_id(port));
	pci_long_test_and_set_mask(aer + PCI_ERR_ROOT_STATUS, report->root_status);
	/* Interrupts, as if reporting had only now been enabled. */
	pcie_aer_root_write_config(port, 0, 0, 0, 0);
	return true;
}
