// SPDX-License-Identifier: GPL-2.0
/* The supported chips. The PCI ID alone tells the chip and its mode. */

#include <linux/module.h>

#include "../prm/av.h"
#include "ids.h"
#include "mem_free.h"
#include "tavor.h"

#define FULL_AND_QUARTER	(BIT(MTHCA_RATE_FULL) | BIT(MTHCA_RATE_QUARTER))

static const struct mthca_chip sinai = {
	.name = "MT25204",
	.generation = &mthca_mem_free,
	.current_firmware = MTHCA_FIRMWARE(1, 2, 0),
	.rates = FULL_AND_QUARTER | BIT(MTHCA_RATE_EIGHTH) | BIT(MTHCA_RATE_HALF),
	.has_fast_keys = true,
};

static const struct mthca_chip arbel = {
	.name = "MT25208",
	.generation = &mthca_mem_free,
	.current_firmware = MTHCA_FIRMWARE(5, 3, 0),
	.rates = FULL_AND_QUARTER,
};

static const struct mthca_chip arbel_as_tavor = {
	.name = "MT25208 (MT23108 compat mode)",
	.generation = &mthca_tavor,
	.current_firmware = MTHCA_FIRMWARE(4, 8, 200),
	.rates = FULL_AND_QUARTER,
};

static const struct mthca_chip tavor = {
	.name = "MT23108",
	.generation = &mthca_tavor,
	.current_firmware = MTHCA_FIRMWARE(3, 5, 0),
	.rates = FULL_AND_QUARTER,
	.has_bridge = true,
};

#define MTHCA_PCI_ID(vendor, device, chip) \
	{ PCI_VDEVICE(vendor, PCI_DEVICE_ID_MELLANOX_##device), (kernel_ulong_t)&(chip) }

const struct pci_device_id mthca_ids[] = {
	MTHCA_PCI_ID(MELLANOX, SINAI, sinai),
	MTHCA_PCI_ID(MELLANOX, SINAI_OLD, sinai),
	MTHCA_PCI_ID(MELLANOX, ARBEL, arbel),
	MTHCA_PCI_ID(MELLANOX, ARBEL_COMPAT, arbel_as_tavor),
	MTHCA_PCI_ID(MELLANOX, TAVOR, tavor),
	MTHCA_PCI_ID(TOPSPIN, SINAI, sinai),
	MTHCA_PCI_ID(TOPSPIN, SINAI_OLD, sinai),
	MTHCA_PCI_ID(TOPSPIN, ARBEL, arbel),
	MTHCA_PCI_ID(TOPSPIN, ARBEL_COMPAT, arbel_as_tavor),
	MTHCA_PCI_ID(TOPSPIN, TAVOR, tavor),
	{ }
};
MODULE_DEVICE_TABLE(pci, mthca_ids);

/* Returns NULL for a device that was bound through new_id or driver_override. */
const struct mthca_chip *mthca_chip_of(struct pci_dev *pdev)
{
	const struct pci_device_id *id = pci_match_id(mthca_ids, pdev);

	return id ? (const struct mthca_chip *)id->driver_data : NULL;
}
