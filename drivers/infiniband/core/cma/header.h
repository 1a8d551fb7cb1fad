/* SPDX-License-Identifier: GPL-2.0 */
/* The IP addresses at the start of a request's private data (IBTA annex A11) */
#ifndef RDMA_CM_HEADER_H
#define RDMA_CM_HEADER_H

#include "address.h"

struct cma_header {
	u8 version;			/* 0 */
	u8 ip_version;			/* in the high 4 bits */
	__be16 source_port;
	u8 source[16];			/* IPv4 has the last 4 bytes */
	u8 destination[16];
};

void rdma_cm_format_header(struct cma_header *header, const union cma_address *source,
			   const union cma_address *destination);
const char *rdma_cm_parse_header(const struct cma_header *header, union cma_address *source,
				 union cma_address *destination);

#endif
