/* SPDX-License-Identifier: GPL-2.0 */
/* The description of a chip, as far as it is the same for every family. */
#ifndef HCASIM_CORE_CHIP_H
#define HCASIM_CORE_CHIP_H

#include <stdbool.h>
#include <stdint.h>

#include "quirk.h"

#define HCASIM_MAX_PORTS	2

#define HCASIM_VENDOR_ID	0x15b3
#define HCASIM_CLASS_INFINIBAND	0x0c06

/* The capabilities' offsets in a PCI Express adapter */
#define HCASIM_CAP_POWER	0x40
#define HCASIM_CAP_EXPRESS	0x60
#define HCASIM_CAP_MSIX		0x84
#define HCASIM_CAP_MSI		0x90

struct family;

/* The MSI-X table and the pending bit array are at these offsets in the control BAR. */
struct hcasim_pci_layout {
	uint32_t control_size, uar_size, ddr_size;
	uint32_t msix_vectors, msix_table, msix_pba;
};

struct hcasim_chip {
	const char *name;
	const char *description;	/* NodeDescription */
	const struct family *family;
	const void *variant;		/* the family's own description of this chip */

	const struct hcasim_pci_layout *pci;
	uint32_t quirks;		/* a bit for each enum hcasim_quirk */
	uint16_t device_id;
	uint8_t pci_revision;
	bool is_pcix;
	bool has_ddr;			/* on-board memory */
	bool hides_ddr;			/* that memory has no BAR */

	uint16_t firmware[3];
	uint8_t node_revision;
	uint8_t ports;
	uint8_t log_data_vls;
	uint32_t capability_mask;	/* of each port, after a reset */
};

static inline bool hcasim_has_quirk(const struct hcasim_chip *chip, enum hcasim_quirk quirk)
{
	return chip->quirks >> quirk & 1;
}

#endif
