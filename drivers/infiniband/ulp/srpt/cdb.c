// SPDX-License-Identifier: GPL-2.0
/* Decoding a CDB. An operation code can mean one thing to a disk and another to a tape. */

#include <linux/unaligned.h>
#include <scsi/scsi_proto.h>

#include "cdb.h"

#define CDB_PROTECT_FIELD	GENMASK(7, 5)
#define CDB_BYTCHK		GENMASK(2, 1)
#define CDB_NDOB		BIT(0)

#define QUERY		(SRPT_CDB_DATA_IN | SRPT_CDB_NO_WRITE | SRPT_CDB_NO_EFFECT)
#define REPORT		(QUERY | SRPT_CDB_REPORT)
#define NOTICE		(SRPT_CDB_NO_DATA | SRPT_CDB_NO_WRITE | SRPT_CDB_NO_EFFECT)
#define CONTROL		(SRPT_CDB_NO_DATA | SRPT_CDB_NO_WRITE)
#define SETTING		(SRPT_CDB_DATA_OUT | SRPT_CDB_NO_WRITE)
#define READ_BLOCKS	(QUERY | SRPT_CDB_BLOCKS)
#define WRITE_BLOCKS	(SRPT_CDB_DATA_OUT | SRPT_CDB_BLOCKS)
#define FILL_BLOCKS	(SRPT_CDB_DATA_OUT | SRPT_CDB_SAME)

/* SPC, for every type of device */
static const u16 primary_commands[256] = {
	[TEST_UNIT_READY]	= NOTICE | SRPT_CDB_REPORT,
	[REQUEST_SENSE]		= REPORT,
	[INQUIRY]		= REPORT,
	[MODE_SENSE]		= REPORT,
	[MODE_SENSE_10]		= REPORT,
	[REPORT_LUNS]		= REPORT,
	[RECEIVE_COPY_RESULTS]	= REPORT,
	[LOG_SENSE]		= QUERY,
	[PERSISTENT_RESERVE_IN]	= QUERY,
	[READ_ATTRIBUTE]	= QUERY,
	[READ_BUFFER]		= QUERY,
	[RECEIVE_DIAGNOSTIC]	= QUERY,
	[SECURITY_PROTOCOL_IN]	= QUERY,
	[ALLOW_MEDIUM_REMOVAL]	= CONTROL,
	[RESERVE_6]		= CONTROL,
	[RESERVE_10]		= CONTROL,
	[RELEASE_6]		= CONTROL,
	[RELEASE_10]		= CONTROL,
	[MODE_SELECT]		= SETTING,
	[MODE_SELECT_10]	= SETTING,
	[PERSISTENT_RESERVE_OUT] = SETTING,
	[EXTENDED_COPY]		= SRPT_CDB_DATA_OUT,
};

/* SBC and ZBC */
static const u16 disk_commands[256] = {
	[READ_6]		= READ_BLOCKS,
	[READ_10]		= READ_BLOCKS,
	[READ_12]		= READ_BLOCKS,
	[READ_16]		= READ_BLOCKS,
	[WRITE_6]		= WRITE_BLOCKS,
	[WRITE_10]		= WRITE_BLOCKS,
	[WRITE_12]		= WRITE_BLOCKS,
	[WRITE_16]		= WRITE_BLOCKS,
	[WRITE_VERIFY]		= WRITE_BLOCKS,
	[WRITE_VERIFY_12]	= WRITE_BLOCKS,
	[WRITE_VERIFY_16]	= WRITE_BLOCKS,
	[WRITE_ATOMIC_16]	= WRITE_BLOCKS,
	[COMPARE_AND_WRITE]	= WRITE_BLOCKS,
	[WRITE_SAME]		= FILL_BLOCKS,
	[WRITE_SAME_16]		= FILL_BLOCKS,
	[UNMAP]			= SRPT_CDB_DATA_OUT,
	[READ_CAPACITY]		= REPORT,
	[SERVICE_ACTION_IN_16]	= REPORT,
	[MAINTENANCE_IN]	= REPORT,
	[READ_DEFECT_DATA]	= QUERY,
	[READ_LONG]		= QUERY,
	[ZBC_IN]		= QUERY,
	[REZERO_UNIT]		= NOTICE,
	[SEEK_6]		= NOTICE,
	[SEEK_10]		= NOTICE,
	[PRE_FETCH]		= NOTICE,
	[SYNCHRONIZE_CACHE]	= NOTICE,
	[SYNCHRONIZE_CACHE_16]	= NOTICE,
	[VERIFY]		= NOTICE,
	[VERIFY_12]		= NOTICE,
	[VERIFY_16]		= NOTICE,
	[START_STOP]		= CONTROL,
	[MAINTENANCE_OUT]	= SETTING,
};

