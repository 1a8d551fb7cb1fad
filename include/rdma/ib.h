/* SPDX-License-Identifier: GPL-2.0 */
/* Socket addresses of the family AF_IB */
#ifndef _RDMA_IB_H
#define _RDMA_IB_H

#include <linux/socket.h>
#include <rdma/ib_address.h>

/**
 * struct sockaddr_ib - a port and a service, without IP
 * @sib_family: AF_IB
 * @sib_pkey: the partition
 * @sib_flowinfo: the traffic class and the flow label, as for IPv6
 * @sib_addr: the GID; all zeros is the wildcard
 * @sib_sid: the service ID, whose low 16 bits are the port number
 * @sib_sid_mask: the bits of @sib_sid that count
 * @sib_scope_id: unused
 */
struct sockaddr_ib {
	unsigned short sib_family;
	__be16 sib_pkey;
	__be32 sib_flowinfo;
	union ib_gid sib_addr;
	__be64 sib_sid;
	__be64 sib_sid_mask;
	u64 sib_scope_id;
};

#endif
