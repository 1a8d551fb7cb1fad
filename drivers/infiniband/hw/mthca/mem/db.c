// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's doorbell records. Those of send queues and of CQ arming fill the
 * UAR context from its start, the others from its end. Firmware may scan both
 * groups, so their pages stay mapped, without holes, until teardown.
 */

#include <linux/bitfield.h>

#include "../fw/hcr.h"
#include "../hca.h"
#include "db.h"
#include "icm.h"
#include "table.h"

#define DB_RECORDS_PER_PAGE	(PAGE_SIZE / sizeof(struct mthca_db_record))
#define DB_RECORDS		(MTHCA_UARC_SIZE / sizeof(struct mthca_db_record))

enum { FROM_START, FROM_END };

/* Converts a record's rank in its group to its index, or the reverse. */
static u32 mthca_db_mirror(int group, u32 position)
{
	return group == FROM_START ? position : DB_RECORDS - 1 - position;
}

static u64 mthca_db_addr(struct mthca_db_table *table, u32 index)
{
	return table->base + index * sizeof(struct mthca_db_record);
}

/* Returns an ICM address within the group's page number @page. */
static u64 mthca_db_page_addr(struct mthca_db_table *table, int group, unsigned int page)
{
	return mthca_db_addr(table, mthca_db_mirror(group, page * DB_RECORDS_PER_PAGE));
}

static int mthca_db_map_up_to(struct mthca_db_table *table, int group, u32 rank)
{
	unsigned int *mapped = &table->pages_mapped[group];

	guard(mutex)(&table->mutex);
	for (; *mapped <= rank / DB_RECORDS_PER_PAGE; ++*mapped) {
		int err = mthca_icm_get(table->icm, PAGE_SIZE,
					mthca_db_page_addr(table, group, *mapped), 1);

		if (err)
			return err;
	}
	return 0;
}

/* @number is the QPN, CQN or SRQN. */
int mthca_alloc_db(struct mthca_db_table *table, struct mthca_db *db, enum mthca_db_type type,
		   u32 number)
{
	int group = type == DB_TYPE_CQ_ARM || type == DB_TYPE_SQ ? FROM_START : FROM_END;
	int rank, err;

	if (!table->icm)
		return 0;
	rank = ida_alloc_max(&table->in_use[group], DB_RECORDS / 2 - 1, GFP_KERNEL);
	if (rank == -ENOSPC)
		mthca_warn_limited(table->icm->hcr->hca,
				   "the kernel has used up its doorbell records\n");
	if (rank < 0)
		return -ENOMEM;

	err = mthca_db_map_up_to(table, group, rank);
	if (err) {
		ida_free(&table->in_use[group], rank);
		return err;
	}

	db->index = mthca_db_mirror(group, rank);
	db->record = mthca_icm_at(table->icm, PAGE_SIZE, mthca_db_addr(table, db->index));
	db->record->resource = cpu_to_be32(FIELD_PREP(DB_RECORD_NUMBER, number) |
					   FIELD_PREP(DB_RECORD_TYPE, type));
	return 0;
}

void mthca_free_db(struct mthca_db_table *table, struct mthca_db *db)
{
	int group = db->index < DB_RECORDS / 2 ? FROM_START : FROM_END;

	if (!db->record)
		return;
	memset(db->record, 0, sizeof(*db->record));
	ida_free(&table->in_use[group], mthca_db_mirror(group, db->index));
}

void mthca_db_table_init(struct mthca_db_table *table, const struct mthca_table *uarc, u32 uar)
{
	table->icm = uarc->icm;
	table->base = mthca_table_addr(uarc, uar);
	mutex_init(&table->mutex);
	ida_init(&table->in_use[FROM_START]);
	ida_init(&table->in_use[FROM_END]);
}

void mthca_db_table_exit(struct mthca_db_table *table)
{
	for (int group = FROM_START; group <= FROM_END; group++) {
		unsigned int pages = table->pages_mapped[group];

		while (pages--)
			mthca_icm_put(table->icm, PAGE_SIZE,
				      mthca_db_page_addr(table, group, pages), 1);
		ida_destroy(&table->in_use[group]);
	}
}
