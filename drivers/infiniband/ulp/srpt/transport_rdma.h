/* SPDX-License-Identifier: GPL-2.0 */
/* Listening through the RDMA CM, if the core has one */
#ifndef SRPT_TRANSPORT_RDMA_H
#define SRPT_TRANSPORT_RDMA_H

#include <linux/configfs.h>
#include <rdma/ib_verbs.h>

#ifdef SRPT_RDMA_CM
extern struct configfs_attribute *srpt_discovery_attrs[];
const char *srpt_check_port_protocol(struct ib_device *ibdev, u32 num);
int srpt_set_rdma_cm_port(u16 port);
void srpt_rdma_init(void);
#else
#define srpt_discovery_attrs	NULL

static inline const char *srpt_check_port_protocol(struct ib_device *ibdev, u32 num)
{
	return rdma_protocol_ib(ibdev, num) ? NULL : "is not InfiniBand";
}

static inline int srpt_set_rdma_cm_port(u16 port)
{
	return 0;
}

static inline void srpt_rdma_init(void)
{
}
#endif

#endif
