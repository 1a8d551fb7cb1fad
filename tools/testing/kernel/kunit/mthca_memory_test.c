// SPDX-License-Identifier: GPL-2.0
/*
 * The driver's memory layer, with no adapter: tables, ICM, MTT segments and
 * doorbell records. A few lines here stand in for the HCR and the firmware.
 */

#include "hw/mthca/fw/commands.c"
#include "hw/mthca/mem/area.c"
#include "hw/mthca/mem/db.c"
#include "hw/mthca/mem/icm.c"
#include "hw/mthca/mem/pages.c"
#include "hw/mthca/mem/ring.c"
#include "hw/mthca/mem/table.c"
#include "hw/mthca/mem/tpt.c"
#include "support.h"

#define ENTRIES		256
#define RESERVED	16
#define ENTRY_SIZE	256
#define SEGMENT_PAGES	2
#define SEGMENTS	32
#define ICM_PAGES	2048

struct rig {
	struct mthca_hca hca;
	struct mthca_hcr hcr;
	struct mthca_icm icm;
	struct mthca_table tables[MTHCA_TABLES];
	struct mthca_tpt tpt;
	struct mthca_db_table dbs;
	struct pci_dev pdev;
	struct kunit *test;

	/* The firmware's view */
	DECLARE_BITMAP(mapped, ICM_PAGES);
	int regions;
	int commands;
	int fail_at;
	bool unmap_reports_error;
};

static void set_mapped(struct rig *rig, u64 addr, u64 fw_pages, bool mapped)
{
	unsigned long end = (addr + (fw_pages << MTHCA_PAGE_SHIFT)) >> PAGE_SHIFT;

	KUNIT_ASSERT_LE(rig->test, end, ICM_PAGES);
	for (unsigned long page = addr >> PAGE_SHIFT; page < end; page++) {
		KUNIT_EXPECT_NE(rig->test, test_bit(page, rig->mapped), mapped);
		__assign_bit(page, rig->mapped, mapped);
	}
}

int mthca_hcr_exec(struct mthca_hcr *hcr, struct mthca_cmd *cmd)
{
	struct rig *rig = container_of(hcr, struct rig, hcr);
	const struct mthca_map_entry *entries = cmd->in;

	if (++rig->commands == rig->fail_at)
		return -EIO;
	for (u32 i = 0; cmd->op == MTHCA_OP_MAP_ICM && i < cmd->modifier; i++)
		set_mapped(rig, be64_to_cpu(entries[i].icm_addr),
			   BIT(be64_to_cpu(entries[i].bus_addr_log_pages) % MTHCA_PAGE_SIZE), true);
	rig->regions += cmd->op == MTHCA_OP_SW2HW_MPT;
	return 0;
}

int mthca_hcr_exec_retry(struct mthca_hcr *hcr, struct mthca_cmd *cmd)
{
	struct rig *rig = container_of(hcr, struct rig, hcr);

	if (cmd->op == MTHCA_OP_UNMAP_ICM)
		set_mapped(rig, cmd->value, cmd->modifier, false);
	return rig->unmap_reports_error ? -EIO : 0;
}

void mthca_hcr_exec_nofail(struct mthca_hcr *hcr, struct mthca_cmd *cmd)
{
	struct rig *rig = container_of(hcr, struct rig, hcr);

	rig->regions -= cmd->op == MTHCA_OP_HW2SW_MPT;
}

static int pages_mapped(struct rig *rig)
{
	return bitmap_weight(rig->mapped, ICM_PAGES);
}

static void close_rig(void *context)
{
	struct rig *rig = context;

	mthca_tpt_exit(&rig->tpt);
	mthca_db_table_exit(&rig->dbs);
	mthca_tables_put_reserved(rig->tables);
	KUNIT_EXPECT_EQ(rig->test, pages_mapped(rig), 0);
	KUNIT_EXPECT_EQ(rig->test, rig->regions, 0);
	mthca_unmap_fa(&rig->icm);
	mthca_tables_exit(rig->tables);
}

