/* SPDX-License-Identifier: GPL-2.0 */
/* Where a queue lies in host memory. */
#ifndef HCASIM_COMMON_RING_H
#define HCASIM_COMMON_RING_H

#include "wire/field.h"

/* ConnectX's ring pointer.  InfiniHost names a region instead. */
struct ring_memory {
	u64 mtt;		/* an ICM address */
	u64 page_size;
	u32 offset;		/* in the first page */
};

/* InfiniHost's is in ICM, and names its type and owner.  ConnectX's is at a bus address. */
struct db_record {
	u32 type, owner;
	u64 address;
};

#endif
