// SPDX-License-Identifier: GPL-2.0
/* Bring-up and teardown. Bring-up walks a table of steps; a failure or a removal walks it back. */

#include "bringup.h"
#include "chips/doorbell.h"
#include "chips/ids.h"
#include "chips/mem_free.h"
#include "chips/tavor.h"
#include "debugfs.h"
#include "dev.h"
#include "firmware.h"
#include "fw/hcr.h"
#include "health.h"
#include "mem/tpt.h"
#include "pci.h"
#include "profile.h"
#include "verbs/device.h"
#include "verbs/flush.h"
#include "verbs/irq.h"
#include "verbs/pd.h"
#include "verbs/qp.h"
#include "verbs/trap.h"
#include "verbs/ucontext.h"

static int mthca_enable_pci(struct mthca_dev *dev)
{
	return mthca_pci_enable(&dev->hca, dev->chip->has_bridge);
}

static void mthca_disable_pci(struct mthca_dev *dev)
{
	mthca_pci_disable(&dev->hca);
}

static int mthca_reset(struct mthca_dev *dev)
{
	return mthca_pci_reset(&dev->hca);
}

static void mthca_deferred_reset(struct mthca_dev *dev)
{
	mthca_pci_deferred_reset(&dev->hca);
}

static int mthca_start_hcr(struct mthca_dev *dev)
{
	return mthca_hcr_init(&dev->hcr, &dev->hca);
}

static void mthca_stop_hcr(struct mthca_dev *dev)
{
	mthca_hcr_exit(&dev->hcr);
}

static int mthca_map_reserved(struct mthca_dev *dev)
{
	return mthca_tables_get_reserved(dev->tables);
}

static void mthca_unmap_reserved(struct mthca_dev *dev)
{
	mthca_tables_put_reserved(dev->tables);
}

static int mthca_start_tpt(struct mthca_dev *dev)
{
	struct mthca_tpt *tpt = &dev->tpt;

	tpt->hcr = &dev->hcr;
	tpt->mpt = &dev->tables[MTHCA_MPT];
	tpt->mtt = &dev->tables[MTHCA_MTT];
	tpt->write_mtt = dev->gen->write_mtt;
	tpt->segment_pages = dev->limits.segment_pages;
	tpt->key_rotation = dev->gen->key_rotation;
	return mthca_tpt_init(tpt);
}

static void mthca_stop_tpt(struct mthca_dev *dev)
{
	mthca_tpt_exit(&dev->tpt);
}

/* A step that fails undoes its own part before it returns. */
static const struct mthca_step {
	const char *name;
	int (*up)(struct mthca_dev *dev);
	void (*down)(struct mthca_dev *dev);
	const struct mthca_generation *only;
} mthca_steps[] = {
	{ "enabling the PCI device", mthca_enable_pci, mthca_disable_pci },
	{ "resetting the adapter", mthca_reset, mthca_deferred_reset },
	{ "allocating mailboxes", mthca_start_hcr, mthca_stop_hcr },
	{ "running SYS_EN", mthca_enable_system, mthca_disable_system, &mthca_tavor },
	{ "querying the firmware", mthca_identify_firmware, mthca_unmap_cmd_doorbell },
	{ "starting the firmware", mthca_start_firmware, mthca_stop_firmware, &mthca_mem_free },
	{ "finding the on-board memory", mthca_find_ddr, NULL, &mthca_tavor },
	{ "reading the limits", mthca_read_limits },
	{ "laying out the context tables", mthca_place_tables, mthca_remove_tables },
	{ "mapping the ICM auxiliary area", mthca_start_icm, mthca_stop_icm, &mthca_mem_free },
	{ "mapping ICM", mthca_map_reserved, mthca_unmap_reserved },
	{ "running INIT_HCA", mthca_start_hca, mthca_stop_hca },
	{ "identifying the board", mthca_identify_board },
	{ "mapping the UAR", mthca_map_uar, mthca_unmap_uar },
	{ "setting up the MTT", mthca_start_tpt, mthca_stop_tpt },
	{ "allocating the driver's PD", mthca_pds_init, mthca_pds_exit },
	{ "setting up interrupts", mthca_start_irqs, mthca_stop_irqs },
	{ "configuring QP0 and QP1", mthca_enable_special_qps, mthca_disable_special_qps },
	{ "adding to debugfs", mthca_add_debugfs, mthca_remove_debugfs },
	{ "registering the device", mthca_register_device, mthca_unregister_device },
	{ "starting the trap agents", mthca_start_trap_agents, mthca_stop_trap_agents },
	{ "starting the health check", mthca_start_health_poll, mthca_stop_health_poll },
};