static void size_tables(struct mthca_table *tables)
{
	for (int id = 0; id < MTHCA_TABLES; id++) {
		tables[id].entry_size = ENTRY_SIZE;
		tables[id].count = ENTRIES;
		tables[id].reserved = RESERVED;
	}
	tables[MTHCA_QPC].entry_size = 4 * MTHCA_CHUNK_SIZE / ENTRIES;
	tables[MTHCA_MPT].entry_size = MTHCA_CHUNK_SIZE / RESERVED;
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

	test->priv = rig;
	rig->test = test;
	rig->pdev.dev.init_name = "no adapter";
	set_dev_node(&rig->pdev.dev, NUMA_NO_NODE);
	KUNIT_ASSERT_EQ(test, dma_coerce_mask_and_coherent(&rig->pdev.dev, DMA_BIT_MASK(64)), 0);
	rig->hca.pdev = &rig->pdev;
	rig->hcr.hca = &rig->hca;
	rig->tpt = (struct mthca_tpt){
		.hcr = &rig->hcr,
		.mpt = &rig->tables[MTHCA_MPT],
		.mtt = &rig->tables[MTHCA_MTT],
		.write_mtt = mthca_write_mtt_in_icm,
		.segment_pages = SEGMENT_PAGES,
		.key_rotation = 8,
	};
	size_tables(rig->tables);

	KUNIT_ASSERT_LE(test, mthca_tables_lay_out(rig->tables, 0), ICM_PAGES * PAGE_SIZE);
	mthca_tables_init(rig->tables, &rig->hca, &rig->icm);
	KUNIT_ASSERT_EQ(test, mthca_map_fa(&rig->icm, &rig->hcr, 1), 0);
	KUNIT_ASSERT_EQ(test, mthca_tables_get_reserved(rig->tables), 0);
	KUNIT_ASSERT_EQ(test, mthca_tpt_init(&rig->tpt), 0);
	mthca_db_table_init(&rig->dbs, &rig->tables[MTHCA_UARC], 1);
	test_defer(test, close_rig, rig);
	return 0;
}

static void tables_are_aligned_and_apart(struct kunit *test)
{
	struct rig *rig = test->priv;
	const struct mthca_table *tables = rig->tables;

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
	struct mthca_table *qpc = &rig->tables[MTHCA_QPC];
	int before = pages_mapped(rig);
	u64 mark = log_mark();
	u32 index;

	for (u32 expected = RESERVED; expected < ENTRIES; expected++) {
		KUNIT_ASSERT_EQ(test, mthca_table_add(qpc, false, rig, &index), 0);
		KUNIT_ASSERT_EQ(test, index, expected);
	}
	KUNIT_EXPECT_EQ(test, mthca_table_add(qpc, false, rig, &index), -ENOMEM);
	KUNIT_EXPECT_EQ(test, log_count(mark, "its 256 queue pairs; raise num_qp"), 1);

	mthca_table_remove(qpc, 100);
	KUNIT_EXPECT_NULL(test, mthca_table_find(qpc, 100));
	KUNIT_EXPECT_EQ(test, mthca_table_add(qpc, false, rig, &index), 0);
	KUNIT_EXPECT_EQ(test, index, 100);

	for (index = RESERVED; index < ENTRIES; index++)
		mthca_table_remove(qpc, index);
	KUNIT_EXPECT_EQ(test, pages_mapped(rig), before);
}

static void freed_number_is_not_reused_at_once(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct mthca_table *cqc = &rig->tables[MTHCA_CQC];
	u32 first, second;

	KUNIT_ASSERT_EQ(test, mthca_table_add(cqc, false, rig, &first), 0);
	mthca_table_remove(cqc, first);
	KUNIT_ASSERT_EQ(test, mthca_table_add(cqc, false, rig, &second), 0);
	mthca_table_remove(cqc, second);
	KUNIT_EXPECT_NE(test, first, second);
}

