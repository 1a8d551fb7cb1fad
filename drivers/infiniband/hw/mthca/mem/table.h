/* SPDX-License-Identifier: GPL-2.0 */
/* A table of contexts, in ICM or on-board memory, and the allocation of its entries */
#ifndef MTHCA_MEM_TABLE_H
#define MTHCA_MEM_TABLE_H

#include <linux/xarray.h>

struct mthca_hca;
struct mthca_icm;

enum mthca_table_id {
	MTHCA_QPC, MTHCA_EQPC, MTHCA_RDB, MTHCA_EEC, MTHCA_EEEC, MTHCA_SRQC, MTHCA_CQC, MTHCA_EQC,
	MTHCA_MC, MTHCA_MPT, MTHCA_MTT, MTHCA_UAR_SCRATCH, MTHCA_UARC,
	MTHCA_TABLES,
};

struct mthca_table {
	enum mthca_table_id id;
	struct mthca_hca *hca;
	struct mthca_icm *icm;		/* NULL if the table is in on-board memory */
	u64 base;
	u32 chunk_size;			/* the unit in which its ICM is mapped */
	u32 entry_size;
	u32 count;			/* a power of two */
	u32 reserved;			/* so many entries at the start belong to firmware */
	u32 first_free;			/* the lowest index that mthca_table_add() returns */
	u32 next;
	struct xarray objects;		/* the driver's object for each entry in use */
};

/* Of @count resources, how many are kept from processes, so that none can prevent a login */
static inline u32 mthca_kernel_share(u32 count)
{
	return count / 4;
}

/* The kernel may use any number from @first to @end. Returns the lowest that the caller may. */
static inline u32 mthca_first_allowed(bool user, u32 first, u32 end)
{
	return user ? first + mthca_kernel_share(end - first) : first;
}

static inline u64 mthca_table_addr(const struct mthca_table *table, u32 index)
{
	return table->base + (u64)index * table->entry_size;
}

static inline void *mthca_table_find(struct mthca_table *table, u32 index)
{
	return xa_load(&table->objects, index);
}

/* These take the array of all MTHCA_TABLES tables. */
u64 mthca_tables_lay_out(struct mthca_table *tables, u64 start);
void mthca_tables_init(struct mthca_table *tables, struct mthca_hca *hca, struct mthca_icm *icm);
void mthca_tables_exit(struct mthca_table *tables);
int mthca_tables_get_reserved(struct mthca_table *tables);
void mthca_tables_put_reserved(struct mthca_table *tables);

int mthca_table_get(struct mthca_table *table, u32 index, u32 count);
void mthca_table_put(struct mthca_table *table, u32 index, u32 count);
int mthca_table_full(struct mthca_table *table, bool user);
int mthca_table_add(struct mthca_table *table, bool user, void *object, u32 *index);
int mthca_table_add_at(struct mthca_table *table, void *object, u32 index);
void mthca_table_remove(struct mthca_table *table, u32 index);

#endif