static bool mthca_step_applies(const struct mthca_step *step, const struct mthca_dev *dev)
{
	return !step->only || step->only == dev->gen;
}

static struct mthca_dev *mthca_alloc_dev(struct pci_dev *pdev)
{
	struct mthca_dev *dev = ib_alloc_device(mthca_dev, ib);

	if (!dev)
		return NULL;
	dev->hca.pdev = pdev;
	dev->chip = mthca_chip_of(pdev);
	dev->gen = dev->chip->generation;
	dev->hca.revoke_user_uars = mthca_revoke_user_uars;
	mutex_init(&dev->hca.cmd_mutex);
	spin_lock_init(&dev->hca.reboot_lock);
	spin_lock_init(&dev->doorbell_lock);
	spin_lock_init(&dev->node_desc_lock);
	mutex_init(&dev->ucontexts_mutex);
	mutex_init(&dev->mcg_mutex);
	INIT_WORK(&dev->hca.flush_work, mthca_flush_work);
	for (int i = 0; i < MTHCA_MAX_PORTS; i++) {
		mutex_init(&dev->ports[i].mutex);
		spin_lock_init(&dev->ports[i].lock);
	}
	return dev;
}

static void mthca_unwind(struct mthca_dev *dev, unsigned int steps_done)
{
	WRITE_ONCE(dev->hca.undoing, true);
	while (steps_done--) {
		const struct mthca_step *step = &mthca_steps[steps_done];

		WRITE_ONCE(dev->hca.step, step->name);
		if (step->down && mthca_step_applies(step, dev))
			step->down(dev);
	}
	cancel_work_sync(&dev->hca.flush_work);
	ib_dealloc_device(&dev->ib);
}

int mthca_probe_failed(struct pci_dev *pdev, const char *step, int err)
{
	pci_err(pdev, "probe failed while %s: %pe\n", step, ERR_PTR(err));
	return err;
}

/* @restart_work is queued if the adapter later halts. */
struct mthca_dev *mthca_bring_up(struct pci_dev *pdev, struct delayed_work *restart_work)
{
	struct mthca_dev *dev = mthca_alloc_dev(pdev);

	if (!dev)
		return ERR_PTR(mthca_probe_failed(pdev, "allocating the device", -ENOMEM));
	dev->restart_work = restart_work;

	for (unsigned int i = 0; i < ARRAY_SIZE(mthca_steps); i++) {
		int err;

		WRITE_ONCE(dev->hca.step, mthca_steps[i].name);
		err = mthca_step_applies(&mthca_steps[i], dev) ? mthca_steps[i].up(dev) : 0;
		if (err) {
			mthca_probe_failed(pdev, mthca_steps[i].name, err);
			mthca_unwind(dev, i);
			return ERR_PTR(err);
		}
	}
	WRITE_ONCE(dev->hca.step, NULL);

	mthca_info(&dev->hca, "%s is ready, board %s, using %s\n", dev_name(&dev->ib.dev),
		   dev->board_id, dev->msix ? "MSI-X" : "INTx");
	return dev;
}

void mthca_tear_down(struct mthca_dev *dev)
{
	mthca_unwind(dev, ARRAY_SIZE(mthca_steps));
}
