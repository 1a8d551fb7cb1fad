/* SPDX-License-Identifier: GPL-2.0 */
/* The configuration space of a PCI Express adapter. */
#ifndef HCASIM_VFIO_USER_CONFIG_SPACE_H
#define HCASIM_VFIO_USER_CONFIG_SPACE_H

#include <linux/pci_regs.h>

#include "hcasim.h"

struct config_space {
	const struct hcasim_pci_layout *layout;
	uint8_t bytes[PCI_CFG_SPACE_EXP_SIZE];
	uint8_t writable[PCI_CFG_SPACE_EXP_SIZE];
};

/* Returns 0 for a BAR that the chip lacks. */
uint32_t bar_size(const struct hcasim_chip *chip, enum hcasim_bar bar);

void config_reset(struct config_space *config, const struct hcasim_chip *chip);
void config_write(struct config_space *config, size_t offset, const uint8_t *data, size_t count);
void config_show_intx(struct config_space *config, bool level);

uint16_t config_command(const struct config_space *config);
bool config_is_in_d3(const struct config_space *config);
uint64_t config_bar_address(const struct config_space *config, enum hcasim_bar bar);
/* How many vectors of MSI-X or MSI are enabled */
unsigned int config_message_vectors(const struct config_space *config);

#endif
