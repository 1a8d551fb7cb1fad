// SPDX-License-Identifier: GPL-2.0
/* The tables in context memory: where they lie, and which entries are in use */

#include "mthca.h"

static const struct {
	const char *holds;
	const char *remedy;
} mthca_table_names[MTHCA_TABLES] = {
	[MTHCA_QPC] = { "queue pairs", "raise num_qp" },
	[MTHCA_CQC] = { "completion queues", "raise num_cq" },
	[MTHCA_SRQC] = { "shared receive queues", "that is the adapter's limit" },
	[MTHCA_MC] = { "multicast groups", "raise num_mcg" },
	[MTHCA_UARC] = { "doorbell pages", "that is the adapter's limit on open devices" },
	[MTHCA_MPT] = { "memory regions", "raise num_mpt" },
	[MTHCA_MTT] = { "translation segments", "raise num_mtt or log_mtts_per_seg" },
};

static u64 table_size(const struct mthca_table *table)
{
	return BIT_ULL(fls64(max_t(u64, (u64)table->entry_size * table->count, PAGE_SIZE) - 1));
}

/* Largest first, so that each table is aligned to its size. Returns their total size. */
static u64 lay_out(struct mthca_table *tables, u64 start)
{
	u64 end = 0;

	for (u64 size = BIT_ULL(63); size; size >>= 1) {
		for (int id = 0; id < MTHCA_TABLES; id++) {
			if (table_size(&tables[id]) == size) {
				tables[id].base = start + end;
				end += size;
			}
		}
	}
	return end;
}

int mthca_place_tables(struct mthca_dev *dev)
{
	dev->contexts_size = lay_out(dev->tables, dev->contexts_start);
	if (dev->contexts_size > dev->contexts_room) {
		mthca_err(dev, "the tables need %llu MiB and the adapter allows %llu; lower num_qp or num_mtt\n",
			  DIV_ROUND_UP_ULL(dev->contexts_size, SZ_1M), dev->contexts_room >> 20);
		return -ENOMEM;
	}

	for (int id = 0; id < MTHCA_TABLES; id++) {
		dev->tables[id].first_free = dev->tables[id].reserved;
		xa_init_flags(&dev->tables[id].objects, XA_FLAGS_ALLOC);
	}
	return 0;
}

void mthca_remove_tables(struct mthca_dev *dev)
{
	for (int id = 0; id < MTHCA_TABLES; id++)
		xa_destroy(&dev->tables[id].objects);
}

u64 mthca_table_addr(struct mthca_dev *dev, enum mthca_table_id id, u32 index)
{
	return dev->tables[id].base + (u64)index * dev->tables[id].entry_size;
}

int mthca_table_get(struct mthca_dev *dev, enum mthca_table_id id, u32 index, u32 count)
{
	if (!dev->gen->back)
		return 0;
	return dev->gen->back(dev, mthca_table_addr(dev, id, index),
			      (u64)count * dev->tables[id].entry_size);
}

void mthca_table_put(struct mthca_dev *dev, enum mthca_table_id id, u32 index, u32 count)
{
	if (dev->gen->unback)
		dev->gen->unback(dev, mthca_table_addr(dev, id, index),
				 (u64)count * dev->tables[id].entry_size);
}

/* How many of a table's first entries must be backed before INIT_HCA */
static u32 needed_at_start(struct mthca_dev *dev, enum mthca_table_id id)
{
	if (id == MTHCA_EQC || id == MTHCA_MC)
		return dev->tables[id].count;
	return id == MTHCA_UARC ? 0 : dev->tables[id].reserved;
}

static void unmap_reserved_below(struct mthca_dev *dev, int id)
{
	while (id--)
		mthca_table_put(dev, id, 0, needed_at_start(dev, id));
}

int mthca_map_reserved(struct mthca_dev *dev)
{
	for (int id = 0; id < MTHCA_TABLES; id++) {
		int err = mthca_table_get(dev, id, 0, needed_at_start(dev, id));

		if (err) {
			unmap_reserved_below(dev, id);
			return err;
		}
	}
	return 0;
}

void mthca_unmap_reserved(struct mthca_dev *dev)
{
	unmap_reserved_below(dev, MTHCA_TABLES);
}

int mthca_table_full(struct mthca_dev *dev, enum mthca_table_id id)
{
	mthca_warn_limited(dev, "no room among its %u %s; %s\n", dev->tables[id].count,
			   mthca_table_names[id].holds, mthca_table_names[id].remedy);
	return -ENOMEM;
}

int mthca_share_full(struct mthca_dev *dev, enum mthca_table_id id,
		     const struct mthca_context *context)
{
	if (!context)
		return mthca_table_full(dev, id);
	mthca_warn_limited(dev, "processes have used up their share of its %u %s; %s\n",
			   dev->tables[id].count, mthca_table_names[id].holds,
			   mthca_table_names[id].remedy);
	return -ENOMEM;
}

static int back_entry(struct mthca_dev *dev, enum mthca_table_id id, u32 index)
{
	int err = mthca_table_get(dev, id, index, 1);

	if (err)
		xa_erase(&dev->tables[id].objects, index);
	return err;
}

/* Numbers go round, so a late packet or event is unlikely to find its number's next owner. */
int mthca_table_add(struct mthca_dev *dev, enum mthca_table_id id,
		    const struct mthca_context *context, void *object, u32 *index)
{
	struct mthca_table *table = &dev->tables[id];
	u32 first = mthca_first_for(context, table->first_free, table->count);
	int err;

	err = xa_alloc_cyclic(&table->objects, index, object, XA_LIMIT(first, table->count - 1),
			      &table->next, GFP_KERNEL);
	if (err == -EBUSY)
		return mthca_share_full(dev, id, context);
	return err < 0 ? err : back_entry(dev, id, *index);
}

int mthca_table_add_at(struct mthca_dev *dev, enum mthca_table_id id, void *object, u32 index)
{
	return xa_insert(&dev->tables[id].objects, index, object, GFP_KERNEL) ?:
	       back_entry(dev, id, index);
}

/* On return no interrupt handler is using the object. */
void mthca_table_remove(struct mthca_dev *dev, enum mthca_table_id id, u32 index)
{
	if (xa_erase(&dev->tables[id].objects, index))
		mthca_synchronize_interrupts(dev);
	mthca_table_put(dev, id, index, 1);
}
