// SPDX-License-Identifier: GPL-2.0
/* The chips, and the PCI IDs that alone say which one a card has and in what mode */

#include <linux/module.h>

#include "mthca.h"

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

#define SOLD_BY(vendor, device, chip) \
	{ PCI_VDEVICE(vendor, PCI_DEVICE_ID_MELLANOX_##device), (kernel_ulong_t)&(chip) }

const struct pci_device_id mthca_ids[] = {
	SOLD_BY(MELLANOX, SINAI, sinai),
	SOLD_BY(MELLANOX, SINAI_OLD, sinai),
	SOLD_BY(MELLANOX, ARBEL, arbel),
	SOLD_BY(MELLANOX, ARBEL_COMPAT, arbel_as_tavor),
	SOLD_BY(MELLANOX, TAVOR, tavor),
	SOLD_BY(TOPSPIN, SINAI, sinai),
	SOLD_BY(TOPSPIN, SINAI_OLD, sinai),
	SOLD_BY(TOPSPIN, ARBEL, arbel),
	SOLD_BY(TOPSPIN, ARBEL_COMPAT, arbel_as_tavor),
	SOLD_BY(TOPSPIN, TAVOR, tavor),
	{ }
};
MODULE_DEVICE_TABLE(pci, mthca_ids);

/* NULL for a device that an administrator has forced on the driver */
const struct mthca_chip *mthca_chip_of(struct pci_dev *pdev)
{
	const struct pci_device_id *id = pci_match_id(mthca_ids, pdev);

	return id ? (const struct mthca_chip *)id->driver_data : NULL;
}
