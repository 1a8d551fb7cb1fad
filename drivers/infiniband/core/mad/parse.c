// SPDX-License-Identifier: GPL-2.0
/* Checks that what QP0 or QP1 has received is a valid MAD for this port */

#include <linux/string.h>

#include "../shared/mad_format.h"
#include "parse.h"
#include "route.h"

/*
 * Returns why the MAD is invalid, or NULL. Then @packet holds a copy, in which the last
 * hop of a directed route has been applied.
 */
const char *ib_mad_parse(const void *bytes, size_t len, enum ib_qp_type qp, u32 port,
			 struct mad_packet *packet)
{
	struct ib_mad *mad = &packet->mad;

	if (len != sizeof(*packet))
		return "it is not 256 bytes long";
	memcpy(packet, bytes, sizeof(*packet));

	if (mad->mad_hdr.base_version != IB_MGMT_BASE_VERSION)
		return "its base version is unknown";
	if (ib_mad_qp_type(mad->mad_hdr.mgmt_class) != qp)
		return "its class belongs on the other QP";
	if (ib_mad_is_directed(mad) && !ib_smp_route_recv((struct ib_smp *)mad, port))
		return "its directed route does not end here";
	return NULL;
}
