// SPDX-License-Identifier: GPL-2.0
/* The adapter as a PCI function: enabling it, resetting it and cutting it off */

#include <linux/delay.h>
#include <linux/iopoll.h>

#include "mthca.h"

/* On some hosts any access to a chip that is rebooting is fatal. */
#define MTHCA_RESET_SILENCE_MS	1000
#define MTHCA_RESET_POLL_US	(100 * USEC_PER_MSEC)
#define MTHCA_RESET_TIMEOUT_US	(10 * USEC_PER_SEC)

/* Upstream, then downstream; in the capability */
#define PCIX_BRIDGE_SPLITS	0x08

static bool has_expected_bars(struct pci_dev *pdev)
{
	return pci_resource_flags(pdev, MTHCA_REGS_BAR) & IORESOURCE_MEM &&
	       pci_resource_len(pdev, MTHCA_REGS_BAR) == MTHCA_REGS_SIZE &&
	       pci_resource_flags(pdev, MTHCA_UAR_BAR) & IORESOURCE_MEM;
}

/* MT23108 sits behind a bridge of its own, which a virtual machine may not show. */
static struct pci_dev *own_bridge(struct mthca_dev *dev)
{
	struct pci_dev *bridge = pci_upstream_bridge(dev->pdev);

	if (!dev->chip->has_bridge || !bridge ||
	    bridge->device != PCI_DEVICE_ID_MELLANOX_TAVOR_BRIDGE)
		return NULL;
	return bridge;
}

static int raise_read_size(struct pci_dev *pdev)
{
	if (pci_is_pcie(pdev))
		return pcie_set_readrq(pdev, 4096);
	return pcix_set_mmrbc(pdev, pcix_get_max_mmrbc(pdev));
}

int mthca_enable_pci(struct mthca_dev *dev)
{
	struct pci_dev *pdev = dev->pdev;
	int err;

	if (!has_expected_bars(pdev)) {
		mthca_err(dev, "BAR 0 must be 1 MiB of memory, and BAR 2 memory; they are %pR and %pR\n",
			  &pdev->resource[MTHCA_REGS_BAR], &pdev->resource[MTHCA_UAR_BAR]);
		return -ENODEV;
	}

	dev->bridge = own_bridge(dev);
	if (dev->bridge && !pci_device_is_present(pdev))
		pci_restore_state(dev->bridge);
	if (!pci_device_is_present(pdev)) {
		mthca_err(dev, "the adapter does not answer on the bus\n");
		return -ENODEV;
	}

	/* A bus reset may have wiped the configuration since the adapter last ran. */
	pci_restore_state(pdev);
	err = pci_enable_device(pdev);
	if (err)
		return err;
	err = pci_request_regions(pdev, KBUILD_MODNAME);
	if (err)
		goto disable;
	dev->regs = pci_iomap(pdev, MTHCA_REGS_BAR, 0);
	if (!dev->regs) {
		err = -ENOMEM;
		goto release;
	}

	dma_set_mask_and_coherent(&pdev->dev, DMA_BIT_MASK(64));
	dma_set_max_seg_size(&pdev->dev, SZ_1G);
	if (mthca_params.tune_pci && raise_read_size(pdev))
		mthca_warn(dev, "tune_pci: cannot raise the read request size\n");
	return 0;

release:
	pci_release_regions(pdev);
disable:
	pci_disable_device(pdev);
	return err;
}

void mthca_disable_pci(struct mthca_dev *dev)
{
	pci_iounmap(dev->pdev, dev->regs);
	pci_release_regions(dev->pdev);
	pci_disable_device(dev->pdev);
}

static int split_control(struct pci_dev *bridge, int direction)
{
	return pci_find_capability(bridge, PCI_CAP_ID_PCIX) + PCIX_BRIDGE_SPLITS +
	       direction * sizeof(u32);
}

static int save_bridge(struct mthca_dev *dev)
{
	if (!dev->bridge)
		return 0;
	if (!pci_find_capability(dev->bridge, PCI_CAP_ID_PCIX))
		return -ENODEV;
	for (int i = 0; i < ARRAY_SIZE(dev->bridge_splits); i++)
		pci_read_config_dword(dev->bridge, split_control(dev->bridge, i),
				      &dev->bridge_splits[i]);
	return pci_save_state(dev->bridge);
}

static int restore_bridge(struct mthca_dev *dev)
{
	if (!dev->bridge)
		return 0;
	for (int i = 0; i < ARRAY_SIZE(dev->bridge_splits); i++)
		pci_write_config_dword(dev->bridge, split_control(dev->bridge, i),
				       dev->bridge_splits[i]);
	pci_restore_state(dev->bridge);
	return pci_save_state(dev->bridge);
}

/*
 * The chip forgets everything. It gets its saved configuration back, but not the bus.
 *
 * The configuration locks keep user space off the silent chip, but must not be
 * waited for: the PCI core holds them around a reset of its own, while it waits
 * for the driver to stop. Its hold then serves as well as ours.
 */
static int reboot_chip(struct mthca_dev *dev)
{
	struct pci_dev *pdev = dev->pdev, *outermost = dev->bridge ?: pdev;
	bool bridge_locked = dev->bridge && pci_cfg_access_trylock(dev->bridge);
	bool locked = pci_cfg_access_trylock(pdev);
	bool back;
	int err;

	iowrite32be(1, dev->regs + MTHCA_REG_RESET);
	msleep(MTHCA_RESET_SILENCE_MS);
	err = readx_poll_timeout(pci_device_is_present, outermost, back, back, MTHCA_RESET_POLL_US,
				 MTHCA_RESET_TIMEOUT_US) ?: restore_bridge(dev);
	if (!err) {
		pci_restore_state(pdev);
		pci_clear_master(pdev);
		/* Restoring uses the copy up, and a broken chip cannot supply another. */
		err = pci_save_state(pdev);
	}
	if (locked)
		pci_cfg_access_unlock(pdev);
	if (bridge_locked)
		pci_cfg_access_unlock(dev->bridge);
	return err;
}

/* A previous owner may have left DMA running, so the bus is granted only after the reset. */
int mthca_reset(struct mthca_dev *dev)
{
	int err = save_bridge(dev) ?: pci_save_state(dev->pdev) ?: reboot_chip(dev);

	if (!err)
		pci_set_master(dev->pdev);
	return err;
}

static void reboot_if_present(struct mthca_dev *dev)
{
	if (pci_device_is_present(dev->pdev) && reboot_chip(dev))
		mthca_warn(dev, "the stopped adapter did not come back from its reset\n");
}

/*
 * Taking the bus away would alone leave the chip trying, and holding addresses
 * that it would use as soon as the next driver or kernel gave the bus back.
 */
void mthca_cut_off(struct mthca_dev *dev)
{
	if (!dev->keep_evidence)
		reboot_if_present(dev);
	pci_clear_master(dev->pdev);
}

void mthca_drop_evidence(struct mthca_dev *dev)
{
	if (dev->keep_evidence)
		reboot_if_present(dev);
}
