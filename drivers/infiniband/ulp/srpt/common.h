/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What every layer of the SRP target shares. LAYERS lists the layers.
 *
 * Locks, outermost first. None is held while a backstore is waited for.
 *   srpt_listener_mutex	the RDMA CM's listener
 *   srpt_device.mutex		an adapter's SRQs
 *   srpt_cq_pool.mutex		its CQs. Only these two are held across a firmware command.
 *   srpt_mutex			the lists of adapters, targets, portal groups and sessions
 *   srpt_connections_mutex	the connections that have yet to be disconnected
 *   srpt_backstores_mutex	the list of backstores
 *   srpt_backstore.mutex	its LUN queues, nexuses and task management functions
 *   srpt_settings_lock		a setting, and a change to the list of targets
 *   srpt_channel.lock		the channel's state, credits, statistics, send queue,
 *				buffer pool and LUN queues, and the state of its commands.
 *				Taken from interrupts, and never held across a call into LIO.
 *   srpt_backstore.lock	its aborted writes
 *   srpt_recv_pool.lock	its list of buffers
 */
#ifndef SRPT_COMMON_H
#define SRPT_COMMON_H

#include <linux/mutex.h>
#include <linux/workqueue.h>
#include <rdma/ib_verbs.h>

/* For completion handlers. Reclaim that writes back could wait for a stuck disk. */
#define SRPT_GFP		(GFP_NOIO | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

#define SRPT_HAS_RDMA_CM	__is_defined(SRPT_RDMA_CM)

extern struct mutex srpt_mutex;
/* For work that waits neither for a backstore nor for an adapter */
extern struct workqueue_struct *srpt_wq;

/* False on most machines. A software device has no DMA at all. */
static inline bool srpt_needs_dma_sync(const struct ib_device *ibdev)
{
	const struct device *dev = ibdev->dma_device;

	return unlikely(dev && dma_dev_need_sync(dev));
}

#endif
