// SPDX-License-Identifier: GPL-2.0
/* Turning a transfer's descriptors and DMA segments into chains of work requests */

#include "ulp/srpt/wr_chain.c"
#include "support.h"

#define LKEY	0x77

/* Pieces of memory lie this far apart, so an address tells which piece it is in. */
#define STRIDE	SZ_1G

/* A transfer whose descriptors are all of one length, as are its DMA segments */
struct shape {
	const char *name;
	u32 len, desc_len, segment_len;
	u32 max_sge, slots;
	u32 wrs, chains;		/* what it must take */
	bool table_was_read;
};

static const struct shape shapes[] = {
	{ "one piece", SZ_4K, SZ_4K, SZ_4K, 16, 256, 1, 1 },
	{ "shorter than its buffers", 512, SZ_4K, SZ_8K, 16, 256, 1, 1 },
	{ "a descriptor a page", SZ_128K, SZ_4K, SZ_128K, 16, 256, 32, 1 },
	{ "a short last descriptor", SZ_128K - 512, SZ_4K, SZ_128K, 16, 256, 32, 1 },
	{ "a segment a page", SZ_128K, SZ_128K, SZ_4K, 16, 256, 2, 1 },
	{ "no gather lists", SZ_128K, SZ_128K, SZ_4K, 1, 256, 32, 1 },
	{ "descriptors across segments", 15 * SZ_4K, 3 * SZ_4K, 5 * SZ_4K, 16, 256, 5, 1 },
	{ "more WRs than a chain holds", SZ_512K, SZ_4K, SZ_512K, 16, 256, 128, 2 },
	{ "more WRs than slots", SZ_128K, SZ_4K, SZ_128K, 16, 5, 32, 7 },
	/* The SGEs run out after 12 lists, and the rest of that chain has a WR a page. */
	{ "more SGEs than a chain holds", SZ_1M, SZ_1M, SZ_4K, 16, 256, 12 + 52 + 1, 2 },
	/* Six lists of 30 leave SGEs for one of 12. */
	{ "a list is cut short", 200 * SZ_4K, SZ_1M, SZ_4K, 30, 256, 6 + 1 + 8, 1 },
	{ "a table of three pages", 600 * SZ_4K, SZ_4K, SZ_2M, 16, 256, 600, 10, true },
};

KUNIT_ARRAY_PARAM_DESC(shape, shapes, name);

static u64 address_of(u32 offset, u32 piece_len)
{
	return (u64)(offset / piece_len) * STRIDE + offset % piece_len;
}

static struct scatterlist *make_segments(struct kunit *test, const struct shape *shape)
{
	u32 count = DIV_ROUND_UP(shape->len, shape->segment_len);
	struct scatterlist *list = test_alloc(test, count * sizeof(*list));

	sg_init_table(list, count);
	for (u32 i = 0; i < count; i++) {
		sg_dma_address(&list[i]) = (u64)i * STRIDE;
		sg_dma_len(&list[i]) = shape->segment_len;
	}
	return list;
}

/* A table that was read with RDMA lies in separate pages. Each key is its descriptor's index. */
static void make_table(struct kunit *test, const struct shape *shape, struct srpt_cursor *at)
{
	u32 count = DIV_ROUND_UP(shape->len, shape->desc_len);
	u32 per_page = PAGE_SIZE / sizeof(*at->desc), nr_pages = DIV_ROUND_UP(count, per_page);
	struct scatterlist *pages = test_alloc(test, nr_pages * sizeof(*pages));

	sg_init_table(pages, nr_pages);
	for (u32 i = 0; i < nr_pages; i++)
		sg_set_buf(&pages[i], test_alloc(test, PAGE_SIZE), PAGE_SIZE);
	for (u32 i = 0; i < count; i++) {
		struct srpt_descriptor *page = sg_virt(&pages[i / per_page]);

		page[i % per_page] = (struct srpt_descriptor){
			cpu_to_be64((u64)i * STRIDE), cpu_to_be32(i), cpu_to_be32(shape->desc_len),
		};
	}
	at->desc = sg_virt(pages);
	at->table_page = shape->table_was_read ? pages : NULL;
}

/* Checks a WR that starts @done bytes into the transfer, and returns where it ends. */
static u32 check_wr(struct kunit *test, const struct shape *shape, const struct ib_rdma_wr *rdma,
		    u32 done)
{
	const struct ib_send_wr *wr = &rdma->wr;

	KUNIT_ASSERT_EQ(test, wr->opcode, IB_WR_RDMA_WRITE);
	KUNIT_ASSERT_EQ(test, rdma->remote_addr, address_of(done, shape->desc_len));
	KUNIT_ASSERT_EQ(test, rdma->rkey, done / shape->desc_len);
	KUNIT_ASSERT_LE(test, wr->num_sge, shape->max_sge);
	for (const struct ib_sge *sge = wr->sg_list; sge < wr->sg_list + wr->num_sge; sge++) {
		KUNIT_ASSERT_EQ(test, sge->addr, address_of(done, shape->segment_len));
		KUNIT_ASSERT_LE(test, done % shape->segment_len + sge->length, shape->segment_len);
		KUNIT_ASSERT_EQ(test, sge->lkey, LKEY);
		done += sge->length;
	}
	KUNIT_ASSERT_EQ(test, rdma->rkey, (done - 1) / shape->desc_len);
	return done;
}

static void each_byte_goes_to_its_place(struct kunit *test)
{
	const struct shape *shape = test->param_value;
	struct srpt_cursor at = { .left = shape->len, .sg = make_segments(test, shape) };
	struct srpt_send_queue *sq = test_alloc(test, sizeof(*sq));
	u32 done = 0, chains = 0;

	make_table(test, shape, &at);
	sq->lkey = LKEY;
	sq->max_sge = shape->max_sge;
	sq->size = shape->slots;
	srpt_chain_init(sq);

	for (; at.left && chains < shape->chains; chains++, sq->tail = sq->head) {
		struct srpt_wr *first = srpt_chain_begin(sq);
		struct srpt_wr *end = srpt_chain_add_rdma(sq, first, &at, IB_WR_RDMA_WRITE);

		KUNIT_ASSERT_EQ(test, end - first, sq->head - sq->tail);
		KUNIT_ASSERT_LE(test, end - first, min(sq->size, SRPT_CHAIN_WRS));
		KUNIT_ASSERT_LE(test, sq->nr_sges, SRPT_CHAIN_SGES);
		for (struct srpt_wr *wr = first; wr < end; wr++)
			done = check_wr(test, shape, &wr->rdma, done);
		KUNIT_ASSERT_EQ(test, done + at.left, shape->len);
	}
	KUNIT_EXPECT_EQ(test, done, shape->len);
	KUNIT_EXPECT_EQ(test, chains, shape->chains);
	KUNIT_EXPECT_EQ(test, sq->head, shape->wrs);
}

static struct kunit_case srp_chain_cases[] = {
	KUNIT_CASE_PARAM(each_byte_goes_to_its_place, shape_gen_params),
	{ }
};

static struct kunit_suite srp_chain_suite = {
	.name = "ib_srp_chain",
	.test_cases = srp_chain_cases,
};

kunit_test_suite(srp_chain_suite);
