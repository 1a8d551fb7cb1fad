// SPDX-License-Identifier: GPL-2.0
/*
 * The driver's allocators, with no adapter: tables, context memory, translation
 * segments and doorbell records. A few lines here stand in for the firmware.
 */

#include <linux/pci.h>

/* No test rings a doorbell, so the page needs no mapping. */
#define pci_iomap_range(...)	IOMEM_ERR_PTR(-ENXIO)
#define pci_iounmap(...)

#include "hw/mthca/doorbell.c"
#include "hw/mthca/icm.c"
#include "hw/mthca/mr.c"
#include "hw/mthca/tables.c"
#include "support.h"

#define ENTRIES		256
#define RESERVED	16
#define ENTRY_SIZE	256
#define SEGMENT_PAGES	2
#define SEGMENTS	32
#define ICM_PAGES	1024

struct rig {
	struct mthca_dev dev;
	struct pci_dev pdev;
	struct kunit *test;

	/* The firmware's view */
	DECLARE_BITMAP(mapped, ICM_PAGES);
	int regions;
	int commands;
	int fail_at;
};

static const struct mthca_generation borrows_memory = {
	.has_records = true,
	.key_rotation = 8,
	.back = mthca_icm_get,
	.unback = mthca_icm_put,
	.translate = mthca_icm_translate,
};

static void set_mapped(struct rig *rig, u64 addr, bool mapped)
{
	unsigned long page = addr >> PAGE_SHIFT;

	KUNIT_ASSERT_LT(rig->test, page, ICM_PAGES);
	KUNIT_EXPECT_NE(rig->test, test_bit(page, rig->mapped), mapped);
	__assign_bit(page, rig->mapped, mapped);
}

int mthca_cmd(struct mthca_dev *dev, struct mthca_cmd *cmd)
{
	struct rig *rig = container_of(dev, struct rig, dev);
	const struct mthca_map_entry *entries = cmd->in;

	if (++rig->commands == rig->fail_at)
		return -EIO;
	if (cmd->op == MTHCA_OP_SET_ICM_SIZE)
		cmd->value = 1 << FW_PAGES_SHIFT;
	for (u32 i = 0; cmd->op == MTHCA_OP_MAP_ICM && i < cmd->modifier; i++)
		set_mapped(rig, be64_to_cpu(entries[i].icm_addr), true);
	rig->regions += cmd->op == MTHCA_OP_SW2HW_MPT;
	return 0;
}

void mthca_cmd_reclaim(struct mthca_dev *dev, struct mthca_cmd *cmd)
{
	struct rig *rig = container_of(dev, struct rig, dev);

	for (u32 i = 0; cmd->op == MTHCA_OP_UNMAP_ICM && i < cmd->modifier >> FW_PAGES_SHIFT; i++)
		set_mapped(rig, cmd->value + i * PAGE_SIZE, false);
	rig->regions -= cmd->op == MTHCA_OP_HW2SW_MPT;
}

void mthca_synchronize_interrupts(struct mthca_dev *dev)
{
}

void mthca_schedule_flush(struct mthca_dev *dev)
{
}

static int pages_mapped(struct rig *rig)
{
	return bitmap_weight(rig->mapped, ICM_PAGES);
}

static void close_rig(void *context)
{
	struct rig *rig = context;

	mthca_exit_regions(&rig->dev);
	mthca_close_uar(&rig->dev);
	mthca_unmap_reserved(&rig->dev);
	KUNIT_EXPECT_EQ(rig->test, pages_mapped(rig), 0);
	KUNIT_EXPECT_EQ(rig->test, rig->regions, 0);
	mthca_close_icm(&rig->dev);
	mthca_remove_tables(&rig->dev);
}

