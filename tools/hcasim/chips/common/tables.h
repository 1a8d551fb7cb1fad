/* SPDX-License-Identifier: GPL-2.0 */
/* The context tables, from INIT_HCA to CLOSE_HCA. */
#ifndef HCASIM_COMMON_TABLES_H
#define HCASIM_COMMON_TABLES_H

#include "command.h"
#include "state.h"

enum {
	INIT_BIG_ENDIAN_HOST	= FLAG(0x14, 1),
	INIT_CHECK_AV_PORT	= FLAG(0x14, 0),
	INIT_QPC_BASE		= 0x30,
	INIT_LOG_QPS		= FIELD(0x34, 4, 0),
	INIT_SRQC_BASE		= 0x48,
	INIT_LOG_SRQS		= FIELD(0x4c, 4, 0),
	INIT_CQC_BASE		= 0x50,
	INIT_LOG_CQS		= FIELD(0x54, 4, 0),
	INIT_EQC_BASE		= 0x80,
	INIT_RDB_BASE		= 0x90,
	INIT_MC_BASE		= 0xc0,
	INIT_LOG_MC_ENTRY_SIZE	= FIELD(0xd0, 4, 0),
	INIT_LOG_MC_ENTRIES	= FIELD(0xd8, 4, 0),
	INIT_MPT_BASE		= 0xf0,
	INIT_LOG_MPTS		= FIELD(0xf8, 5, 0),
	INIT_MTT_BASE		= 0x100,
	INIT_LOG_UAR_PAGES	= FIELD(0x128, 7, 0),
};

/* These follow the object tables, which enum object_kind indexes.  A family adds its own. */
enum {
	AREA_MTT = OBJECT_KINDS,
	AREA_MULTICAST,
	COMMON_AREAS
};

struct area {
	const char *name;
	u64 base, entry_size;
	u32 log_entries, log_limit;
	u64 reserved;		/* entries that firmware needs mapped from the start */
	bool size_aligned;
};

/* Also clears the low bits of each base. */
enum status check_areas(struct hcasim *hca, const struct command *cmd, struct area *areas,
			unsigned int count);
void firmware_open(struct hcasim *hca, const u8 *in, const struct area *areas);
void firmware_close(struct hcasim *hca);

enum status cmd_close_hca(struct hcasim *hca, struct command *cmd);
enum status cmd_run_fw(struct hcasim *hca, struct command *cmd);
enum status cmd_nop(struct hcasim *hca, struct command *cmd);

#endif
