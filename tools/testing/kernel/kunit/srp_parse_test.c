// SPDX-License-Identifier: GPL-2.0
/* The parser of SRP commands */

#include <linux/unaligned.h>

#include "ulp/srpt/cdb.c"
#include "ulp/srpt/iu.c"
#include "support.h"

#define HEADER		48
#define TABLE		(HEADER + 20)
#define IMM_OFFSET	80

#define IN(format)	(SRP_DATA_DESC_##format)
#define OUT(format)	(SRP_DATA_DESC_##format << 4)

struct unit {
	struct kunit *test;
	u8 bytes[SRPT_MAX_CMD_HEADER] __aligned(8);
	u32 len;
	u32 imm_offset;
	struct srpt_transfer data;
	ptrdiff_t first_descriptor;
};

static struct unit *command(struct kunit *test, u8 format, u32 len)
{
	struct unit *unit = test_alloc(test, sizeof(*unit));

	unit->test = test;
	unit->bytes[0] = SRP_CMD;
	unit->bytes[5] = format;
	unit->bytes[32] = READ_10;
	unit->len = len;
	return unit;
}

static struct unit *direct(struct kunit *test, u8 format, u32 len)
{
	struct unit *unit = command(test, format, HEADER + 16);

	put_unaligned_be32(len, unit->bytes + HEADER + 12);
	return unit;
}

static struct unit *indirect(struct kunit *test, u8 count, u32 each, u32 total)
{
	struct unit *unit = command(test, IN(INDIRECT), TABLE + 16 * count);

	unit->bytes[7] = count;
	put_unaligned_be32(16 * count, unit->bytes + HEADER + 12);
	put_unaligned_be32(total, unit->bytes + HEADER + 16);
	for (int i = 0; i < count; i++)
		put_unaligned_be32(each, unit->bytes + TABLE + 16 * i + 12);
	return unit;
}

static struct unit *immediate(struct kunit *test, u32 claimed, u32 sent)
{
	struct unit *unit = command(test, OUT(IMM), IMM_OFFSET + sent);

	unit->imm_offset = IMM_OFFSET;
	put_unaligned_be32(claimed, unit->bytes + HEADER);
	return unit;
}

/* The parser gets a copy of just what it may read, so that KASAN sees any overrun. */
static bool accepted(struct unit *unit)
{
	u32 linear_len = min(unit->len, unit->imm_offset ?: U32_MAX);
	void *copy = test_alloc(unit->test, linear_len);
	struct srpt_iu iu = {
		.bytes = memcpy(copy, unit->bytes, linear_len),
		.linear_len = linear_len,
		.len = unit->len,
		.imm_offset = unit->imm_offset,
	};

	if (srpt_parse_command(&iu, &unit->data))
		return false;
	unit->first_descriptor = unit->data.desc ? (void *)unit->data.desc - copy : 0;
	return true;
}

static void expect_transfer(struct unit *unit, enum dma_data_direction dir, u32 len,
			    int first_descriptor)
{
	KUNIT_ASSERT_TRUE(unit->test, accepted(unit));
	KUNIT_EXPECT_EQ(unit->test, unit->data.dir, dir);
	KUNIT_EXPECT_EQ(unit->test, unit->data.len, len);
	KUNIT_EXPECT_EQ(unit->test, unit->first_descriptor, first_descriptor);
}

static void each_format_is_read(struct kunit *test)
{
	expect_transfer(command(test, 0, HEADER), DMA_NONE, 0, 0);
	expect_transfer(direct(test, IN(DIRECT), 512), DMA_FROM_DEVICE, 512, HEADER);
	expect_transfer(direct(test, OUT(DIRECT), 512), DMA_TO_DEVICE, 512, HEADER);
	expect_transfer(indirect(test, 255, 4096, 255 * 4096), DMA_FROM_DEVICE, 255 * 4096, TABLE);
	expect_transfer(immediate(test, 512, 512), DMA_TO_DEVICE, 512, 0);
}

