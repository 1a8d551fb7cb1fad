/* SPDX-License-Identifier: GPL-2.0 */
/* An interface's multicast groups. The caller has its mutex. */
#ifndef IPOIB_MULTICAST_H
#define IPOIB_MULTICAST_H

#include "dest.h"

int ipoib_serve_group(struct ipoib_dest *dest);
void ipoib_release_group(struct ipoib_dest *dest);
void ipoib_sync_groups(struct ipoib_interface *iface);

/* The subnet manager creates the broadcast group, so a join names none of its properties. */
#define IPOIB_JOIN_BROADCAST	(IB_SA_MCMEMBER_REC_JOIN | IB_SA_MCMEMBER_REC_PKEY)

#endif
