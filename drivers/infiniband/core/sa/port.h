/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A port's client of the SA.
 *
 * Locks, outermost first:
 *   sa_group.callback_mutex	held across the callbacks of one group's members
 *   sa_port.agent_rwsem	read-held while a query is started
 *   sa_port.groups_lock	the port's groups and their members
 *   ib_sa_queries' lock	the queries whose callback is due
 *   mad_port.lock
 */
#ifndef IB_CORE_SA_PORT_H
#define IB_CORE_SA_PORT_H

#include <linux/hashtable.h>
#include <rdma/ib_mad.h>

struct sa_port {
	struct ib_device *device;
	u32 num;
	struct rw_semaphore agent_rwsem;
	struct ib_mad_agent *agent;	/* NULL once the port is being closed */
	struct ib_event_handler events;

	struct workqueue_struct *groups_wq;
	spinlock_t groups_lock;		/* the members below */
	unsigned int nr_groups;
	DECLARE_HASHTABLE(groups, 8);	/* by MGID */
};

#endif
