/* SPDX-License-Identifier: GPL-2.0 */
/* The memory protection table (MPT) and the memory translation table (MTT) */
#ifndef MTHCA_PRM_TPT_H
#define MTHCA_PRM_TPT_H

#include "types.h"

/* PRM: mpt */
struct mthca_mpt_entry {
	__be32 flags;
#define MPT_SOFTWARE_OWNED	GENMASK(31, 28)
#define MPT_MEMORY_CYCLES	BIT(17)
#define MPT_REMOTE_ATOMIC	BIT(14)
#define MPT_REMOTE_WRITE	BIT(13)
#define MPT_REMOTE_READ		BIT(12)
#define MPT_LOCAL_WRITE		BIT(11)
#define MPT_LOCAL_READ		BIT(10)
#define MPT_PHYSICAL		BIT(9)
#define MPT_REGION		BIT(8)
	__be32 log_pages;
	__be32 key;		/* mem-free, the visible key rotated right */
#define MPT_KEY_TAG		GENMASK(31, 24)
	__be32 pd;
	__be64 start;
	__be64 length;
	__be32 reserved[3];
	mthca_be64 mtt_addr;
};

static_assert(offsetof(struct mthca_mpt_entry, mtt_addr) == 0x2c);

/* An MTT entry is a page's 64-bit bus address, with this bit. */
#define MTT_PRESENT		BIT(0)

/* The mailbox of WRITE_MTT */
struct mthca_write_mtt {
	__be64 first;
	__be64 reserved;
	__be64 entries[];
};

#define WRITE_MTT_HEADER	510

#endif