/* The range has a hole on either side of a page that is mapped already. */
static void icm_page_stays_until_its_last_user(struct kunit *test)
{
	const u64 start = (ICM_PAGES - 8) * PAGE_SIZE, middle = start + 2 * PAGE_SIZE;
	struct rig *rig = test->priv;
	int before = pages_mapped(rig);

	KUNIT_ASSERT_EQ(test, mthca_icm_get(&rig->icm, PAGE_SIZE, middle, 1), 0);
	rig->fail_at = rig->commands + 2;
	KUNIT_EXPECT_EQ(test, mthca_icm_get(&rig->icm, PAGE_SIZE, start, 5 * PAGE_SIZE), -EIO);
	KUNIT_EXPECT_EQ(test, pages_mapped(rig), before + 1);

	KUNIT_ASSERT_EQ(test, mthca_icm_get(&rig->icm, PAGE_SIZE, start, 5 * PAGE_SIZE), 0);
	mthca_icm_put(&rig->icm, PAGE_SIZE, middle, 1);
	KUNIT_EXPECT_EQ(test, pages_mapped(rig), before + 5);
	mthca_icm_put(&rig->icm, PAGE_SIZE, start, 5 * PAGE_SIZE);
	KUNIT_EXPECT_EQ(test, pages_mapped(rig), before);
}

static void chunk_is_kept_if_its_unmap_fails(struct kunit *test)
{
	const u64 start = ICM_PAGES * PAGE_SIZE - MTHCA_CHUNK_SIZE;
	const u64 last = ICM_PAGES * PAGE_SIZE - 1;
	struct rig *rig = test->priv;
	int before = pages_mapped(rig);
	u8 *byte;

	KUNIT_ASSERT_EQ(test, mthca_icm_get(&rig->icm, MTHCA_CHUNK_SIZE, start, 1), 0);
	KUNIT_EXPECT_EQ(test, pages_mapped(rig), before + MTHCA_CHUNK_SIZE / PAGE_SIZE);
	byte = mthca_icm_at(&rig->icm, MTHCA_CHUNK_SIZE, last);
	*byte = 1;
	rig->unmap_reports_error = true;
	mthca_icm_put(&rig->icm, MTHCA_CHUNK_SIZE, start, 1);
	KUNIT_EXPECT_NOT_NULL(test, mthca_find_chunk(&rig->icm, start));

	KUNIT_ASSERT_EQ(test, mthca_icm_get(&rig->icm, MTHCA_CHUNK_SIZE, last, 1), 0);
	KUNIT_ASSERT_PTR_EQ(test, mthca_icm_at(&rig->icm, MTHCA_CHUNK_SIZE, last), byte);
	KUNIT_EXPECT_EQ(test, *byte, 0);
	mthca_icm_put(&rig->icm, MTHCA_CHUNK_SIZE, last, 1);
}

static int alloc_ring(struct rig *rig, struct mthca_ring *ring, unsigned int pages)
{
	return mthca_alloc_ring(&rig->tpt, ring, pages * PAGE_SIZE, 0, 0);
}

static bool translates(struct rig *rig, const struct mthca_ring *ring)
{
	u64 addr = mthca_table_addr(rig->tpt.mtt, ring->first_segment);

	for (unsigned int i = 0; i < ring->pages.count; i++) {
		__be64 *entry = mthca_icm_at(&rig->icm, rig->tpt.mtt->chunk_size,
					     addr + i * sizeof(*entry));

		if (be64_to_cpu(*entry) != (ring->pages.page[i].bus | MTT_PRESENT))
			return false;
	}
	return ring->first_segment >= RESERVED;
}

/* Three pages take two segments. */
static void freed_mtt_segments_join_up(struct kunit *test)
{
	struct mthca_ring *rings = test_alloc(test, (SEGMENTS / 2 + 1) * sizeof(*rings));
	struct rig *rig = test->priv;
	int count = 0;

	while (count <= SEGMENTS / 2 && !alloc_ring(rig, &rings[count], 3))
		count++;
	KUNIT_EXPECT_EQ(test, count, SEGMENTS / 2);
	for (int i = 0; i < count; i++)
		KUNIT_EXPECT_TRUE(test, translates(rig, &rings[i]));
	while (count--)
		mthca_free_ring(&rig->tpt, &rings[count]);

	KUNIT_ASSERT_EQ(test, alloc_ring(rig, rings, SEGMENTS * SEGMENT_PAGES), 0);
	KUNIT_EXPECT_TRUE(test, translates(rig, rings));
	mthca_free_ring(&rig->tpt, rings);
}