static void truncated_unit(struct kunit *test)
{
	struct unit *units[] = {
		direct(test, IN(DIRECT), 512), indirect(test, 3, 512, 1536), immediate(test, 8, 8),
	};

	for (int i = 0; i < ARRAY_SIZE(units); i++)
		while (units[i]->len-- > HEADER)
			KUNIT_EXPECT_FALSE_MSG(test, accepted(units[i]), "unit %d of %u bytes", i,
					       units[i]->len);
}

static void lengths_disagree_or_overflow(struct kunit *test)
{
	KUNIT_EXPECT_FALSE(test, accepted(indirect(test, 2, 512, 1023)));
	KUNIT_EXPECT_FALSE(test, accepted(indirect(test, 2, 512, 1025)));
	KUNIT_EXPECT_FALSE(test, accepted(indirect(test, 2, SZ_2G + 256, 512)));
	KUNIT_EXPECT_FALSE(test, accepted(immediate(test, 9, 8)));
	KUNIT_EXPECT_FALSE(test, accepted(immediate(test, U32_MAX - IMM_OFFSET + 1, 8)));
}

static void table_is_longer_than_its_count(struct kunit *test)
{
	struct unit *unit = indirect(test, 4, 512, 2048);

	unit->bytes[7] = 3;
	unit->len -= 16;
	expect_transfer(unit, DMA_FROM_DEVICE, 2048, HEADER);
	KUNIT_EXPECT_EQ(test, unit->data.table_len, 4 * 16);

	put_unaligned_be32(SRPT_MAX_TABLE_ENTRIES * 16 + 15, unit->bytes + HEADER + 12);
	KUNIT_EXPECT_TRUE(test, accepted(unit));
	KUNIT_EXPECT_EQ(test, unit->data.table_len, SRPT_MAX_TABLE_ENTRIES * 16);
	put_unaligned_be32(SRPT_MAX_TABLE_ENTRIES * 16 + 16, unit->bytes + HEADER + 12);
	KUNIT_EXPECT_FALSE(test, accepted(unit));
}

static void transfer_is_too_large(struct kunit *test)
{
	KUNIT_EXPECT_TRUE(test, accepted(direct(test, IN(DIRECT), SRPT_MAX_TRANSFER)));
	KUNIT_EXPECT_FALSE(test, accepted(direct(test, IN(DIRECT), SRPT_MAX_TRANSFER + 1)));
	KUNIT_EXPECT_FALSE(test, accepted(indirect(test, 2, SRPT_MAX_TRANSFER,
						   2 * SRPT_MAX_TRANSFER)));
}

/* Without a grant of immediate data, only these five bytes are formats. */
static void unknown_format(struct kunit *test)
{
	struct unit *unit = command(test, 0, TABLE);

	for (int format = 0; format <= U8_MAX; format++) {
		unit->bytes[5] = format;
		KUNIT_EXPECT_EQ_MSG(test, accepted(unit),
				    format <= 2 || format == 0x10 || format == 0x20,
				    "format %#x", format);
	}
}

static void cdb_is_longer_than_its_room(struct kunit *test)
{
	struct unit *unit = command(test, 0, HEADER + 16);

	unit->bytes[32] = VARIABLE_LENGTH_CMD;
	unit->bytes[32 + 7] = 32 - 8;
	unit->bytes[31] = 12;
	KUNIT_EXPECT_FALSE(test, accepted(unit));
	unit->bytes[31] = 16;
	KUNIT_EXPECT_TRUE(test, accepted(unit));
	unit->bytes[31] = 20;
	KUNIT_EXPECT_FALSE(test, accepted(unit));
}

static void expect_cdb(struct kunit *test, const u8 *bytes, unsigned int flags, u64 lba,
		       u64 blocks)
{
	struct srpt_cdb cdb;

	srpt_decode_cdb(bytes, true, &cdb);
	KUNIT_EXPECT_EQ_MSG(test, cdb.flags, flags, "operation %#x", bytes[0]);
	KUNIT_EXPECT_EQ_MSG(test, cdb.extent.lba, lba, "operation %#x", bytes[0]);
	KUNIT_EXPECT_EQ_MSG(test, cdb.extent.blocks, blocks, "operation %#x", bytes[0]);
}

