/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Host memory that a mem-free adapter uses as its own: the firmware area (FA),
 * the InfiniHost context memory (ICM), and the ICM's auxiliary area
 */
#ifndef MTHCA_MEM_ICM_H
#define MTHCA_MEM_ICM_H

#include <linux/mutex.h>
#include <linux/xarray.h>

#include "pages.h"

struct mthca_hcr;

/* The ICM is a large, sparse address space. A page of it is mapped while it has users. */
struct mthca_icm {
	struct mthca_hcr *hcr;
	struct mutex mutex;		/* pages and their counts */
	struct xarray pages;
	struct mthca_pages aux;
};

int mthca_map_fa(struct mthca_hcr *hcr, struct mthca_pages *fa, u64 fw_pages);
void mthca_unmap_fa(struct mthca_hcr *hcr, struct mthca_pages *fa);
int mthca_icm_init(struct mthca_icm *icm, struct mthca_hcr *hcr, u64 size);
void mthca_icm_exit(struct mthca_icm *icm);
int mthca_icm_get(struct mthca_icm *icm, u64 addr, u64 len);
void mthca_icm_put(struct mthca_icm *icm, u64 addr, u64 len);
void *mthca_icm_at(struct mthca_icm *icm, u64 addr);

#endif