static void expect_ring_undone(struct rig *rig, int pages_before)
{
	KUNIT_EXPECT_EQ(rig->test, pages_mapped(rig), pages_before);
	KUNIT_EXPECT_EQ(rig->test, gen_pool_avail(rig->tpt.free_segments), SEGMENTS);
	KUNIT_EXPECT_TRUE(rig->test, xa_empty(&rig->tables[MTHCA_MPT].objects));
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
	mthca_free_ring(&rig->tpt, &ring);
	KUNIT_EXPECT_GE(test, failures, 2);

	rig->fail_at = 0;
	for (int n = 1; reached; n++) {
		int err;

		fail_nth_allocation(test, n);
		err = alloc_ring(rig, &ring, 3);
		reached = allocation_failed();
		KUNIT_EXPECT_TRUE(test, !err || reached);
		if (!err)
			mthca_free_ring(&rig->tpt, &ring);
		expect_ring_undone(rig, before);
	}
}

static void doorbell_records_grow_from_both_ends(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct mthca_db send, recv, again;

	KUNIT_ASSERT_EQ(test, mthca_alloc_db(&rig->dbs, &send, DB_TYPE_SQ, 0x405), 0);
	KUNIT_ASSERT_EQ(test, mthca_alloc_db(&rig->dbs, &recv, DB_TYPE_RQ, 0x405), 0);
	KUNIT_EXPECT_EQ(test, send.index, 0);
	KUNIT_EXPECT_EQ(test, recv.index, DB_RECORDS - 1);
	KUNIT_EXPECT_EQ(test, be32_to_cpu(recv.record->resource), 0x405 << 8 | DB_TYPE_RQ << 5);

	/* Its next owner must not inherit a count. */
	recv.record->counter = cpu_to_be32(7);
	mthca_free_db(&rig->dbs, &recv);
	KUNIT_ASSERT_EQ(test, mthca_alloc_db(&rig->dbs, &again, DB_TYPE_SRQ, 1), 0);
	KUNIT_EXPECT_EQ(test, again.index, DB_RECORDS - 1);
	KUNIT_EXPECT_EQ(test, be32_to_cpu(again.record->counter), 0);
}

static void doorbell_records_run_out_at_one_end_only(struct kunit *test)
{
	struct rig *rig = test->priv;
	struct mthca_db db, last;
	u64 mark = log_mark();
	int count = 0;

	rig->fail_at = rig->commands + 1;
	KUNIT_EXPECT_EQ(test, mthca_alloc_db(&rig->dbs, &last, DB_TYPE_CQ_ARM, 1), -EIO);
	while (count < DB_RECORDS && !mthca_alloc_db(&rig->dbs, &last, DB_TYPE_CQ_ARM, 1))
		count++;
	KUNIT_ASSERT_EQ(test, count, DB_RECORDS / 2);
	KUNIT_EXPECT_EQ(test, log_count(mark, "used up its doorbell records"), 1);

	KUNIT_EXPECT_EQ(test, mthca_alloc_db(&rig->dbs, &db, DB_TYPE_RQ, 1), 0);
	mthca_free_db(&rig->dbs, &last);
	KUNIT_EXPECT_EQ(test, mthca_alloc_db(&rig->dbs, &db, DB_TYPE_SQ, 1), 0);
}

static struct kunit_case mthca_memory_cases[] = {
	KUNIT_CASE(tables_are_aligned_and_apart),
	KUNIT_CASE(full_table_is_named_and_recovers),
	KUNIT_CASE(freed_number_is_not_reused_at_once),
	KUNIT_CASE(icm_page_stays_until_its_last_user),
	KUNIT_CASE(chunk_is_kept_if_its_unmap_fails),
	KUNIT_CASE(freed_mtt_segments_join_up),
	KUNIT_CASE(each_step_of_a_ring_fails),
	KUNIT_CASE(doorbell_records_grow_from_both_ends),
	KUNIT_CASE(doorbell_records_run_out_at_one_end_only),
	{ }
};

static struct kunit_suite mthca_memory_suite = {
	.name = "ib_mthca_memory",
	.init = open_rig,
	.test_cases = mthca_memory_cases,
};

kunit_test_suite(mthca_memory_suite);
