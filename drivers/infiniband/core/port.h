/* SPDX-License-Identifier: GPL-2.0 */
/* The core's state of a port, with its cached attributes and tables */
#ifndef IB_CORE_PORT_H
#define IB_CORE_PORT_H

#include <linux/seqlock.h>
#include <rdma/ib_verbs.h>

struct ib_core_port {
	struct ib_device *device;
	u32 num;
	struct ib_port_immutable tables;
	unsigned long pending_events;

	seqlock_t lock;			/* attr and gids */
	struct ib_port_attr attr;
	union ib_gid *gids;
	u16 *pkeys;

	struct mad_port *mad;
	struct sa_port *sa;
};

static inline struct ib_core_port *ib_port(struct ib_device *device, u32 num)
{
	return rdma_is_port_valid(device, num) ? &device->ports[num - 1] : NULL;
}

static inline struct ib_core_port *ib_ports_end(struct ib_device *device)
{
	return device->ports + device->phys_port_cnt;
}

int ib_update_port_cache(struct ib_core_port *port, bool gids, bool pkeys);
int ib_create_ports(struct ib_device *device);
void ib_destroy_ports(struct ib_device *device);

#endif