static void size_tables(struct mthca_table *tables)
{
	for (int id = 0; id < MTHCA_TABLES; id++) {
		tables[id].entry_size = ENTRY_SIZE;
		tables[id].count = ENTRIES;
		tables[id].reserved = RESERVED;
	}
	tables[MTHCA_RDB].entry_size = 96;
	tables[MTHCA_MTT].entry_size = SEGMENT_PAGES * sizeof(__be64);
	tables[MTHCA_MTT].count = RESERVED + SEGMENTS;
	tables[MTHCA_UARC].entry_size = MTHCA_UARC_SIZE;
	tables[MTHCA_UARC].count = 2;
	tables[MTHCA_UARC].reserved = 0;
}

static int open_rig(struct kunit *test)
{
	struct rig *rig = test_alloc(test, sizeof(*rig));
	struct mthca_dev *dev = &rig->dev;

	test->priv = rig;
	rig->test = test;
	rig->pdev.dev.init_name = "no adapter";
	set_dev_node(&rig->pdev.dev, NUMA_NO_NODE);
	KUNIT_ASSERT_EQ(test, dma_coerce_mask_and_coherent(&rig->pdev.dev, DMA_BIT_MASK(64)), 0);
	dev->pdev = &rig->pdev;
	dev->gen = &borrows_memory;
	dev->limits.segment_pages = SEGMENT_PAGES;
	dev->contexts_room = ICM_PAGES * PAGE_SIZE;
	size_tables(dev->tables);

	KUNIT_ASSERT_EQ(test, mthca_place_tables(dev), 0);
	KUNIT_ASSERT_EQ(test, mthca_open_icm(dev), 0);
	KUNIT_ASSERT_EQ(test, mthca_map_reserved(dev), 0);
	KUNIT_ASSERT_EQ(test, mthca_init_regions(dev), 0);
	KUNIT_ASSERT_EQ(test, mthca_open_uar(dev), 0);
	test_defer(test, close_rig, rig);
	return 0;
}

static void tables_are_aligned_and_apart(struct kunit *test)
{
	struct rig *rig = test->priv;
	const struct mthca_table *tables = rig->dev.tables;

	for (const struct mthca_table *a = tables; a < tables + MTHCA_TABLES; a++) {
		u64 size = roundup_pow_of_two(a->entry_size * a->count);

		KUNIT_EXPECT_TRUE(test, IS_ALIGNED(a->base, max(size, PAGE_SIZE)));
		for (const struct mthca_table *b = tables; b < tables + MTHCA_TABLES; b++)
			KUNIT_EXPECT_TRUE(test, a == b || !in_range(b->base, a->base, size));
	}
}

static void full_table_is_named_and_recovers(struct kunit *test)
{
	struct rig *rig = test->priv;
	int before = pages_mapped(rig);
	u64 mark = log_mark();
	u32 index;

	for (u32 expected = RESERVED; expected < ENTRIES; expected++) {
		KUNIT_ASSERT_EQ(test, mthca_table_add(&rig->dev, MTHCA_QPC, NULL, rig, &index), 0);
		KUNIT_ASSERT_EQ(test, index, expected);
	}
	KUNIT_EXPECT_EQ(test, mthca_table_add(&rig->dev, MTHCA_QPC, NULL, rig, &index), -ENOMEM);
	KUNIT_EXPECT_EQ(test, log_count(mark, "its 256 queue pairs; raise num_qp"), 1);

	mthca_table_remove(&rig->dev, MTHCA_QPC, 100);
	KUNIT_EXPECT_NULL(test, mthca_table_find(&rig->dev, MTHCA_QPC, 100));
	KUNIT_EXPECT_EQ(test, mthca_table_add(&rig->dev, MTHCA_QPC, NULL, rig, &index), 0);
	KUNIT_EXPECT_EQ(test, index, 100);

	for (index = RESERVED; index < ENTRIES; index++)
		mthca_table_remove(&rig->dev, MTHCA_QPC, index);
	KUNIT_EXPECT_EQ(test, pages_mapped(rig), before);
}

