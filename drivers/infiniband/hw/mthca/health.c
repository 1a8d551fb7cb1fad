// SPDX-License-Identifier: GPL-2.0
/* Noticing that the adapter has died, and making sure that it does no more harm */

#include "mthca.h"

#define MTHCA_HEALTH_INTERVAL	(4 * HZ / 5)
#define MTHCA_MAX_ERROR_WORDS	16
#define ERROR_TYPE		GENMASK(31, 24)

/*
 * From here on the driver keeps off the registers. Only the first @cause is
 * logged, and NULL means that nothing is wrong.
 */
void mthca_fence(struct mthca_dev *dev, const char *cause)
{
	if (mthca_is_halted(dev))
		return;
	/* The handler will not release the line again. */
	pci_intx(dev->pdev, 0);
	if (cmpxchg(&dev->state, MTHCA_RUNNING, MTHCA_FENCED) == MTHCA_RUNNING && cause)
		mthca_err(dev, "stopped the adapter: %s\n", cause);
}

/* Follows mthca_fence(). On return the adapter's memory may be freed. */
void mthca_stop_dma(struct mthca_dev *dev)
{
	lockdep_assert_held(&dev->cmd.mutex);
	if (dev->state == MTHCA_STOPPED)
		return;

	mthca_revoke_doorbells(dev);
	/* For interrupt handlers and doorbells that passed the fence before it was up */
	synchronize_rcu();
	mthca_cut_off(dev);
	/* Pairs with the acquire in mthca_poll_cq() */
	smp_store_release(&dev->state, MTHCA_STOPPED);
	mthca_schedule_flush(dev);
}

/* Needs neither firmware nor memory. A command that is waiting gives up. */
void mthca_halt(struct mthca_dev *dev, const char *cause)
{
	mthca_fence(dev, cause);
	guard(mutex)(&dev->cmd.mutex);
	mthca_stop_dma(dev);
}

static const char *error_name(u32 first_word)
{
	switch (FIELD_GET(ERROR_TYPE, first_word)) {
	case 0:
		return "catastrophic internal error";
	case 3:
		return "catastrophic bus error";
	case 4:
		return "catastrophic memory error";
	case 5:
		return "catastrophic parity error";
	default:
		return "catastrophic error of unknown type";
	}
}

/* Fences an adapter that is dead or gone. */
void mthca_check_health(struct mthca_dev *dev)
{
	unsigned int words = min(dev->fw.error_words, MTHCA_MAX_ERROR_WORDS);
	__be32 dump[MTHCA_MAX_ERROR_WORDS];

	guard(rcu)();
	if (mthca_is_halted(dev))
		return;
	for (unsigned int i = 0; i < words; i++)
		dump[i] = cpu_to_be32(ioread32be(dev->fw.error_buffer + i * sizeof(u32)));
	if (!pci_device_is_present(dev->pdev))
		return mthca_fence(dev, "it has vanished from the bus");

	/* The buffer of a healthy adapter is all zeros; a dead one's may start with a zero. */
	if (mem_is_zero(dump, words * sizeof(u32)))
		return;
	mthca_err(dev, "error buffer: %*phN\n", (int)(words * sizeof(u32)), dump);
	dev->keep_evidence = READ_ONCE(mthca_params.catas_reset_disable);
	mthca_fence(dev, error_name(be32_to_cpu(dump[0])));
}

static void watch(struct work_struct *work)
{
	struct mthca_dev *dev = container_of(work, struct mthca_dev, health_work.work);
	struct ib_event fatal = { .device = &dev->ib, .event = IB_EVENT_DEVICE_FATAL };

	mthca_check_health(dev);
	if (!mthca_is_halted(dev)) {
		queue_delayed_work(system_unbound_wq, &dev->health_work, MTHCA_HEALTH_INTERVAL);
		return;
	}

	mthca_halt(dev, NULL);
	ib_dispatch_event(&fatal);
	if (READ_ONCE(mthca_params.catas_reset_disable))
		mthca_err(dev, "the adapter stays stopped; unbind and bind it to restart it\n");
	else
		mthca_schedule_restart(dev);
}

int mthca_start_watching(struct mthca_dev *dev)
{
	INIT_DELAYED_WORK(&dev->health_work, watch);
	queue_delayed_work(system_unbound_wq, &dev->health_work, MTHCA_HEALTH_INTERVAL);
	return 0;
}

void mthca_stop_watching(struct mthca_dev *dev)
{
	cancel_delayed_work_sync(&dev->health_work);
}
