/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Host memory that a mem-free adapter uses as its own: the firmware area (FA),
 * the InfiniHost context memory (ICM), and the ICM's auxiliary area
 */
#ifndef MTHCA_MEM_ICM_H
#define MTHCA_MEM_ICM_H

#include <linux/mutex.h>
#include <linux/xarray.h>

#include "area.h"

struct mthca_hcr;

/*
 * The ICM is a large, sparse address space. A chunk of it is mapped while it has
 * users. All users of an address must give the same chunk size, a power of two
 * from PAGE_SIZE to MTHCA_CHUNK_SIZE.
 */
struct mthca_icm {
	struct mthca_hcr *hcr;
	struct mutex mutex;		/* chunks and their counts */
	struct xarray chunks;		/* by their first page */
	struct mthca_area fa;
	struct mthca_area aux;
};

int mthca_map_fa(struct mthca_icm *icm, struct mthca_hcr *hcr, u64 fw_pages);
void mthca_unmap_fa(struct mthca_icm *icm);
int mthca_map_aux(struct mthca_icm *icm, u64 icm_size);
void mthca_unmap_aux(struct mthca_icm *icm);
int mthca_icm_get(struct mthca_icm *icm, u32 chunk_size, u64 addr, u64 len);
void mthca_icm_put(struct mthca_icm *icm, u32 chunk_size, u64 addr, u64 len);
void *mthca_icm_at(struct mthca_icm *icm, u32 chunk_size, u64 addr);

#endif