static void freed_number_is_not_reused_at_once(struct kunit *test)
{
	struct rig *rig = test->priv;
	u32 first, second;

	KUNIT_ASSERT_EQ(test, mthca_table_add(&rig->dev, MTHCA_CQC, NULL, rig, &first), 0);
	mthca_table_remove(&rig->dev, MTHCA_CQC, first);
	KUNIT_ASSERT_EQ(test, mthca_table_add(&rig->dev, MTHCA_CQC, NULL, rig, &second), 0);
	mthca_table_remove(&rig->dev, MTHCA_CQC, second);
	KUNIT_EXPECT_NE(test, first, second);
}

/* The range has a hole on either side of a page that is backed already. */
static void context_page_stays_until_its_last_user(struct kunit *test)
{
	const u64 start = (ICM_PAGES - 8) * PAGE_SIZE, middle = start + 2 * PAGE_SIZE;
	struct rig *rig = test->priv;
	int before = pages_mapped(rig);

	KUNIT_ASSERT_EQ(test, mthca_icm_get(&rig->dev, middle, 1), 0);
	rig->fail_at = rig->commands + 2;
	KUNIT_EXPECT_EQ(test, mthca_icm_get(&rig->dev, start, 5 * PAGE_SIZE), -EIO);
	KUNIT_EXPECT_EQ(test, pages_mapped(rig), before + 1);

	KUNIT_ASSERT_EQ(test, mthca_icm_get(&rig->dev, start, 5 * PAGE_SIZE), 0);
	mthca_icm_put(&rig->dev, middle, 1);
	KUNIT_EXPECT_EQ(test, pages_mapped(rig), before + 5);
	mthca_icm_put(&rig->dev, start, 5 * PAGE_SIZE);
	KUNIT_EXPECT_EQ(test, pages_mapped(rig), before);
}

static int alloc_ring(struct rig *rig, struct mthca_ring *ring, unsigned int pages)
{
	return mthca_alloc_ring(&rig->dev, ring, pages * PAGE_SIZE, rig->dev.own_pd, 0);
}

static bool translates(struct mthca_dev *dev, const struct mthca_ring *ring)
{
	u64 addr = mthca_table_addr(dev, MTHCA_MTT, ring->first_segment);

	for (unsigned int i = 0; i < ring->pages.count; i++) {
		__be64 *entry = mthca_icm_at(dev, addr + i * sizeof(*entry));

		if (be64_to_cpu(*entry) != (ring->pages.page[i].bus | MTT_PRESENT))
			return false;
	}
	return ring->first_segment >= RESERVED;
}

/* Three pages take two segments. */
static void freed_translations_join_up(struct kunit *test)
{
	struct mthca_ring *rings = test_alloc(test, (SEGMENTS / 2 + 1) * sizeof(*rings));
	struct rig *rig = test->priv;
	int count = 0;

	while (count <= SEGMENTS / 2 && !alloc_ring(rig, &rings[count], 3))
		count++;
	KUNIT_EXPECT_EQ(test, count, SEGMENTS / 2);
	for (int i = 0; i < count; i++)
		KUNIT_EXPECT_TRUE(test, translates(&rig->dev, &rings[i]));
	while (count--)
		mthca_free_ring(&rig->dev, &rings[count]);

	KUNIT_ASSERT_EQ(test, alloc_ring(rig, rings, SEGMENTS * SEGMENT_PAGES), 0);
	KUNIT_EXPECT_TRUE(test, translates(&rig->dev, rings));
	mthca_free_ring(&rig->dev, rings);
}

static void expect_ring_undone(struct rig *rig, int pages_before)
{
	KUNIT_EXPECT_EQ(rig->test, pages_mapped(rig), pages_before);
	KUNIT_EXPECT_EQ(rig->test, gen_pool_avail(rig->dev.mtt_segments), SEGMENTS);
	KUNIT_EXPECT_TRUE(rig->test, xa_empty(&rig->dev.tables[MTHCA_MPT].objects));
}