#define CDB(...)	((const u8[32]) { __VA_ARGS__ })

static void each_layout_of_a_cdb_is_read(struct kunit *test)
{
	expect_cdb(test, CDB(READ_6, 0xe1, 2, 3), READ_BLOCKS, 0x10203, 256);
	expect_cdb(test, CDB(WRITE_10, 0, 1, 2, 3, 4, 9, 5, 6), WRITE_BLOCKS, 0x01020304, 0x506);
	expect_cdb(test, CDB(READ_12, 0x20, [5] = 7, 1, 0, 0, 2), READ_BLOCKS | SRPT_CDB_PROTECT, 7,
		   0x1000002);
	expect_cdb(test, CDB(WRITE_16, 0, 1, [13] = 3), WRITE_BLOCKS, 1ULL << 56, 3);
	expect_cdb(test, CDB(COMPARE_AND_WRITE, [9] = 4, 9, 9, 9, 1), WRITE_BLOCKS, 4, 1);
	expect_cdb(test, CDB(VARIABLE_LENGTH_CMD, [9] = WRITE_SAME_32, [19] = 5, [31] = 6),
		   FILL_BLOCKS, 5, 6);
	expect_cdb(test, CDB(WRITE_SAME_16, 1), SRPT_CDB_NO_DATA | SRPT_CDB_SAME, 0, U64_MAX);
	expect_cdb(test, CDB(INQUIRY), REPORT, 0, 0);
	expect_cdb(test, CDB(FORMAT_UNIT), 0, 0, U64_MAX);
}

static void an_operation_depends_on_the_device(struct kunit *test)
{
	struct srpt_cdb cdb;

	expect_cdb(test, CDB(UNMAP), SRPT_CDB_DATA_OUT, 0, U64_MAX);
	srpt_decode_cdb(CDB(UNMAP), false, &cdb);
	KUNIT_EXPECT_EQ(test, cdb.flags, SRPT_CDB_NO_WRITE);
}

static void extents_overlap(struct kunit *test)
{
	const struct srpt_extent eight = { 8, 8 }, none = { 10, 0 }, last = { U64_MAX - 1, 2 };

	KUNIT_EXPECT_TRUE(test, srpt_extents_overlap(&eight, &(struct srpt_extent){ 15, 1 }));
	KUNIT_EXPECT_TRUE(test, srpt_extents_overlap(&eight, &(struct srpt_extent){ 0, 9 }));
	KUNIT_EXPECT_FALSE(test, srpt_extents_overlap(&eight, &(struct srpt_extent){ 16, 1 }));
	KUNIT_EXPECT_FALSE(test, srpt_extents_overlap(&eight, &(struct srpt_extent){ 0, 8 }));
	KUNIT_EXPECT_FALSE(test, srpt_extents_overlap(&eight, &none));
	KUNIT_EXPECT_TRUE(test, srpt_extents_overlap(&last, &whole_medium));
}

static void each_byte_of_a_lun_counts(struct kunit *test)
{
	struct scsi_lun lun = { { 0x81, 0x02, 0x93, 0x04, 0xa5, 0x06, 0xb7, 0x08 } };

	KUNIT_EXPECT_EQ(test, srpt_lun(&lun), 0xb708a50693048102ULL);
}

static struct kunit_case srp_parse_cases[] = {
	KUNIT_CASE(each_format_is_read),
	KUNIT_CASE(truncated_unit),
	KUNIT_CASE(lengths_disagree_or_overflow),
	KUNIT_CASE(table_is_longer_than_its_count),
	KUNIT_CASE(transfer_is_too_large),
	KUNIT_CASE(unknown_format),
	KUNIT_CASE(cdb_is_longer_than_its_room),
	KUNIT_CASE(each_layout_of_a_cdb_is_read),
	KUNIT_CASE(an_operation_depends_on_the_device),
	KUNIT_CASE(extents_overlap),
	KUNIT_CASE(each_byte_of_a_lun_counts),
	{ }
};

static struct kunit_suite srp_parse_suite = {
	.name = "ib_srp_parse",
	.test_cases = srp_parse_cases,
};

kunit_test_suite(srp_parse_suite);
