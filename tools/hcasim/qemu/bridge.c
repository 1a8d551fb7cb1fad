// SPDX-License-Identifier: GPL-2.0
/* The QEMU device "infinihost-bridge": the PCI-X bridge inside MT23108, which resets with it. */
#include "qemu/osdep.h"

#include "hw/pci/pci_bridge.h"
#include "qapi/error.h"

#include "bridge.h"

#define TYPE_BRIDGE		"infinihost-bridge"
#define BRIDGE_DEVICE		0x5a46
#define BRIDGE_REVISION		0xa1
#define PCIX_BRIDGE_SIZE	16
#define UPSTREAM_SPLIT_LIMIT	(CAP_PCIX + 0x0a)
#define DOWNSTREAM_SPLIT_LIMIT	(CAP_PCIX + 0x0e)

struct bridge {
	PCIBridge pci;
	struct hcasim *hca;
};

static struct bridge *to_bridge(void *object)
{
	return object;
}

PCIDevice *bridge_join(PCIDevice *adapter, struct hcasim *hca)
{
	PCIDevice *parent = pci_bridge_get_device(pci_get_bus(adapter));

	if (!object_dynamic_cast(OBJECT(parent), TYPE_BRIDGE))
		return NULL;
	to_bridge(parent)->hca = hca;
	return parent;
}

static bool answers(PCIDevice *pci, uint32_t offset, bool write)
{
	return !to_bridge(pci)->hca || hcasim_accepts_config(to_bridge(pci)->hca, offset, write);
}

static uint32_t config_read(PCIDevice *pci, uint32_t offset, int size)
{
	if (!answers(pci, offset, false))
		return UINT32_MAX >> (32 - 8 * size);
	return pci_default_read_config(pci, offset, size);
}

static void config_write(PCIDevice *pci, uint32_t offset, uint32_t value, int size)
{
	if (answers(pci, offset, true))
		pci_bridge_write_config(pci, offset, value, size);
}

static void bridge_realize(PCIDevice *pci, Error **errp)
{
	pci_bridge_initfn(pci, TYPE_PCI_BUS);
	pci_add_capability(pci, PCI_CAP_ID_PCIX, CAP_PCIX, PCIX_BRIDGE_SIZE, &error_fatal);
	pci_set_word(pci->wmask + UPSTREAM_SPLIT_LIMIT, UINT16_MAX);
	pci_set_word(pci->wmask + DOWNSTREAM_SPLIT_LIMIT, UINT16_MAX);
}

static void bridge_reset(DeviceState *qdev)
{
	PCIDevice *pci = PCI_DEVICE(qdev);

	pci_bridge_reset(qdev);
	pci_set_word(pci->config + UPSTREAM_SPLIT_LIMIT, 0);
	pci_set_word(pci->config + DOWNSTREAM_SPLIT_LIMIT, 0);
}

static void bridge_class_init(ObjectClass *class, void *data)
{
	PCIDeviceClass *pci = PCI_DEVICE_CLASS(class);
	DeviceClass *qdev = DEVICE_CLASS(class);

	pci->realize = bridge_realize;
	pci->exit = pci_bridge_exitfn;
	pci->config_read = config_read;
	pci->config_write = config_write;
	pci->vendor_id = HCASIM_VENDOR_ID;
	pci->device_id = BRIDGE_DEVICE;
	pci->revision = BRIDGE_REVISION;
	pci->class_id = PCI_CLASS_BRIDGE_PCI;
	qdev->desc = "Mellanox MT23108 PCI bridge";
	device_class_set_legacy_reset(qdev, bridge_reset);
}

static const TypeInfo bridge_type = {
	.name = TYPE_BRIDGE,
	.parent = TYPE_PCI_BRIDGE,
	.instance_size = sizeof(struct bridge),
	.class_init = bridge_class_init,
	.interfaces = (InterfaceInfo[]) { { INTERFACE_CONVENTIONAL_PCI_DEVICE }, {} },
};

static void register_types(void)
{
	type_register_static(&bridge_type);
}

type_init(register_types)
