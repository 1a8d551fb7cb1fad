/* SPDX-License-Identifier: GPL-2.0 */
/* What the driver remembers of a port */
#ifndef MTHCA_PORT_CACHE_H
#define MTHCA_PORT_CACHE_H

#include <linux/mutex.h>
#include <linux/spinlock.h>
#include <rdma/ib_smi.h>
#include <rdma/ib_verbs.h>

struct ib_mad_agent;

struct mthca_port {
	bool is_open;			/* under its QP0's mutex */

	struct mutex mutex;		/* changes of the capability mask; the cached block */
	__be16 block_attribute;		/* GUIDInfo or P_KeyTable; 0 if nothing is cached */
	u32 block_number;
	u8 block[IB_SMP_DATA_SIZE];

	spinlock_t lock;		/* the rest */
	u16 lid;
	u16 sm_lid;
	u8 sm_sl;
	u8 rate;			/* in units of 2.5 Gb/s */
	__be64 prefix;
	struct ib_mad_agent *trap_agent;
	bool trap_pending;
	struct ib_mad trap;
};

#endif
