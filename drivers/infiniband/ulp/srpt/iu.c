// SPDX-License-Identifier: GPL-2.0
/* Parsing of SRP_CMD (see <scsi/srp.h>). Each parser returns NULL, or the fault in words. */

#include <linux/bitfield.h>
#include <linux/bits.h>
#include <linux/minmax.h>
#include <scsi/scsi_common.h>

#include "iu.h"

#define SRP_FORMAT_OUT		GENMASK(7, 4)
#define SRP_FORMAT_IN		GENMASK(3, 0)
#define SRP_ADD_CDB_BYTES	GENMASK(7, 2)

static const char srpt_truncated[] = "its descriptors are cut short";

static const char *srpt_parse_direct(const struct srpt_iu *iu, u32 offset,
				     struct srpt_transfer *data)
{
	if (offset + sizeof(*data->desc) > iu->linear_len)
		return srpt_truncated;
	data->desc = iu->bytes + offset;
	data->len = be32_to_cpu(data->desc->len);
	return NULL;
}

u64 srpt_sum_descriptors(const struct srpt_descriptor *table, u32 entries)
{
	u64 sum = 0;

	for (u32 i = 0; i < entries; i++)
		sum += be32_to_cpu(table[i].len);
	return sum;
}

const char *srpt_check_total_length(u64 sum, u32 len)
{
	return sum == len ? NULL : "its descriptors do not add up to its length";
}

static const char *srpt_parse_indirect(const struct srpt_iu *iu, u32 offset, u8 count,
				       struct srpt_transfer *data)
{
	const struct srp_indirect_buf *header = iu->bytes + offset;
	const struct srpt_descriptor *table = iu->bytes + offset + sizeof(*header);
	u32 entries;

	if (offset + sizeof(*header) + count * sizeof(*table) > iu->linear_len)
		return srpt_truncated;
	data->len = be32_to_cpu(header->len);
	entries = be32_to_cpu(header->table_desc.len) / sizeof(*table);
	if (entries <= count) {
		data->desc = table;
		return srpt_check_total_length(srpt_sum_descriptors(table, entries), data->len);
	}

	/* A partial descriptor list repeats the table's first entries, so it is ignored. */
	if (entries > SRPT_MAX_TABLE_ENTRIES)
		return "its descriptor table has more than 16384 entries";
	data->desc = iu->bytes + offset;
	data->table_len = entries * sizeof(*table);
	return NULL;
}

static const char *srpt_parse_immediate(const struct srpt_iu *iu, u32 offset,
					struct srpt_transfer *data)
{
	const struct srp_imm_buf *header = iu->bytes + offset;

	if (!iu->imm_offset || data->dir != DMA_TO_DEVICE)
		return "it has immediate data where none is allowed";
	if (offset + sizeof(*header) > min(iu->linear_len, iu->imm_offset))
		return srpt_truncated;
	data->len = be32_to_cpu(header->len);
	if ((u64)iu->imm_offset + data->len > iu->len)
		return "its immediate data is cut short";
	return NULL;
}

static const char *srpt_parse_descriptors(const struct srpt_iu *iu, u32 offset,
					  struct srpt_transfer *data)
{
	const struct srp_cmd *cmd = iu->bytes;
	u8 out = FIELD_GET(SRP_FORMAT_OUT, cmd->buf_fmt);
	u8 in = FIELD_GET(SRP_FORMAT_IN, cmd->buf_fmt);

	if (!out && !in)
		return NULL;
	if (out && in)
		return "it is bidirectional, which is not supported";

	data->dir = out ? DMA_TO_DEVICE : DMA_FROM_DEVICE;
	switch (out ?: in) {
	case SRP_DATA_DESC_DIRECT:
		return srpt_parse_direct(iu, offset, data);
	case SRP_DATA_DESC_INDIRECT:
		return srpt_parse_indirect(iu, offset,
					   out ? cmd->data_out_desc_cnt : cmd->data_in_desc_cnt,
					   data);
	case SRP_DATA_DESC_IMM:
		return srpt_parse_immediate(iu, offset, data);
	default:
		return "its descriptor format is unknown";
	}
}

/* The caller has checked that a whole struct srp_cmd is within iu->linear_len. */
const char *srpt_parse_command(const struct srpt_iu *iu, struct srpt_transfer *data)
{
	const struct srp_cmd *cmd = iu->bytes;
	u32 extra_cdb = cmd->add_cdb_len & SRP_ADD_CDB_BYTES;
	const char *fault;

	*data = (struct srpt_transfer){ .dir = DMA_NONE };

	/* LIO takes a CDB's length from the CDB itself. */
	if (sizeof(*cmd) + extra_cdb > iu->linear_len ||
	    scsi_command_size(cmd->cdb) > sizeof(cmd->cdb) + extra_cdb)
		return "its CDB is cut short";

	fault = srpt_parse_descriptors(iu, sizeof(*cmd) + extra_cdb, data);
	if (fault)
		return fault;
	return data->len > SRPT_MAX_TRANSFER ? "it transfers more than 64 MiB" : NULL;
}