/* What it takes to read a tape, an optical disc or a changer's inventory */
static const u16 other_commands[256] = {
	[READ_6]		= SRPT_CDB_DATA_IN | SRPT_CDB_NO_WRITE,
	[READ_10]		= SRPT_CDB_DATA_IN | SRPT_CDB_NO_WRITE,
	[READ_12]		= SRPT_CDB_DATA_IN | SRPT_CDB_NO_WRITE,
	[READ_16]		= SRPT_CDB_DATA_IN | SRPT_CDB_NO_WRITE,
	[WRITE_6]		= SRPT_CDB_DATA_OUT,
	[WRITE_10]		= SRPT_CDB_DATA_OUT,
	[WRITE_12]		= SRPT_CDB_DATA_OUT,
	[WRITE_16]		= SRPT_CDB_DATA_OUT,
	[REZERO_UNIT]		= SRPT_CDB_NO_WRITE,	/* REWIND */
	[SEEK_10]		= SRPT_CDB_NO_WRITE,	/* LOCATE */
	[SPACE]			= SRPT_CDB_NO_WRITE,
	[START_STOP]		= SRPT_CDB_NO_WRITE,
	[MAINTENANCE_IN]	= SRPT_CDB_NO_WRITE,
	[READ_BLOCK_LIMITS]	= SRPT_CDB_NO_WRITE,
	[READ_CAPACITY]		= SRPT_CDB_NO_WRITE,
	[READ_ELEMENT_STATUS]	= SRPT_CDB_NO_WRITE,
	[READ_FORMAT_CAPACITIES] = SRPT_CDB_NO_WRITE,
	[READ_HEADER]		= SRPT_CDB_NO_WRITE,
	[READ_POSITION]		= SRPT_CDB_NO_WRITE,
	[READ_TOC]		= SRPT_CDB_NO_WRITE,
	[GET_EVENT_STATUS_NOTIFICATION] = SRPT_CDB_NO_WRITE,
	[0x42]			= SRPT_CDB_NO_WRITE,	/* READ SUB-CHANNEL */
	[0x46]			= SRPT_CDB_NO_WRITE,	/* GET CONFIGURATION */
	[0x51]			= SRPT_CDB_NO_WRITE,	/* READ DISC INFORMATION */
	[0x52]			= SRPT_CDB_NO_WRITE,	/* READ TRACK INFORMATION */
	[0xac]			= SRPT_CDB_NO_WRITE,	/* GET PERFORMANCE */
	[0xad]			= SRPT_CDB_NO_WRITE,	/* READ DISC STRUCTURE */
	[0xbe]			= SRPT_CDB_NO_WRITE,	/* READ CD */
};

static const struct srpt_extent whole_medium = { .blocks = U64_MAX };

/* The top three bits of an operation code give the CDB's length, and so its layout. */
static void srpt_decode_extent(const u8 *bytes, struct srpt_cdb *cdb)
{
	struct srpt_extent *extent = &cdb->extent;
	u8 options = bytes[1];

	switch (bytes[0] >> 5) {
	case 0:
		extent->lba = get_unaligned_be24(bytes + 1) & GENMASK(20, 0);
		extent->blocks = bytes[4] ?: 256;
		return;
	case 3:
		options = bytes[10];
		extent->lba = get_unaligned_be64(bytes + 12);
		extent->blocks = get_unaligned_be32(bytes + 28);
		break;
	case 4:
		extent->lba = get_unaligned_be64(bytes + 2);
		extent->blocks = get_unaligned_be32(bytes + 10);
		if (unlikely(bytes[0] == COMPARE_AND_WRITE))
			extent->blocks = bytes[13];
		else if (unlikely(bytes[0] == WRITE_ATOMIC_16))
			extent->blocks = get_unaligned_be16(bytes + 12);
		break;
	case 5:
		extent->lba = get_unaligned_be32(bytes + 2);
		extent->blocks = get_unaligned_be32(bytes + 6);
		break;
	default:
		extent->lba = get_unaligned_be32(bytes + 2);
		extent->blocks = get_unaligned_be16(bytes + 7);
	}

	if (unlikely(options & CDB_PROTECT_FIELD))
		cdb->flags |= SRPT_CDB_PROTECT;
	if (likely(!(cdb->flags & SRPT_CDB_SAME)))
		return;
	if (!extent->blocks)
		*extent = whole_medium;
	if (bytes[0] != WRITE_SAME && options & CDB_NDOB)
		cdb->flags ^= SRPT_CDB_DATA_OUT | SRPT_CDB_NO_DATA;
}

static unsigned int srpt_disk_cdb_flags(const u8 *bytes)
{
	switch (bytes[0]) {
	case VARIABLE_LENGTH_CMD:
		return get_unaligned_be16(bytes + 8) == WRITE_SAME_32 ? FILL_BLOCKS : 0;
	case VERIFY:
	case VERIFY_12:
	case VERIFY_16:
		if (bytes[1] & CDB_BYTCHK)
			return SETTING;
	}
	return disk_commands[bytes[0]];
}

/* @bytes holds at least 32, with zeros after the CDB's end. */
void srpt_decode_cdb(const u8 *bytes, bool is_disk, struct srpt_cdb *cdb)
{
	cdb->flags = (is_disk ? srpt_disk_cdb_flags(bytes) : other_commands[bytes[0]]) ?:
		      primary_commands[bytes[0]];
	if (cdb->flags & (SRPT_CDB_BLOCKS | SRPT_CDB_SAME))
		srpt_decode_extent(bytes, cdb);
	else if (cdb->flags & SRPT_CDB_NO_WRITE)
		cdb->extent = (struct srpt_extent){};
	else
		cdb->extent = whole_medium;
}

/* For a command with SRPT_CDB_DATA_OUT. Returns @otherwise if its data is no such list. */
u32 srpt_parameter_list_length(const u8 *bytes, u32 otherwise)
{
	switch (bytes[0]) {
	case MODE_SELECT:
		return bytes[4];
	case MODE_SELECT_10:
	case UNMAP:
		return get_unaligned_be16(bytes + 7);
	case PERSISTENT_RESERVE_OUT:
		return get_unaligned_be32(bytes + 5);
	case MAINTENANCE_OUT:
		return get_unaligned_be32(bytes + 6);
	case EXTENDED_COPY:
		return get_unaligned_be32(bytes + 10);
	default:
		return otherwise;
	}
}
