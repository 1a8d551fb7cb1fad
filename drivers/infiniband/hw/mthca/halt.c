// SPDX-License-Identifier: GPL-2.0
/* Detecting a fatal error, and stopping an adapter without the help of its firmware */

#include <linux/bitfield.h>

#include "halt.h"
#include "hca.h"
#include "params.h"
#include "pci.h"

#define MTHCA_MAX_ERROR_WORDS	16
#define ERROR_TYPE		GENMASK(31, 24)

/* Any context. Does nothing until DMA has stopped, since the adapter may still use the WQEs. */
void mthca_schedule_flush(struct mthca_hca *hca)
{
	/*
	 * Order the caller's WQE or arming before the read of the state. Pairs
	 * with the queue_work() that mthca_stop_dma() causes.
	 */
	smp_mb();
	if (READ_ONCE(hca->state) == MTHCA_STOPPED)
		queue_work(system_dfl_wq, &hca->flush_work);
}

/*
 * Ends the driver's use of the registers. Only the first @cause is logged; NULL
 * stands for an orderly stop.
 */
void mthca_fence(struct mthca_hca *hca, const char *cause)
{
	if (cmpxchg(&hca->state, MTHCA_RUNNING, MTHCA_FENCED) == MTHCA_RUNNING && cause)
		mthca_err(hca, "stopped the adapter: %s\n", cause);
}

/* Call after mthca_fence(). On return, memory that the adapter could reach may be freed. */
void mthca_stop_dma(struct mthca_hca *hca)
{
	lockdep_assert_held(&hca->cmd_mutex);
	if (hca->state == MTHCA_STOPPED)
		return;

	hca->revoke_user_uars(hca);
	/* Wait for interrupt handlers and doorbells that still saw MTHCA_RUNNING. */
	synchronize_rcu();
	mthca_pci_stop_dma(hca);
	/* Pairs with the acquire in mthca_poll_cq() */
	smp_store_release(&hca->state, MTHCA_STOPPED);
	mthca_schedule_flush(hca);
}

/* Issues no command and allocates nothing. A command in progress fails with -ENODEV. */
void mthca_halt(struct mthca_hca *hca, const char *cause)
{
	mthca_fence(hca, cause);
	guard(mutex)(&hca->cmd_mutex);
	mthca_stop_dma(hca);
}

/* For memory that the adapter has been asked to give back, and may still use */
void mthca_halt_to_reclaim(struct mthca_hca *hca)
{
	mthca_halt(hca, "its firmware will not release a resource");
}

static const char *mthca_catas_name(u32 first_word)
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

/* Fences the adapter if it reports a catastrophic error or has left the bus. */
void mthca_check_health(struct mthca_hca *hca)
{
	unsigned int words = min(hca->error_words, MTHCA_MAX_ERROR_WORDS);
	__be32 dump[MTHCA_MAX_ERROR_WORDS];

	guard(rcu)();
	if (mthca_is_halted(hca))
		return;
	for (unsigned int i = 0; i < words; i++)
		dump[i] = cpu_to_be32(ioread32be(hca->error_buffer + i * sizeof(u32)));
	if (!pci_device_is_present(hca->pdev))
		return mthca_fence(hca, "it has vanished from the bus");

	/* Test every word: the first can be zero after an error. */
	if (mem_is_zero(dump, words * sizeof(u32)))
		return;
	mthca_err(hca, "error buffer: %*phN\n", (int)(words * sizeof(u32)), dump);
	hca->defer_reset = READ_ONCE(mthca_params.catas_reset_disable);
	mthca_fence(hca, mthca_catas_name(be32_to_cpu(dump[0])));
}
