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
#define HCASIM_CLASS_NETWORK	0x0280

/* The capabilities' offsets in a PCI Express adapter */
#define HCASIM_CAP_POWER	0x40
#define HCASIM_CAP_EXPRESS	0x60

struct family;

/* The MSI-X table and the pending bit array are at these offsets in the control BAR. */
struct hcasim_pci_layout {
	uint32_t control_size, uar_size, ddr_size;
	uint32_t msix_vectors, msix_table, msix_pba;
	uint8_t express_version;
	uint8_t msix_capability, msi_capability;	/* offsets; 0 if it has none */
};

struct hcasim_chip {
	const char *name;
	const char *description;	/* NodeDescription */
	const char *board_id;
	const struct family *family;
	const void *variant;		/* the family's own description of this chip */

	const struct hcasim_pci_layout *pci;
	uint32_t quirks;		/* a bit for each enum hcasim_quirk */
	uint32_t possible_quirks;
	uint16_t device_id, pci_class;
	uint8_t pci_revision;
	bool is_pcix;
	bool has_ddr;			/* on-board memory */
	bool has_ethernet;		/* a port can say that it is Ethernet */
	bool hides_ddr;			/* that memory has no BAR */

	uint16_t firmware[3];
	uint8_t node_revision;
	uint8_t ports;
	uint8_t log_data_vls, mtu_code;
	uint8_t reserved_pds;
	uint32_t reserved_lkey;		/* 0 if it has none */
	uint32_t capability_mask;	/* of each port, after a reset */
};

static inline bool hcasim_has_quirk(const struct hcasim_chip *chip, enum hcasim_quirk quirk)
{
	return chip->quirks >> quirk & 1;
}

#endif
