/* SPDX-License-Identifier: GPL-2.0 */
/* Doorbell records: counters in host memory that a mem-free adapter reads */
#ifndef MTHCA_MEM_DB_H
#define MTHCA_MEM_DB_H

#include <linux/idr.h>
#include <linux/mutex.h>

#include "../prm/doorbell.h"

struct mthca_icm;
struct mthca_table;

struct mthca_db {
	struct mthca_db_record *record;	/* NULL for a user queue, and in Tavor mode */
	u32 index;			/* in its UAR context */
};

/* The doorbell records of the kernel's UAR context, in two groups */
struct mthca_db_table {
	struct mthca_icm *icm;		/* NULL in Tavor mode, which has no records */
	u64 base;
	struct mutex mutex;		/* pages_mapped */
	struct ida in_use[2];
	unsigned int pages_mapped[2];
};

int mthca_alloc_db(struct mthca_db_table *table, struct mthca_db *db, enum mthca_db_type type,
		   u32 number);
void mthca_free_db(struct mthca_db_table *table, struct mthca_db *db);
void mthca_db_table_init(struct mthca_db_table *table, const struct mthca_table *uarc, u32 uar);
void mthca_db_table_exit(struct mthca_db_table *table);

#endif
