// SPDX-License-Identifier: GPL-2.0
/*
 * The PCI driver. An adapter is never repaired in place: an error, a reset or a
 * suspend destroys its struct mthca_dev, and the restart makes a new one.
 * Clients see only a removal and an addition.
 */

#include <linux/slab.h>

#include "bringup.h"
#include "chips/ids.h"
#include "dev.h"
#include "halt.h"
#include "health.h"
#include "params.h"
#include "slot.h"

/* An adapter that has run for so long has recovered, and its next restart is not delayed. */
#define MTHCA_STEADY_SECONDS	60

/* Exists while the driver is bound. The device lock serializes the PCI callbacks. */
struct mthca_slot {
	struct pci_dev *pdev;
	struct delayed_work restart_work;
	struct mutex mutex;		/* the rest; never held while clients detach */
	struct mthca_dev *dev;		/* NULL while the adapter is out of service */
	bool paused;			/* the adapter must not be started */
	time64_t started;
	unsigned int delay;		/* seconds between the next failure and the next try */
};

static int mthca_slot_start(struct mthca_slot *slot)
{
	struct mthca_dev *dev;

	guard(mutex)(&slot->mutex);
	if (slot->paused || slot->dev)
		return 0;
	dev = mthca_bring_up(slot->pdev, &slot->restart_work);
	if (IS_ERR(dev))
		return PTR_ERR(dev);
	slot->dev = dev;
	slot->started = ktime_get_seconds();
	return 0;
}

/* Waits for the clients to detach. Returns whether there was an adapter. */
static bool mthca_slot_stop(struct mthca_slot *slot, bool only_if_halted)
{
	struct mthca_dev *dev = NULL;

	scoped_guard(mutex, &slot->mutex) {
		if (!slot->dev || (only_if_halted && !mthca_is_halted(&slot->dev->hca)))
			return false;
		swap(dev, slot->dev);
		if (ktime_get_seconds() - slot->started >= MTHCA_STEADY_SECONDS)
			slot->delay = 0;
	}
	mthca_tear_down(dev);
	return true;
}

/* Returns the seconds to wait after this failure, and doubles them for the next. */
static unsigned int mthca_slot_back_off(struct mthca_slot *slot)
{
	unsigned int seconds;

	guard(mutex)(&slot->mutex);
	seconds = slot->delay;
	slot->delay = clamp_t(unsigned int, 2 * seconds, 1, mthca_params.max_restart_delay);
	return seconds;
}

static unsigned int mthca_slot_delay_after_halt(struct mthca_slot *slot)
{
	unsigned int seconds = mthca_slot_back_off(slot);

	if (seconds)
		pci_warn(slot->pdev, "the adapter failed soon after its restart; waiting %u s\n",
			 seconds);
	return seconds;
}

/* Retries without limit, since the machine may be unattended. */
static void mthca_restart_work(struct work_struct *work)
{
	struct mthca_slot *slot = container_of(work, struct mthca_slot, restart_work.work);
	unsigned int seconds = mthca_slot_stop(slot, true) ? mthca_slot_delay_after_halt(slot) : 0;

	if (!seconds) {
		if (!mthca_slot_start(slot))
			return;
		/* A failed start always waits, so skip a delay of 0. */
		seconds = mthca_slot_back_off(slot) ?: mthca_slot_back_off(slot);
		pci_warn(slot->pdev, "the adapter did not restart; trying again in %u s\n",
			 seconds);
	}
	queue_delayed_work(system_dfl_wq, &slot->restart_work, seconds * HZ);
}

static void mthca_slot_pause(struct pci_dev *pdev)
{
	struct mthca_slot *slot = pci_get_drvdata(pdev);

	scoped_guard(mutex, &slot->mutex)
		slot->paused = true;
	mthca_slot_stop(slot, false);
	/* The restart work may have taken the device, and still be stopping it. */
	cancel_delayed_work_sync(&slot->restart_work);
}

/* Waits at least half a second, so that the PCI core is done before the chip is reset. */
static void mthca_slot_resume_in(struct mthca_slot *slot, unsigned int seconds)
{
	guard(mutex)(&slot->mutex);
	slot->paused = false;
	mod_delayed_work(system_dfl_wq, &slot->restart_work, seconds * HZ ?: HZ / 2);
}

static void mthca_slot_resume(struct pci_dev *pdev)
{
	mthca_slot_resume_in(pci_get_drvdata(pdev), 0);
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
	INIT_DELAYED_WORK(&slot->restart_work, mthca_restart_work);
	pci_set_drvdata(pdev, slot);

	err = mthca_slot_start(slot);
	if (err)
		kfree(slot);
	return err;
}

static void mthca_remove(struct pci_dev *pdev)
{
	mthca_slot_pause(pdev);
	kfree(pci_get_drvdata(pdev));
}

/* Only stops DMA. Detaching clients would need storage and memory, which may be gone. */
static void mthca_shutdown(struct pci_dev *pdev)
{
	struct mthca_slot *slot = pci_get_drvdata(pdev);

	guard(mutex)(&slot->mutex);
	slot->paused = true;
	if (slot->dev) {
		mthca_stop_health_poll(slot->dev);
		mthca_halt(&slot->dev->hca, NULL);
	}
}

/* A non-fatal error has lost a transaction too, of an unknown queue, so every error resets. */
static pci_ers_result_t mthca_error_detected(struct pci_dev *pdev, pci_channel_state_t state)
{
	struct mthca_slot *slot = pci_get_drvdata(pdev);

	scoped_guard(mutex, &slot->mutex) {
		slot->paused = true;
		if (slot->dev)
			mthca_halt(&slot->dev->hca, "an uncorrectable PCI error");
	}
	mthca_slot_pause(pdev);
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

	mthca_slot_resume_in(slot, mthca_slot_delay_after_halt(slot));
}

static const struct pci_error_handlers mthca_error_handlers = {
	.error_detected = mthca_error_detected,
	.slot_reset = mthca_slot_reset,
	.resume = mthca_error_resume,
	.reset_prepare = mthca_slot_pause,
	.reset_done = mthca_slot_resume,
};

static int mthca_prepare_sleep(struct device *device)
{
	mthca_slot_pause(to_pci_dev(device));
	return 0;
}

static void mthca_complete_sleep(struct device *device)
{
	mthca_slot_resume(to_pci_dev(device));
}

/* No proven driver enters D3hot, and the PCI core leaves a device with a saved state in D0. */
static int mthca_stay_in_d0(struct device *device)
{
	return pci_save_state(to_pci_dev(device));
}

/* Clients may wait for disks as they detach, and disks are awake in the first two phases. */
static const struct dev_pm_ops mthca_pm_ops = {
	.prepare = mthca_prepare_sleep,
	.complete = mthca_complete_sleep,
	.suspend_noirq = mthca_stay_in_d0,
	.poweroff_noirq = mthca_stay_in_d0,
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
