// SPDX-License-Identifier: GPL-2.0
/*
 * SRP commands. The input is where immediate data starts (a byte), how much of
 * the unit cannot be read (two), and what can.
 */

#include "ulp/srpt/cdb.h"
#include "ulp/srpt/iu.h"
#include "fuzz.h"

#define OPTIONS		3

/* Offsets in a command */
enum { FORMAT = 5, EXTRA_CDB = 31, CDB, HEADER = 48 };

/* The kernel's table, by an opcode's group */
const unsigned char scsi_command_size_tbl[8] = { 6, 10, 10, 12, 16, 12, 10, 10 };

/* As the target walks them: it trusts them to cover the length. ASan sees any overrun. */
static void check_descriptors(const struct srpt_iu *iu, const struct srpt_transfer *data,
			      u32 header)
{
	const struct srpt_descriptor *desc = data->desc;
	u64 covered = 0;

	assert((void *)desc >= iu->bytes + header && (void *)desc <= iu->bytes + iu->linear_len);
	while (covered < data->len)
		covered += be32_to_cpu(desc++->len);
	assert(covered == data->len && (void *)desc <= iu->bytes + SRPT_MAX_CMD_HEADER);
}

static void check_accepted(const struct srpt_iu *iu, const struct srpt_transfer *data)
{
	const u8 *bytes = iu->bytes;
	u32 header = HEADER + (bytes[EXTRA_CDB] & ~3);
	u8 out = bytes[FORMAT] >> 4, in = bytes[FORMAT] & 15;

	assert(header <= iu->linear_len && CDB + scsi_command_size(bytes + CDB) <= header);
	assert(!(out && in) && (out | in) <= SRP_DATA_DESC_IMM);
	assert(data->dir == (out ? DMA_TO_DEVICE : in ? DMA_FROM_DEVICE : DMA_NONE));
	assert(data->len <= SRPT_MAX_TRANSFER);

	if (data->dir == DMA_NONE) {
		assert(!data->len && !data->desc && !data->table_len);
	} else if (data->table_len) {
		/* The one descriptor of the table itself covers what is fetched. */
		assert((void *)data->desc == iu->bytes + header && header + 20 <= iu->linear_len);
		assert(data->table_len <= be32_to_cpu(data->desc->len));
		assert(data->table_len % 16 == 0);
		assert(data->table_len <= SRPT_MAX_TABLE_ENTRIES * 16);
	} else if (data->desc) {
		check_descriptors(iu, data, header);
	} else {
		/* Immediate data is only what was received, and no part of the header. */
		assert(out == SRP_DATA_DESC_IMM && iu->imm_offset >= header + 4);
		assert((u64)iu->imm_offset + data->len <= iu->len);
	}
}

static void check_cdb(const struct srpt_iu *iu, bool is_disk)
{
	unsigned int direction = SRPT_CDB_NO_DATA | SRPT_CDB_DATA_IN | SRPT_CDB_DATA_OUT;
	size_t len = iu->linear_len - CDB;
	struct srpt_cdb cdb;
	u8 bytes[32] = {};

	memcpy(bytes, iu->bytes + CDB, len < sizeof(bytes) ? len : sizeof(bytes));
	srpt_decode_cdb(bytes, is_disk, &cdb);
	direction &= cdb.flags;
	assert(!(direction & (direction - 1)));
	/* Only a transfer of no blocks both writes and has no extent. */
	assert(cdb.extent.blocks || cdb.flags & (SRPT_CDB_NO_WRITE | SRPT_CDB_BLOCKS));
	if (bytes[0] == READ_10)
		assert(direction == SRPT_CDB_DATA_IN);
	if (bytes[0] == WRITE_10)
		assert(direction == SRPT_CDB_DATA_OUT && !(cdb.flags & SRPT_CDB_NO_WRITE));
}

int LLVMFuzzerTestOneInput(const u8 *input, size_t size)
{
	struct srpt_transfer data;
	struct srpt_iu iu = {};
	const char *fault;

	if (size < OPTIONS)
		return 0;
	size -= OPTIONS;
	/* The target closes a channel that sends less. */
	iu.linear_len = size < HEADER ? HEADER : size;
	iu.imm_offset = input[0];
	iu.len = iu.linear_len + number_at(input + 1, 2);
	iu.bytes = copy_of(input + OPTIONS, size, iu.linear_len);

	memset(&data, 0xff, sizeof(data));
	fault = srpt_parse_command(&iu, &data);
	note_verdict(fault);
	assert(!memcmp(iu.bytes, input + OPTIONS, size));
	if (!fault) {
		check_accepted(&iu, &data);
		check_cdb(&iu, true);
		check_cdb(&iu, false);
	}
	free(iu.bytes);
	return 0;
}
