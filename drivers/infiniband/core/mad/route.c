// SPDX-License-Identifier: GPL-2.0
/*
 * Directed routes, as an adapter sees them: it is always one end of the path.
 * A packet's hop pointer runs from 0 to one past its hop count and back. A
 * route may also begin or end with a stretch that goes by LID.
 */

#include "route.h"

static bool returning(const struct ib_smp *smp)
{
	return smp->status & IB_SMP_DIRECTION;
}

/* Whether the end that the packet leaves from belongs to the directed stretch */
static bool starts_directed(const struct ib_smp *smp)
{
	return (returning(smp) ? smp->dr_dlid : smp->dr_slid) == IB_LID_PERMISSIVE;
}

static bool ends_directed(const struct ib_smp *smp)
{
	return (returning(smp) ? smp->dr_slid : smp->dr_dlid) == IB_LID_PERMISSIVE;
}

/* Takes the first step of a packet that is being sent. */
enum mad_route mad_route_outgoing(struct ib_smp *smp, u32 port)
{
	u8 hops = smp->hop_cnt;

	if (hops >= IB_SMP_MAX_PATH_HOPS || smp->hop_ptr != (returning(smp) ? hops + 1 : 0))
		return MAD_ROUTE_DISCARD;
	if (!starts_directed(smp))
		return MAD_ROUTE_WIRE;

	if (!hops && !ends_directed(smp))
		return MAD_ROUTE_DISCARD;
	if (hops && port != (returning(smp) ? smp->return_path[hops] : smp->initial_path[1]))
		return MAD_ROUTE_DISCARD;

	smp->hop_ptr = returning(smp) ? hops : 1;
	return hops ? MAD_ROUTE_WIRE : MAD_ROUTE_LOCAL;
}

/* Takes the last step of a packet from the wire. Returns whether it ends here. */
bool mad_route_incoming(struct ib_smp *smp, u32 port)
{
	u8 hops = smp->hop_cnt;
	u8 end = returning(smp) ? 0 : hops + 1;

	if (hops >= IB_SMP_MAX_PATH_HOPS)
		return false;
	if (!ends_directed(smp))
		return smp->hop_ptr == end;
	if (!hops || smp->hop_ptr != (returning(smp) ? 1 : hops))
		return false;

	if (!returning(smp))
		smp->return_path[hops] = port;
	smp->hop_ptr = end;
	return true;
}
