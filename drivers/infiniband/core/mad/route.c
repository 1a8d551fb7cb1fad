// SPDX-License-Identifier: GPL-2.0
/*
 * Directed-route SMPs (IBTA volume 1, 14.2.2). A channel adapter is always one end of the
 * path. The hop pointer runs from 0 to one past the hop count, and back in the response.
 * A route may also begin or end with a LID-routed part.
 */

#include "route.h"

static bool ib_smp_is_returning(const struct ib_smp *smp)
{
	return smp->status & IB_SMP_DIRECTION;
}

/* Whether the route has no LID-routed part at the sender's end */
static bool ib_smp_starts_directed(const struct ib_smp *smp)
{
	return (ib_smp_is_returning(smp) ? smp->dr_dlid : smp->dr_slid) == IB_LID_PERMISSIVE;
}

static bool ib_smp_ends_directed(const struct ib_smp *smp)
{
	return (ib_smp_is_returning(smp) ? smp->dr_slid : smp->dr_dlid) == IB_LID_PERMISSIVE;
}

/* Checks an SMP that is being sent, and applies its first hop. */
enum mad_route ib_smp_route_send(struct ib_smp *smp, u32 port)
{
	u8 hops = smp->hop_cnt;

	if (hops >= IB_SMP_MAX_PATH_HOPS ||
	    smp->hop_ptr != (ib_smp_is_returning(smp) ? hops + 1 : 0))
		return MAD_ROUTE_DISCARD;
	if (!ib_smp_starts_directed(smp))
		return MAD_ROUTE_WIRE;

	if (!hops && !ib_smp_ends_directed(smp))
		return MAD_ROUTE_DISCARD;
	if (hops &&
	    port != (ib_smp_is_returning(smp) ? smp->return_path[hops] : smp->initial_path[1]))
		return MAD_ROUTE_DISCARD;

	smp->hop_ptr = ib_smp_is_returning(smp) ? hops : 1;
	return hops ? MAD_ROUTE_WIRE : MAD_ROUTE_LOCAL;
}

/* Checks an SMP from the wire, and applies its last hop. Returns whether its route ends here. */
bool ib_smp_route_recv(struct ib_smp *smp, u32 port)
{
	u8 hops = smp->hop_cnt;
	u8 end = ib_smp_is_returning(smp) ? 0 : hops + 1;

	if (hops >= IB_SMP_MAX_PATH_HOPS)
		return false;
	if (!ib_smp_ends_directed(smp))
		return smp->hop_ptr == end;
	if (!hops || smp->hop_ptr != (ib_smp_is_returning(smp) ? 1 : hops))
		return false;

	if (!ib_smp_is_returning(smp))
		smp->return_path[hops] = port;
	smp->hop_ptr = end;
	return true;
}
