// SPDX-License-Identifier: GPL-2.0
/* libvfio-user has one too, but neither resets it nor lets a device stop answering. */
#include <string.h>

#include "config_space.h"

#define COMMAND_BITS	(PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER | PCI_COMMAND_PARITY | PCI_COMMAND_SERR)

static uint64_t get_register(const struct config_space *config, size_t offset, size_t size)
{
	uint64_t value = 0;

	while (size--)
		value = value << 8 | config->bytes[offset + size];
	return value;
}

static void add_register(struct config_space *config, size_t offset, size_t size, uint64_t value,
			 uint64_t writable)
{
	for (size_t i = 0; i < size; i++) {
		config->bytes[offset + i] = value >> 8 * i;
		config->writable[offset + i] = writable >> 8 * i;
	}
}

/* Each goes to the head of the list.  All have a word of flags after the header. */
static void add_capability(struct config_space *config, uint8_t offset, uint8_t id, uint16_t flags,
			   uint16_t writable)
{
	config->bytes[offset + PCI_CAP_LIST_ID] = id;
	config->bytes[offset + PCI_CAP_LIST_NEXT] = config->bytes[PCI_CAPABILITY_LIST];
	config->bytes[PCI_CAPABILITY_LIST] = offset;
	add_register(config, offset + PCI_CAP_FLAGS, 2, flags, writable);
}

static void add_capabilities(struct config_space *config, const struct hcasim_pci_layout *layout)
{
	const uint16_t link = PCI_EXP_LNKSTA_NLW_X8 | PCI_EXP_LNKSTA_CLS_2_5GB;

	add_capability(config, HCASIM_CAP_EXPRESS, PCI_CAP_ID_EXP, layout->express_version, 0);
	add_register(config, HCASIM_CAP_EXPRESS + PCI_EXP_DEVCTL, 2, 0, ~PCI_EXP_DEVCTL_BCR_FLR);
	add_register(config, HCASIM_CAP_EXPRESS + PCI_EXP_LNKCAP, 4, link, 0);
	add_register(config, HCASIM_CAP_EXPRESS + PCI_EXP_LNKSTA, 2, link, 0);

	add_capability(config, layout->msix_capability, PCI_CAP_ID_MSIX, layout->msix_vectors - 1,
		       PCI_MSIX_FLAGS_ENABLE | PCI_MSIX_FLAGS_MASKALL);
	add_register(config, layout->msix_capability + PCI_MSIX_TABLE, 4, layout->msix_table, 0);
	add_register(config, layout->msix_capability + PCI_MSIX_PBA, 4, layout->msix_pba, 0);

	/* The client keeps the address and the data. */
	if (layout->msi_capability)
		add_capability(config, layout->msi_capability, PCI_CAP_ID_MSI,
			       PCI_MSI_FLAGS_64BIT | __builtin_ctz(layout->msix_vectors) << 1,
			       PCI_MSI_FLAGS_ENABLE | PCI_MSI_FLAGS_QSIZE);

	add_capability(config, HCASIM_CAP_POWER, PCI_CAP_ID_PM, 2, 0);
	add_register(config, HCASIM_CAP_POWER + PCI_PM_CTRL, 2, 0, PCI_PM_CTRL_STATE_MASK);
}

uint32_t bar_size(const struct hcasim_chip *chip, enum hcasim_bar bar)
{
	if (bar == HCASIM_BAR_DDR)
		return chip->has_ddr && !chip->hides_ddr ? chip->pci->ddr_size : 0;
	return bar == HCASIM_BAR_UAR ? chip->pci->uar_size : chip->pci->control_size;
}

static void add_bar(struct config_space *config, const struct hcasim_chip *chip,
		    enum hcasim_bar bar, uint8_t flags)
{
	uint64_t size = bar_size(chip, bar);

	if (size)
		add_register(config, PCI_BASE_ADDRESS_0 + 4 * bar, 8,
			     PCI_BASE_ADDRESS_MEM_TYPE_64 | flags, -size);
}

void config_reset(struct config_space *config, const struct hcasim_chip *chip)
{
	const uint32_t identity = (uint32_t)chip->device_id << 16 | HCASIM_VENDOR_ID;

	memset(config, 0, sizeof(*config));
	config->layout = chip->pci;
	add_register(config, PCI_VENDOR_ID, 4, identity, 0);
	add_register(config, PCI_COMMAND, 2, 0, COMMAND_BITS |
		     (hcasim_has_quirk(chip, QUIRK_NO_INTX_DISABLE) ? 0 : PCI_COMMAND_INTX_DISABLE));
	add_register(config, PCI_STATUS, 2, PCI_STATUS_CAP_LIST, 0);
	add_register(config, PCI_REVISION_ID, 1, chip->pci_revision, 0);
	add_register(config, PCI_CLASS_DEVICE, 2, chip->pci_class, 0);
	add_register(config, PCI_CACHE_LINE_SIZE, 1, 0, UINT8_MAX);
	add_bar(config, chip, HCASIM_BAR_CONTROL, 0);
	add_bar(config, chip, HCASIM_BAR_UAR, PCI_BASE_ADDRESS_MEM_PREFETCH);
	add_bar(config, chip, HCASIM_BAR_DDR, PCI_BASE_ADDRESS_MEM_PREFETCH);
	add_register(config, PCI_SUBSYSTEM_VENDOR_ID, 4, identity, 0);
	add_register(config, PCI_INTERRUPT_LINE, 1, 0, UINT8_MAX);
	add_register(config, PCI_INTERRUPT_PIN, 1, 1, 0);
	add_capabilities(config, chip->pci);
}

void config_write(struct config_space *config, size_t offset, const uint8_t *data, size_t count)
{
	for (size_t at = offset; at < offset + count; at++)
		config->bytes[at] ^= (config->bytes[at] ^ *data++) & config->writable[at];
}

void config_show_intx(struct config_space *config, bool level)
{
	add_register(config, PCI_STATUS, 2, PCI_STATUS_CAP_LIST | level * PCI_STATUS_INTERRUPT, 0);
}

uint16_t config_command(const struct config_space *config)
{
	return get_register(config, PCI_COMMAND, 2);
}

bool config_is_in_d3(const struct config_space *config)
{
	return get_register(config, HCASIM_CAP_POWER + PCI_PM_CTRL, 2) == PCI_PM_CTRL_STATE_MASK;
}

uint64_t config_bar_address(const struct config_space *config, enum hcasim_bar bar)
{
	return get_register(config, PCI_BASE_ADDRESS_0 + 4 * bar, 8) & ~0xfULL;
}

unsigned int config_message_vectors(const struct config_space *config)
{
	const struct hcasim_pci_layout *layout = config->layout;
	uint16_t msix = get_register(config, layout->msix_capability + PCI_MSIX_FLAGS, 2);
	uint16_t msi = layout->msi_capability ?
		       get_register(config, layout->msi_capability + PCI_MSI_FLAGS, 2) : 0;

	if (msix & PCI_MSIX_FLAGS_ENABLE)
		return (msix & PCI_MSIX_FLAGS_QSIZE) + 1;
	return msi & PCI_MSI_FLAGS_ENABLE ? 1 << ((msi & PCI_MSI_FLAGS_QSIZE) >> 4) : 0;
}
