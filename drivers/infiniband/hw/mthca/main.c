// SPDX-License-Identifier: GPL-2.0
/* Starting an adapter walks a table of steps; failure and removal walk it back. */

#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>

#include "mthca.h"

/* A step that fails has undone its own part. */
static const struct mthca_step {
	const char *name;
	int (*up)(struct mthca_dev *dev);
	void (*down)(struct mthca_dev *dev);
	const struct mthca_generation *only;
} mthca_steps[] = {
	{ "enabling the PCI device",	mthca_enable_pci,	  mthca_disable_pci },
	{ "resetting the adapter",	mthca_reset,		  mthca_drop_evidence },
	{ "allocating mailboxes",	mthca_cmd_init,		  mthca_cmd_exit },
	{ "switching the firmware on",	mthca_enable_system,	  mthca_disable_system,
	  &mthca_tavor },
	{ "querying the firmware",	mthca_query_firmware,	  mthca_forget_firmware },
	{ "starting the firmware",	mthca_start_firmware,	  mthca_stop_firmware,
	  &mthca_mem_free },
	{ "finding the on-board memory", mthca_find_memory,	  .only = &mthca_tavor },
	{ "reading the limits",		mthca_query_limits },
	{ "laying out context memory",	mthca_place_tables,	  mthca_remove_tables },
	{ "lending auxiliary memory",	mthca_open_icm,		  mthca_close_icm,
	  &mthca_mem_free },
	{ "mapping context memory",	mthca_map_reserved,	  mthca_unmap_reserved },
	{ "opening the adapter",	mthca_open_adapter,	  mthca_close_adapter },
	{ "identifying the board",	mthca_query_adapter },
	{ "mapping the doorbells",	mthca_open_uar,		  mthca_close_uar },
	{ "preparing memory regions",	mthca_init_regions,	  mthca_exit_regions },
	{ "setting up interrupts",	mthca_start_interrupts,	  mthca_stop_interrupts },
	{ "claiming QP0 and QP1",	mthca_claim_special_qps,  mthca_release_special_qps },
	{ "adding to debugfs",		mthca_add_debugfs,	  mthca_remove_debugfs },
	{ "registering the device",	mthca_register,		  mthca_unregister },
	{ "starting the trap agents",	mthca_start_trap_agents,  mthca_stop_trap_agents },
	{ "starting the health check",	mthca_start_watching,	  mthca_stop_watching },
};

static bool applies(const struct mthca_step *step, const struct mthca_dev *dev)
{
	return !step->only || step->only == dev->gen;
}

static struct mthca_dev *mthca_alloc_dev(struct pci_dev *pdev)
{
	struct mthca_dev *dev = ib_alloc_device(mthca_dev, ib);

	if (!dev)
		return NULL;
	dev->pdev = pdev;
	dev->chip = mthca_chip_of(pdev);
	dev->gen = dev->chip->generation;
	spin_lock_init(&dev->doorbell_lock);
	spin_lock_init(&dev->node_desc_lock);
	mutex_init(&dev->contexts_mutex);
	mutex_init(&dev->groups_mutex);
	INIT_WORK(&dev->flush_work, mthca_announce_flushes);
	for (int i = 0; i < MTHCA_MAX_PORTS; i++) {
		mutex_init(&dev->ports[i].mutex);
		spin_lock_init(&dev->ports[i].lock);
	}
	return dev;
}

static void mthca_unwind(struct mthca_dev *dev, unsigned int steps_done)
{
	WRITE_ONCE(dev->undoing, true);
	while (steps_done--) {
		WRITE_ONCE(dev->step, mthca_steps[steps_done].name);
		if (mthca_steps[steps_done].down && applies(&mthca_steps[steps_done], dev))
			mthca_steps[steps_done].down(dev);
	}
	cancel_work_sync(&dev->flush_work);
	ib_dealloc_device(&dev->ib);
}

int mthca_probe_failed(struct pci_dev *pdev, const char *step, int err)
{
	pci_err(pdev, "probe failed while %s: %pe\n", step, ERR_PTR(err));
	return err;
}

struct mthca_dev *mthca_start(struct pci_dev *pdev)
{
	struct mthca_dev *dev = mthca_alloc_dev(pdev);

	if (!dev)
		return ERR_PTR(mthca_probe_failed(pdev, "allocating the device", -ENOMEM));

	for (unsigned int i = 0; i < ARRAY_SIZE(mthca_steps); i++) {
		int err;

		WRITE_ONCE(dev->step, mthca_steps[i].name);
		err = applies(&mthca_steps[i], dev) ? mthca_steps[i].up(dev) : 0;
		if (err) {
			mthca_probe_failed(pdev, mthca_steps[i].name, err);
			mthca_unwind(dev, i);
			return ERR_PTR(err);
		}
	}
	WRITE_ONCE(dev->step, NULL);

	mthca_info(dev, "%s is ready, board %s, using %s\n", dev_name(&dev->ib.dev), dev->board_id,
		   dev->msix ? "MSI-X" : "INTx");
	return dev;
}

void mthca_stop(struct mthca_dev *dev)
{
	mthca_unwind(dev, ARRAY_SIZE(mthca_steps));
}

static int __init mthca_init(void)
{
	pr_info("ibstack %s, the %s stack\n", IBSTACK_VERSION, IBSTACK_STACK);
	mthca_correct_params();
	return pci_register_driver(&mthca_driver);
}
module_init(mthca_init);

static void __exit mthca_exit(void)
{
	pci_unregister_driver(&mthca_driver);
}
module_exit(mthca_exit);

MODULE_DESCRIPTION("ibstack driver for Mellanox InfiniHost adapters");
MODULE_LICENSE("GPL");
MODULE_VERSION(IBSTACK_VERSION);
