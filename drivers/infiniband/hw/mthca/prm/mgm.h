/* SPDX-License-Identifier: GPL-2.0 */
/* The multicast group table (MGM) */
#ifndef MTHCA_PRM_MGM_H
#define MTHCA_PRM_MGM_H

#include <linux/bits.h>
#include <linux/build_bug.h>
#include <linux/types.h>

#define MTHCA_QPS_PER_MGM	56

/* PRM: mgm_entry */
struct mthca_mgm_entry {
	__be32 next;
#define MGM_NEXT		GENMASK(31, 6)
	__be32 reserved[3];
	u8 gid[16];
	__be32 members[MTHCA_QPS_PER_MGM];
#define MGM_MEMBER_VALID	BIT(31)
};

static_assert(sizeof(struct mthca_mgm_entry) == 256);

#endif
