// SPDX-License-Identifier: GPL-2.0
/*
 * The PCI driver. An adapter is never repaired in place: whatever takes it away
 * ends its struct mthca_dev, and it comes back as a new one. Clients see a
 * removal and an arrival, and nothing else.
 */

#include <linux/slab.h>

#include "mthca.h"

/* An adapter that has run for so long has recovered, and its next restart is not delayed. */
#define MTHCA_STEADY_SECONDS	60

/* Lasts as long as the driver is bound. The device lock serializes the driver's callbacks. */
struct mthca_slot {
	struct pci_dev *pdev;
	struct delayed_work restart_work;
	struct mutex mutex;		/* the rest; never held while clients detach */
	struct mthca_dev *dev;		/* NULL while the adapter is out of service */
	bool paused;			/* it must not be started */
	time64_t started;
	unsigned int delay;		/* seconds between the next failure and the next try */
};

static int start_adapter(struct mthca_slot *slot)
{
	struct mthca_dev *dev;

	guard(mutex)(&slot->mutex);
	if (slot->paused || slot->dev)
		return 0;
	dev = mthca_start(slot->pdev);
	if (IS_ERR(dev))
		return PTR_ERR(dev);
	slot->dev = dev;
	slot->started = ktime_get_seconds();
	return 0;
}

/* Waits for the clients to detach. Returns whether there was an adapter. */
static bool stop_adapter(struct mthca_slot *slot, bool only_if_halted)
{
	struct mthca_dev *dev = NULL;

	scoped_guard(mutex, &slot->mutex) {
		if (!slot->dev || (only_if_halted && !mthca_is_halted(slot->dev)))
			return false;
		swap(dev, slot->dev);
		if (ktime_get_seconds() - slot->started >= MTHCA_STEADY_SECONDS)
			slot->delay = 0;
	}
	mthca_stop(dev);
	return true;
}

/* Returns the seconds to wait after this failure, and doubles them for the next. */
static unsigned int back_off(struct mthca_slot *slot)
{
	unsigned int seconds;

	guard(mutex)(&slot->mutex);
	seconds = slot->delay;
	slot->delay = clamp_t(unsigned int, 2 * seconds, 1, mthca_params.max_restart_delay);
	return seconds;
}

static unsigned int delay_after_halt(struct mthca_slot *slot)
{
	unsigned int seconds = back_off(slot);

	if (seconds)
		pci_warn(slot->pdev, "the adapter failed soon after its restart; waiting %u s\n",
			 seconds);
	return seconds;
}

/* Never gives up, since nobody may be there to bind the driver again. */
static void restart_adapter(struct work_struct *work)
{
	struct mthca_slot *slot = container_of(work, struct mthca_slot, restart_work.work);
	unsigned int seconds = stop_adapter(slot, true) ? delay_after_halt(slot) : 0;

	if (!seconds) {
		if (!start_adapter(slot))
			return;
		/* Only a halt is ever followed by a try at once. */
		seconds = back_off(slot) ?: back_off(slot);
		pci_warn(slot->pdev, "the adapter did not restart; trying again in %u s\n",
			 seconds);
	}
	queue_delayed_work(system_unbound_wq, &slot->restart_work, seconds * HZ);
}

void mthca_schedule_restart(struct mthca_dev *dev)
{
	struct mthca_slot *slot = pci_get_drvdata(dev->pdev);

	mod_delayed_work(system_unbound_wq, &slot->restart_work, 0);
}

static void pause_slot(struct pci_dev *pdev)
{
	struct mthca_slot *slot = pci_get_drvdata(pdev);

	scoped_guard(mutex, &slot->mutex)
		slot->paused = true;
	stop_adapter(slot, false);
	/* A restart may be stopping the adapter in our stead. */
	cancel_delayed_work_sync(&slot->restart_work);
}

/* Half a second lets the PCI core finish with the function before the chip's reset silences it. */
static void resume_in(struct mthca_slot *slot, unsigned int seconds)
{
	guard(mutex)(&slot->mutex);
	slot->paused = false;
	mod_delayed_work(system_unbound_wq, &slot->restart_work, seconds * HZ ?: HZ / 2);
}

static void resume_slot(struct pci_dev *pdev)
{
	resume_in(pci_get_drvdata(pdev), 0);
}

static int mthca_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct mthca_slot *slot;
	int err;

	if (!mthca_chip_of(pdev))
		return mthca_probe_failed(pdev, "looking up the PCI ID", -ENODEV);
	slot = kzalloc(sizeof(*slot), GFP_KERNEL);
	if (!slot)
		return mthca_probe_failed(pdev, "allocating the device", -ENOMEM);
	slot->pdev = pdev;
	mutex_init(&slot->mutex);
	INIT_DELAYED_WORK(&slot->restart_work, restart_adapter);
	pci_set_drvdata(pdev, slot);

	err = start_adapter(slot);
	if (err)
		kfree(slot);
	return err;
}

static void mthca_remove(struct pci_dev *pdev)
{
	pause_slot(pdev);
	kfree(pci_get_drvdata(pdev));
}

/* Only stops DMA. Detaching clients would need storage and memory, which may be gone. */
static void mthca_shutdown(struct pci_dev *pdev)
{
	struct mthca_slot *slot = pci_get_drvdata(pdev);

	guard(mutex)(&slot->mutex);
	slot->paused = true;
	if (slot->dev) {
		mthca_stop_watching(slot->dev);
		mthca_halt(slot->dev, NULL);
	}
}

/* Even an error that spares the link has lost a transaction, and nothing says whose. */
static pci_ers_result_t mthca_error_detected(struct pci_dev *pdev, pci_channel_state_t state)
{
	struct mthca_slot *slot = pci_get_drvdata(pdev);

	scoped_guard(mutex, &slot->mutex) {
		slot->paused = true;
		if (slot->dev)
			mthca_halt(slot->dev, "an uncorrectable PCI error");
	}
	pause_slot(pdev);
	return state == pci_channel_io_perm_failure ? PCI_ERS_RESULT_DISCONNECT :
						      PCI_ERS_RESULT_NEED_RESET;
}

static pci_ers_result_t mthca_slot_reset(struct pci_dev *pdev)
{
	return pci_device_is_present(pdev) ? PCI_ERS_RESULT_RECOVERED : PCI_ERS_RESULT_DISCONNECT;
}

static void mthca_error_resume(struct pci_dev *pdev)
{
	struct mthca_slot *slot = pci_get_drvdata(pdev);

	resume_in(slot, delay_after_halt(slot));
}

static const struct pci_error_handlers mthca_error_handlers = {
	.error_detected = mthca_error_detected,
	.slot_reset = mthca_slot_reset,
	.resume = mthca_error_resume,
	.reset_prepare = pause_slot,
	.reset_done = resume_slot,
};

static int mthca_prepare_sleep(struct device *device)
{
	pause_slot(to_pci_dev(device));
	return 0;
}

static void mthca_complete_sleep(struct device *device)
{
	resume_slot(to_pci_dev(device));
}

/* These two phases, because the disks that clients wait for are awake in both */
static const struct dev_pm_ops mthca_pm_ops = {
	.prepare = mthca_prepare_sleep,
	.complete = mthca_complete_sleep,
};

/* rdma-core's udev rules look for this name. */
struct pci_driver mthca_driver = {
	.name = "ib_mthca",
	.id_table = mthca_ids,
	.probe = mthca_probe,
	.remove = mthca_remove,
	.shutdown = mthca_shutdown,
	.err_handler = &mthca_error_handlers,
	.driver.pm = pm_sleep_ptr(&mthca_pm_ops),
};
