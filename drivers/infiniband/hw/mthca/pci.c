// SPDX-License-Identifier: GPL-2.0
/* The adapter as a PCI function: enabling it, resetting it and stopping its DMA */

#include <linux/delay.h>
#include <linux/iopoll.h>

#include "hca.h"
#include "params.h"
#include "pci.h"
#include "prm/regs.h"

/* On some hosts any access to a chip that is rebooting is fatal. */
#define MTHCA_RESET_WAIT_MS	1000
#define MTHCA_RESET_POLL_US	(100 * USEC_PER_MSEC)
#define MTHCA_RESET_TIMEOUT_US	(10 * USEC_PER_SEC)

/* The upstream and downstream split transaction control registers, in the PCI-X capability */
#define PCIX_BRIDGE_SPLITS	0x08

static bool mthca_has_expected_bars(struct pci_dev *pdev)
{
	return pci_resource_flags(pdev, MTHCA_REGS_BAR) & IORESOURCE_MEM &&
	       pci_resource_len(pdev, MTHCA_REGS_BAR) == MTHCA_REGS_SIZE &&
	       pci_resource_flags(pdev, MTHCA_UAR_BAR) & IORESOURCE_MEM;
}

/* MT23108 sits behind a bridge of its own, which a virtual machine may not show. */
static struct pci_dev *mthca_internal_bridge(struct pci_dev *pdev)
{
	struct pci_dev *bridge = pci_upstream_bridge(pdev);

	if (!bridge || bridge->device != PCI_DEVICE_ID_MELLANOX_TAVOR_BRIDGE)
		return NULL;
	return bridge;
}

static int mthca_raise_read_size(struct pci_dev *pdev)
{
	if (pci_is_pcie(pdev))
		return pcie_set_readrq(pdev, 4096);
	return pcix_set_mmrbc(pdev, pcix_get_max_mmrbc(pdev));
}

int mthca_pci_enable(struct mthca_hca *hca, bool has_bridge)
{
	struct pci_dev *pdev = hca->pdev;
	int err;

	if (!mthca_has_expected_bars(pdev)) {
		mthca_err(hca,
			  "BAR 0 must be 1 MiB of memory, and BAR 2 memory; they are %pR and %pR\n",
			  &pdev->resource[MTHCA_REGS_BAR], &pdev->resource[MTHCA_UAR_BAR]);
		return -ENODEV;
	}

	hca->bridge = has_bridge ? mthca_internal_bridge(pdev) : NULL;
	if (hca->bridge && !pci_device_is_present(pdev))
		pci_restore_state(hca->bridge);
	if (!pci_device_is_present(pdev)) {
		mthca_err(hca, "the adapter does not answer on the bus\n");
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
	hca->regs = pci_iomap(pdev, MTHCA_REGS_BAR, 0);
	if (!hca->regs) {
		err = -ENOMEM;
		goto release;
	}

	dma_set_mask_and_coherent(&pdev->dev, DMA_BIT_MASK(64));
	dma_set_max_seg_size(&pdev->dev, SZ_1G);
	if (mthca_params.tune_pci && mthca_raise_read_size(pdev))
		mthca_warn(hca, "tune_pci: cannot raise the read request size\n");
	return 0;

release:
	pci_release_regions(pdev);
disable:
	pci_disable_device(pdev);
	return err;
}

void mthca_pci_disable(struct mthca_hca *hca)
{
	pci_iounmap(hca->pdev, hca->regs);
	pci_release_regions(hca->pdev);
	pci_disable_device(hca->pdev);
}

static int mthca_split_control_offset(struct pci_dev *bridge, int direction)
{
	return pci_find_capability(bridge, PCI_CAP_ID_PCIX) + PCIX_BRIDGE_SPLITS +
	       direction * sizeof(u32);
}

static int mthca_save_bridge(struct mthca_hca *hca)
{
	if (!hca->bridge)
		return 0;
	if (!pci_find_capability(hca->bridge, PCI_CAP_ID_PCIX))
		return -ENODEV;
	for (int i = 0; i < ARRAY_SIZE(hca->bridge_splits); i++)
		pci_read_config_dword(hca->bridge, mthca_split_control_offset(hca->bridge, i),
				      &hca->bridge_splits[i]);
	return pci_save_state(hca->bridge);
}

static int mthca_restore_bridge(struct mthca_hca *hca)
{
	if (!hca->bridge)
		return 0;
	for (int i = 0; i < ARRAY_SIZE(hca->bridge_splits); i++)
		pci_write_config_dword(hca->bridge, mthca_split_control_offset(hca->bridge, i),
				       hca->bridge_splits[i]);
	pci_restore_state(hca->bridge);
	return pci_save_state(hca->bridge);
}

/*
 * Resets the chip and restores its configuration space, with bus mastering off.
 *
 * The configuration locks keep user space away from the chip while it cannot
 * answer. They are only tried: around a reset of its own the PCI core holds
 * them and waits for the driver to stop, and then they keep user space away
 * already.
 */
static int mthca_reset_chip(struct mthca_hca *hca)
{
	struct pci_dev *pdev = hca->pdev, *outermost = hca->bridge ?: pdev;
	bool bridge_locked = hca->bridge && pci_cfg_access_trylock(hca->bridge);
	bool locked = pci_cfg_access_trylock(pdev);
	bool back;
	int err;

	spin_lock_irq(&hca->reboot_lock);
	hca->rebooting = true;
	iowrite32be(1, hca->regs + MTHCA_REG_RESET);
	spin_unlock_irq(&hca->reboot_lock);
	msleep(MTHCA_RESET_WAIT_MS);
	err = readx_poll_timeout(pci_device_is_present, outermost, back, back, MTHCA_RESET_POLL_US,
				 MTHCA_RESET_TIMEOUT_US) ?: mthca_restore_bridge(hca);
	if (!err) {
		pci_restore_state(pdev);
		pci_clear_master(pdev);
		WRITE_ONCE(hca->rebooting, false);
		/*
		 * pci_restore_state() consumes the saved state, and a failed chip
		 * cannot be saved.
		 */
		err = pci_save_state(pdev);
	}
	if (locked)
		pci_cfg_access_unlock(pdev);
	if (bridge_locked)
		pci_cfg_access_unlock(hca->bridge);
	return err;
}

/* A previous driver may have left DMA running, so bus mastering is enabled after the reset. */
int mthca_pci_reset(struct mthca_hca *hca)
{
	int err = mthca_save_bridge(hca) ?: pci_save_state(hca->pdev) ?: mthca_reset_chip(hca);

	if (!err)
		pci_set_master(hca->pdev);
	return err;
}

static void mthca_reset_if_present(struct mthca_hca *hca)
{
	if (pci_device_is_present(hca->pdev) && mthca_reset_chip(hca))
		mthca_warn(hca, "the stopped adapter did not come back from its reset\n");
}

/*
 * Clearing bus mastering is not enough: the chip would keep its DMA addresses,
 * and use them as soon as the next driver or kernel enabled it again.
 */
void mthca_pci_stop_dma(struct mthca_hca *hca)
{
	if (!hca->defer_reset)
		mthca_reset_if_present(hca);
	pci_clear_master(hca->pdev);
}

void mthca_pci_deferred_reset(struct mthca_hca *hca)
{
	if (hca->defer_reset)
		mthca_reset_if_present(hca);
}
