// SPDX-License-Identifier: GPL-2.0
/* Socket addresses of the three families */

#include <linux/export.h>
#include <net/ipv6.h>
#include <rdma/rdma_cm.h>

#include "address.h"

/**
 * rdma_addr_size() - the size of a socket address
 * @addr: only its family is read
 *
 * Return: the size, or 0 for a family that the RDMA CM does not take.
 */
int rdma_addr_size(const struct sockaddr *addr)
{
	switch (addr->sa_family) {
	case AF_INET:
		return sizeof(struct sockaddr_in);
	case AF_INET6:
		return IS_ENABLED(CONFIG_IPV6) ? sizeof(struct sockaddr_in6) : 0;
	case AF_IB:
		return sizeof(struct sockaddr_ib);
	default:
		return 0;
	}
}
EXPORT_SYMBOL_GPL(rdma_addr_size);

/**
 * rdma_get_service_id() - the service ID that an address stands for
 * @id: has the port space
 * @addr: has the port, or for AF_IB the whole service ID
 *
 * Return: the service ID.
 */
__be64 rdma_get_service_id(struct rdma_cm_id *id, struct sockaddr *addr)
{
	if (addr->sa_family == AF_IB)
		return to_cma_address(addr)->ib.sib_sid;
	return cpu_to_be64(CMA_SERVICE_ID(id->ps, rdma_cm_port_of(to_cma_address(addr))));
}
EXPORT_SYMBOL_GPL(rdma_get_service_id);

int rdma_cm_copy_address(union cma_address *to, const struct sockaddr *from)
{
	size_t size = rdma_addr_size(from);

	memcpy_and_pad(to, sizeof(*to), from, size, 0);
	return size ? 0 : -EAFNOSUPPORT;
}

/* A GID has the form of an IPv6 address. */
static const struct in6_addr *rdma_cm_long_address(const union cma_address *address)
{
	return address->sa.sa_family == AF_IB ? (const void *)&address->ib.sib_addr :
						&address->in6.sin6_addr;
}

bool rdma_cm_is_wildcard(const union cma_address *address)
{
	if (address->sa.sa_family == AF_INET)
		return ipv4_is_zeronet(address->in.sin_addr.s_addr);
	return ipv6_addr_any(rdma_cm_long_address(address));
}

bool rdma_cm_is_loopback(const union cma_address *address)
{
	if (address->sa.sa_family == AF_INET)
		return ipv4_is_loopback(address->in.sin_addr.s_addr);
	return ipv6_addr_loopback(rdma_cm_long_address(address));
}

bool rdma_cm_is_same_host(const union cma_address *a, const union cma_address *b)
{
	if (a->sa.sa_family != b->sa.sa_family)
		return false;
	if (a->sa.sa_family == AF_INET)
		return a->in.sin_addr.s_addr == b->in.sin_addr.s_addr;
	if (a->sa.sa_family == AF_INET6 &&
	    ipv6_addr_type(&a->in6.sin6_addr) & IPV6_ADDR_LINKLOCAL &&
	    a->in6.sin6_scope_id != b->in6.sin6_scope_id)
		return false;
	return ipv6_addr_equal(rdma_cm_long_address(a), rdma_cm_long_address(b));
}

/* IPv4 and IPv6 have their port in the same place. */
u16 rdma_cm_port_of(const union cma_address *address)
{
	if (address->sa.sa_family == AF_IB)
		return be64_to_cpu(address->ib.sib_sid & address->ib.sib_sid_mask);
	return ntohs(address->in.sin_port);
}

void rdma_cm_set_port(union cma_address *address, u16 port)
{
	if (address->sa.sa_family != AF_IB) {
		address->in.sin_port = htons(port);
		return;
	}
	address->ib.sib_sid &= ~cpu_to_be64(U16_MAX);
	address->ib.sib_sid |= cpu_to_be64(port);
	address->ib.sib_sid_mask = cpu_to_be64(U64_MAX);
}
