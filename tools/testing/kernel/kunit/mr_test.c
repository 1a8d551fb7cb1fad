// SPDX-License-Identifier: GPL-2.0
/* Turning a scatterlist into the pages of a fast registration */

#include <linux/scatterlist.h>
#include <rdma/ib_verbs.h>

#include "support.h"

#define MAX_PAGES	4

struct paged_mr {
	struct ib_mr ib;
	u64 pages[MAX_PAGES];
	int count;
};

static int append_page(struct ib_mr *ibmr, u64 address)
{
	struct paged_mr *mr = container_of(ibmr, struct paged_mr, ib);

	if (mr->count == MAX_PAGES)
		return -ENOMEM;
	mr->pages[mr->count++] = address;
	return 0;
}

static void takes_what_one_region_can_cover(struct kunit *test)
{
	static const struct {
		u32 ranges[2][2], offset;
		int whole;
		u32 length, offset_after;
		u64 pages[MAX_PAGES];
	} cases[] = {
		/* A gap at a page boundary, within a page, and none */
		{ { { 0x1800, 0x800 }, { 0x5000, 0x1001 } }, 0, 2, 0x1801, 0,
		  { 0x1000, 0x5000, 0x6000 } },
		{ { { 0x1000, 0x800 }, { 0x5000, 0x800 } }, 0, 1, 0x800, 0, { 0x1000 } },
		{ { { 0x1000, 0x1000 }, { 0x5800, 0x800 } }, 0, 1, 0x1000, 0, { 0x1000 } },
		{ { { 0x1000, 0x800 }, { 0x1800, 0x900 } }, 0, 2, 0x1100, 0, { 0x1000, 0x2000 } },
		/* More than fits, and the call that goes on from there */
		{ { { 0x1800, 0x5000 }, { 0x6800, 1 } }, 0, 0, 0x3800, 0x3800,
		  { 0x1000, 0x2000, 0x3000, 0x4000 } },
		{ { { 0x1800, 0x5000 }, { 0x6800, 1 } }, 0x3800, 2, 0x1801, 0, { 0x5000, 0x6000 } },
	};

	for (int i = 0; i < ARRAY_SIZE(cases); i++) {
		struct paged_mr mr = { .ib.page_size = SZ_4K };
		unsigned int offset = cases[i].offset;
		struct scatterlist sg[2];

		sg_init_table(sg, ARRAY_SIZE(sg));
		for (int n = 0; n < ARRAY_SIZE(sg); n++) {
			sg_dma_address(&sg[n]) = cases[i].ranges[n][0];
			sg_dma_len(&sg[n]) = cases[i].ranges[n][1];
		}
		KUNIT_EXPECT_EQ(test, ib_sg_to_pages(&mr.ib, sg, 2, &offset, append_page),
				cases[i].whole);
		KUNIT_EXPECT_EQ(test, mr.ib.iova, cases[i].ranges[0][0] + cases[i].offset);
		KUNIT_EXPECT_EQ(test, mr.ib.length, cases[i].length);
		KUNIT_EXPECT_EQ(test, offset, cases[i].offset_after);
		KUNIT_EXPECT_MEMEQ(test, mr.pages, cases[i].pages, sizeof(mr.pages));
	}
}

static void a_key_wraps_within_its_low_byte(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, ib_inc_rkey(0x123407), 0x123408);
	KUNIT_EXPECT_EQ(test, ib_inc_rkey(0x1234ff), 0x123400);
}

static struct kunit_case mr_cases[] = {
	KUNIT_CASE(takes_what_one_region_can_cover),
	KUNIT_CASE(a_key_wraps_within_its_low_byte),
	{}
};

static struct kunit_suite mr_suite = {
	.name = "ib_mr",
	.test_cases = mr_cases,
};

kunit_test_suite(mr_suite);