static void each_step_of_a_ring_fails(struct kunit *test)
{
	struct rig *rig = test->priv;
	int before = pages_mapped(rig), failures = 0;
	struct mthca_ring ring;
	bool reached = true;

	for (rig->fail_at = rig->commands + 1; alloc_ring(rig, &ring, 3); failures++) {
		expect_ring_undone(rig, before);
		rig->fail_at = rig->commands + failures + 2;
	}
	mthca_free_ring(&rig->dev, &ring);
	KUNIT_EXPECT_GE(test, failures, 2);

	rig->fail_at = 0;
	for (int n = 1; reached; n++) {
		int err;

		fail_nth_allocation(test, n);
		err = alloc_ring(rig, &ring, 3);
		reached = allocation_failed();
		KUNIT_EXPECT_TRUE(test, !err || reached);
		if (!err)
			mthca_free_ring(&rig->dev, &ring);
		expect_ring_undone(rig, before);
	}
}

static void records_grow_from_both_ends(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct mthca_record send, recv, again;

	KUNIT_ASSERT_EQ(test, mthca_alloc_record(&rig->dev, &send, RECORD_SEND, 0x405), 0);
	KUNIT_ASSERT_EQ(test, mthca_alloc_record(&rig->dev, &recv, RECORD_RECV, 0x405), 0);
	KUNIT_EXPECT_EQ(test, send.index, 0);
	KUNIT_EXPECT_EQ(test, recv.index, RECORDS - 1);
	KUNIT_EXPECT_EQ(test, be32_to_cpu(recv.entry->owner), 0x405 << 8 | RECORD_RECV << 5);

	/* Its next owner must not inherit a count. */
	recv.entry->counter = cpu_to_be32(7);
	mthca_free_record(&rig->dev, &recv);
	KUNIT_ASSERT_EQ(test, mthca_alloc_record(&rig->dev, &again, RECORD_SRQ, 1), 0);
	KUNIT_EXPECT_EQ(test, again.index, RECORDS - 1);
	KUNIT_EXPECT_EQ(test, be32_to_cpu(again.entry->counter), 0);
}

static void records_run_out_at_one_end_only(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct mthca_record record, last;
	u64 mark = log_mark();
	int count = 0;

	rig->fail_at = rig->commands + 1;
	KUNIT_EXPECT_EQ(test, mthca_alloc_record(&rig->dev, &last, RECORD_CQ_ARM, 1), -EIO);
	while (count < RECORDS && !mthca_alloc_record(&rig->dev, &last, RECORD_CQ_ARM, 1))
		count++;
	KUNIT_ASSERT_EQ(test, count, RECORDS / 2);
	KUNIT_EXPECT_EQ(test, log_count(mark, "used up its doorbell records"), 1);

	KUNIT_EXPECT_EQ(test, mthca_alloc_record(&rig->dev, &record, RECORD_RECV, 1), 0);
	mthca_free_record(&rig->dev, &last);
	KUNIT_EXPECT_EQ(test, mthca_alloc_record(&rig->dev, &record, RECORD_SEND, 1), 0);
}

static struct kunit_case mthca_memory_cases[] = {
	KUNIT_CASE(tables_are_aligned_and_apart),
	KUNIT_CASE(full_table_is_named_and_recovers),
	KUNIT_CASE(freed_number_is_not_reused_at_once),
	KUNIT_CASE(context_page_stays_until_its_last_user),
	KUNIT_CASE(freed_translations_join_up),
	KUNIT_CASE(each_step_of_a_ring_fails),
	KUNIT_CASE(records_grow_from_both_ends),
	KUNIT_CASE(records_run_out_at_one_end_only),
	{ }
};

static struct kunit_suite mthca_memory_suite = {
	.name = "ib_mthca_memory",
	.init = open_rig,
	.test_cases = mthca_memory_cases,
};

kunit_test_suite(mthca_memory_suite);
