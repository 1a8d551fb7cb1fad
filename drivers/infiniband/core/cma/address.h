/* SPDX-License-Identifier: GPL-2.0 */
/* Socket addresses of the three families */
#ifndef RDMA_CM_ADDRESS_H
#define RDMA_CM_ADDRESS_H

#include <linux/in.h>
#include <linux/in6.h>
#include <rdma/ib.h>

union cma_address {
	struct sockaddr sa;
	struct sockaddr_in in;
	struct sockaddr_in6 in6;
	struct sockaddr_ib ib;
};

#define to_cma_address(ptr)	((union cma_address *)(ptr))

/* A service ID is the port space, and then the port. */
#define CMA_SERVICE_ID(ps, port)	((u64)(ps) << 16 | (port))

int rdma_cm_copy_address(union cma_address *to, const struct sockaddr *from);
bool rdma_cm_is_wildcard(const union cma_address *address);
bool rdma_cm_is_loopback(const union cma_address *address);
bool rdma_cm_is_same_host(const union cma_address *a, const union cma_address *b);
u16 rdma_cm_port_of(const union cma_address *address);
void rdma_cm_set_port(union cma_address *address, u16 port);

/* Whether it names no interface or port in particular */
static inline bool rdma_cm_is_unspecific(const union cma_address *address)
{
	return rdma_cm_is_wildcard(address) || rdma_cm_is_loopback(address);
}

#endif
