/* SPDX-License-Identifier: GPL-2.0 */
/* The mailboxes of INIT_IB, SET_IB and MAD_IFC */
#ifndef MTHCA_PRM_PORT_H
#define MTHCA_PRM_PORT_H

#include <linux/bits.h>
#include <linux/types.h>

/* PRM: init_ib */
struct mthca_init_ib {
	__be32 caps;
#define INIT_IB_MTU		GENMASK(15, 12)
#define INIT_IB_WIDTH		GENMASK(11, 8)
#define INIT_IB_VLS		GENMASK(7, 4)
	__be32 gids;
	__be32 pkeys;
};

struct mthca_set_ib {
	__be32 flags;
#define SET_IB_RESET_QKEY_COUNT	BIT(0)
	__be32 cap_mask;
};

#define MAD_IFC_SLID		GENMASK(31, 16)
#define MAD_IFC_SKIP_MKEY	BIT(0)
#define MAD_IFC_SKIP_BKEY	BIT(1)
#define MAD_IFC_HAS_SOURCE	BIT(2)

/*
 * Follows the MAD in MAD_IFC's input, for traps about a key violation. The
 * offsets are those that drivers use on real cards; the PRM's mad_ifc differs.
 */
struct mthca_mad_source {
	__be32 qpn;
	__be32 reserved1;
	__be32 source_qpn;
	__be32 address;		/* as in a CQE */
	__be32 pkey_index;
	__be32 reserved2[11];
	u8 grh[40];
};

#endif
