// SPDX-License-Identifier: GPL-2.0
/* Encoding and decoding a request's IP addresses */

#include <linux/string.h>

#include "header.h"

#define CMA_IP_VERSION_SHIFT	4
#define CMA_IPV4_OFFSET		12

static void rdma_cm_put_host(u8 *field, const union cma_address *address)
{
	if (address->sa.sa_family == AF_INET)
		memcpy(field + CMA_IPV4_OFFSET, &address->in.sin_addr, sizeof(struct in_addr));
	else
		memcpy(field, &address->in6.sin6_addr, sizeof(struct in6_addr));
}

void rdma_cm_format_header(struct cma_header *header, const union cma_address *source,
			   const union cma_address *destination)
{
	*header = (struct cma_header){
		.ip_version = (source->sa.sa_family == AF_INET ? 4 : 6) << CMA_IP_VERSION_SHIFT,
		.source_port = source->in.sin_port,
	};
	rdma_cm_put_host(header->source, source);
	rdma_cm_put_host(header->destination, destination);
}

/* Returns false for an address that no interface on a fabric can have. */
static bool rdma_cm_get_host(const u8 *field, bool is_ipv4, union cma_address *address)
{
	static const u8 zeros[15];

	memset(address, 0, sizeof(*address));
	address->sa.sa_family = is_ipv4 ? AF_INET : AF_INET6;
	if (is_ipv4) {
		field += CMA_IPV4_OFFSET;
		memcpy(&address->in.sin_addr, field, sizeof(struct in_addr));
		return field[0] != 0 && field[0] != 127 && field[0] >> 4 != 0xe &&
		       ~address->in.sin_addr.s_addr;
	}
	memcpy(&address->in6.sin6_addr, field, sizeof(struct in6_addr));
	return field[0] != 0xff && (memcmp(field, zeros, sizeof(zeros)) || field[15] > 1);
}

/* Returns NULL, or why the request is not for an IP address. @destination gets no port. */
const char *rdma_cm_parse_header(const struct cma_header *header, union cma_address *source,
				 union cma_address *destination)
{
	u8 ip_version = header->ip_version >> CMA_IP_VERSION_SHIFT;

	if (header->version)
		return "its header's version is not 0";
	if (ip_version != 4 && ip_version != 6)
		return "its IP version is neither 4 nor 6";
	if (!rdma_cm_get_host(header->source, ip_version == 4, source) ||
	    !rdma_cm_get_host(header->destination, ip_version == 4, destination))
		return "an address in it is a wildcard, loopback or multicast";
	source->in.sin_port = header->source_port;
	return NULL;
}
