// SPDX-License-Identifier: GPL-2.0
/* The IP addresses at the start of a request's private data */

#include "core/cma/header.h"
#include "fuzz.h"

static void check_host(const union cma_address *address, const u8 *field, bool is_ipv4)
{
	const struct in6_addr *ipv6 = &address->in6.sin6_addr;
	u32 ipv4 = be32_to_cpu(address->in.sin_addr.s_addr);

	assert(address->sa.sa_family == (is_ipv4 ? AF_INET : AF_INET6));
	if (is_ipv4) {
		assert(ipv4 == number_at(field + 12, 4) && ipv4 >> 24 && ipv4 >> 24 != 127);
		assert(ipv4 >> 28 != 14 && ipv4 != 0xffffffff);
		return;
	}
	assert(!memcmp(ipv6, field, 16) && !address->in6.sin6_scope_id);
	assert(field[0] != 0xff && (number_at(field, 8) || number_at(field + 8, 8) > 1));
}

int LLVMFuzzerTestOneInput(const u8 *input, size_t size)
{
	u8 *bytes = copy_of(input, size, sizeof(struct cma_header));
	union cma_address source, destination;
	bool is_ipv4 = bytes[1] >> 4 == 4;
	struct cma_header again;
	const char *fault;

	/* Whatever the parser forgets to set must show. */
	memset(&source, 0xff, sizeof(source));
	memset(&destination, 0xff, sizeof(destination));
	fault = rdma_cm_parse_header((void *)bytes, &source, &destination);
	note_verdict(fault);
	if (!fault) {
		assert(!bytes[0] && (is_ipv4 || bytes[1] >> 4 == 6));
		assert(be16_to_cpu(source.in.sin_port) == number_at(bytes + 2, 2));
		check_host(&source, bytes + 4, is_ipv4);
		check_host(&destination, bytes + 20, is_ipv4);

		rdma_cm_format_header(&again, &source, &destination);
		assert(again.ip_version == (bytes[1] & 0xf0));
		assert(!memcmp(again.destination + 12, bytes + 32, 4));
	}
	free(bytes);
	return 0;
}
