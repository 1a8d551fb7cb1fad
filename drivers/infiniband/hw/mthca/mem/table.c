// SPDX-License-Identifier: GPL-2.0
/* The tables of contexts: where they lie, and which entries are in use */

#include "../hca.h"
#include "icm.h"
#include "table.h"

static const struct {
	const char *holds;
	const char *remedy;
} mthca_table_names[MTHCA_TABLES] = {
	[MTHCA_QPC] = { "queue pairs", "raise num_qp" },
	[MTHCA_CQC] = { "completion queues", "raise num_cq" },
	[MTHCA_SRQC] = { "shared receive queues", "that is the adapter's limit" },
	[MTHCA_MC] = { "multicast groups", "raise num_mcg" },
	[MTHCA_UARC] = { "UARs", "that is the adapter's limit on open devices" },
	[MTHCA_MPT] = { "memory regions", "raise num_mpt" },
	[MTHCA_MTT] = { "MTT segments", "raise num_mtt or log_mtts_per_seg" },
};

static u64 mthca_table_size(const struct mthca_table *table)
{
	return BIT_ULL(fls64(max_t(u64, (u64)table->entry_size * table->count, PAGE_SIZE) - 1));
}

/* Largest first, so that each table is aligned to its size. Returns their total size. */
u64 mthca_tables_lay_out(struct mthca_table *tables, u64 start)
{
	u64 end = 0;

	for (u64 size = BIT_ULL(63); size; size >>= 1) {
		for (int id = 0; id < MTHCA_TABLES; id++) {
			if (mthca_table_size(&tables[id]) == size) {
				tables[id].base = start + end;
				end += size;
			}
		}
	}
	return end;
}

void mthca_tables_init(struct mthca_table *tables, struct mthca_hca *hca, struct mthca_icm *icm)
{
	for (int id = 0; id < MTHCA_TABLES; id++) {
		tables[id].id = id;
		tables[id].hca = hca;
		tables[id].icm = icm;
		tables[id].chunk_size = min_t(u64, mthca_table_size(&tables[id]), MTHCA_CHUNK_SIZE);
		tables[id].first_free = tables[id].reserved;
		xa_init_flags(&tables[id].objects, XA_FLAGS_ALLOC);
	}
}

void mthca_tables_exit(struct mthca_table *tables)
{
	for (int id = 0; id < MTHCA_TABLES; id++)
		xa_destroy(&tables[id].objects);
}

/* Keeps ICM mapped for the entries until mthca_table_put(). On-board memory is always there. */
int mthca_table_get(struct mthca_table *table, u32 index, u32 count)
{
	if (!table->icm)
		return 0;
	return mthca_icm_get(table->icm, table->chunk_size, mthca_table_addr(table, index),
			     (u64)count * table->entry_size);
}

void mthca_table_put(struct mthca_table *table, u32 index, u32 count)
{
	if (table->icm)
		mthca_icm_put(table->icm, table->chunk_size, mthca_table_addr(table, index),
			      (u64)count * table->entry_size);
}

/* How many of a table's first entries must be mapped before INIT_HCA */
static u32 mthca_table_initial_entries(const struct mthca_table *table)
{
	if (table->id == MTHCA_EQC || table->id == MTHCA_MC)
		return table->count;
	return table->id == MTHCA_UARC ? 0 : table->reserved;
}

static void mthca_tables_put_below(struct mthca_table *tables, int id)
{
	while (id--)
		mthca_table_put(&tables[id], 0, mthca_table_initial_entries(&tables[id]));
}

int mthca_tables_get_reserved(struct mthca_table *tables)
{
	for (int id = 0; id < MTHCA_TABLES; id++) {
		int err = mthca_table_get(&tables[id], 0, mthca_table_initial_entries(&tables[id]));

		if (err) {
			mthca_tables_put_below(tables, id);
			return err;
		}
	}
	return 0;
}

void mthca_tables_put_reserved(struct mthca_table *tables)
{
	mthca_tables_put_below(tables, MTHCA_TABLES);
}

/* Logs that the table, or with @user the processes' share of it, is full. Returns -ENOMEM. */
int mthca_table_full(struct mthca_table *table, bool user)
{
	const char *holds = mthca_table_names[table->id].holds;
	const char *remedy = mthca_table_names[table->id].remedy;

	if (user)
		mthca_warn_limited(table->hca,
				   "processes have used up their share of its %u %s; %s\n",
				   table->count, holds, remedy);
	else
		mthca_warn_limited(table->hca, "no room among its %u %s; %s\n", table->count, holds,
				   remedy);
	return -ENOMEM;
}

static int mthca_table_map_entry(struct mthca_table *table, u32 index)
{
	int err = mthca_table_get(table, index, 1);

	if (err)
		xa_erase(&table->objects, index);
	return err;
}

/* Allocates cyclically, so that a late packet or event is unlikely to reach a new object. */
int mthca_table_add(struct mthca_table *table, bool user, void *object, u32 *index)
{
	u32 first = mthca_first_allowed(user, table->first_free, table->count);
	int err;

	err = xa_alloc_cyclic(&table->objects, index, object, XA_LIMIT(first, table->count - 1),
			      &table->next, GFP_KERNEL);
	if (err == -EBUSY)
		return mthca_table_full(table, user);
	return err < 0 ? err : mthca_table_map_entry(table, *index);
}

int mthca_table_add_at(struct mthca_table *table, void *object, u32 index)
{
	return xa_insert(&table->objects, index, object, GFP_KERNEL) ?:
	       mthca_table_map_entry(table, index);
}

/* Does not wait for interrupt handlers. A queue needs mthca_remove_queue(), which does. */
void mthca_table_remove(struct mthca_table *table, u32 index)
{
	xa_erase(&table->objects, index);
	mthca_table_put(table, index, 1);
}
