// SPDX-License-Identifier: GPL-2.0
/* Whether what QP0 or QP1 has received is a datagram for this port */

#include <linux/string.h>

#include "../shared/mad_format.h"
#include "parse.h"
#include "route.h"

/* Returns what is wrong in words, or NULL with a copy in @packet that has taken its last hop. */
const char *mad_parse(const void *bytes, size_t len, enum ib_qp_type qp, u32 port,
		      struct mad_packet *packet)
{
	struct ib_mad *mad = &packet->mad;

	if (len != sizeof(*packet))
		return "it is not 256 bytes long";
	memcpy(packet, bytes, sizeof(*packet));

	if (mad->mad_hdr.base_version != IB_MGMT_BASE_VERSION)
		return "its base version is unknown";
	if (mad_qp_for(mad->mad_hdr.mgmt_class) != qp)
		return "its class belongs on the other QP";
	if (mad_is_directed(mad) && !mad_route_incoming((struct ib_smp *)mad, port))
		return "its directed route does not end here";
	return NULL;
}
