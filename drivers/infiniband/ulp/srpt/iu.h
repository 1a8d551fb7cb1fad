/* SPDX-License-Identifier: GPL-2.0 */
/* Parsing of SRP commands, which come from an untrusted peer */
#ifndef SRPT_IU_H
#define SRPT_IU_H

#include <linux/dma-direction.h>
#include <linux/sizes.h>
#include <linux/swab.h>
#include <linux/unaligned.h>
#include <scsi/srp.h>

/* A command's whole buffer is allocated at once. */
#define SRPT_MAX_TRANSFER	SZ_64M

/* Enough for the largest transfer in pages of 4 KiB */
#define SRPT_MAX_TABLE_ENTRIES	16384

/* A command with the longest CDB and a full descriptor table */
#define SRPT_MAX_CMD_HEADER	(sizeof(struct srp_cmd) + U8_MAX + \
				 sizeof(struct srp_indirect_buf) + \
				 U8_MAX * sizeof(struct srp_direct_buf))

/* SRP's memory descriptor: struct srp_direct_buf, but aligned as it is in an IU */
struct srpt_descriptor {
	__be64 addr;
	__be32 key;
	__be32 len;
} __packed __aligned(4);

/**
 * struct srpt_iu - a received information unit (IU)
 * @bytes: its start
 * @linear_len: how much can be read at @bytes; immediate data lies elsewhere
 * @len: its whole length
 * @imm_offset: where immediate data starts, or 0 if the login did not grant it
 */
struct srpt_iu {
	void *bytes;
	u32 linear_len;
	u32 len;
	u32 imm_offset;
};

/**
 * struct srpt_transfer - the data of one command
 * @dir: as LIO names it, so DMA_TO_DEVICE is a write
 * @len: total bytes
 * @desc: the initiator's buffers, inside the IU, adding up to @len. NULL if
 *	there is no data or it is immediate.
 * @table_len: if not 0, @desc is instead where the initiator keeps that list,
 *	which has this many bytes
 */
struct srpt_transfer {
	enum dma_data_direction dir;
	u32 len;
	const struct srpt_descriptor *desc;
	u32 table_len;
};

/* What scsilun_to_int() returns, without its loop over the bytes */
static inline u64 srpt_lun(const struct scsi_lun *lun)
{
	return (u64)swahw32(get_unaligned_be32(lun->scsi_lun + 4)) << 32 |
	       swahw32(get_unaligned_be32(lun->scsi_lun));
}

const char *srpt_parse_command(const struct srpt_iu *iu, struct srpt_transfer *data);
u64 srpt_sum_descriptors(const struct srpt_descriptor *table, u32 entries);
const char *srpt_check_total_length(u64 sum, u32 len);

#endif
