// SPDX-License-Identifier: GPL-2.0
/* Polling for catastrophic errors, and reporting a halted adapter */

#include "dev.h"
#include "halt.h"
#include "health.h"
#include "params.h"

#define MTHCA_HEALTH_INTERVAL	(4 * HZ / 5)

static void mthca_health_work(struct work_struct *work)
{
	struct mthca_dev *dev = container_of(work, struct mthca_dev, health_work.work);
	struct ib_event fatal = { .device = &dev->ib, .event = IB_EVENT_DEVICE_FATAL };

	mthca_check_health(&dev->hca);
	if (!mthca_is_halted(&dev->hca)) {
		queue_delayed_work(system_dfl_wq, &dev->health_work, MTHCA_HEALTH_INTERVAL);
		return;
	}

	mthca_halt(&dev->hca, NULL);
	ib_dispatch_event(&fatal);
	if (READ_ONCE(mthca_params.catas_reset_disable))
		mthca_err(&dev->hca,
			  "the adapter stays stopped; unbind and bind it to restart it\n");
	else
		mod_delayed_work(system_dfl_wq, dev->restart_work, 0);
}

int mthca_start_health_poll(struct mthca_dev *dev)
{
	INIT_DELAYED_WORK(&dev->health_work, mthca_health_work);
	queue_delayed_work(system_dfl_wq, &dev->health_work, MTHCA_HEALTH_INTERVAL);
	return 0;
}

void mthca_stop_health_poll(struct mthca_dev *dev)
{
	cancel_delayed_work_sync(&dev->health_work);
}
