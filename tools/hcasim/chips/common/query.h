/* SPDX-License-Identifier: GPL-2.0 */
/* The queries that every chip has. */
#ifndef HCASIM_COMMON_QUERY_H
#define HCASIM_COMMON_QUERY_H

#include "command.h"

enum {
	FW_PAGES		= FIELD(0x00, 31, 16),
	FW_MAJOR		= FIELD(0x00, 15, 0),
	FW_SUBMINOR		= FIELD(0x04, 31, 16),
	FW_MINOR		= FIELD(0x04, 15, 0),
	FW_LOG_MAX_COMMANDS	= FIELD(0x0c, 7, 0),
	FW_INTERRUPT_CLEAR	= 0x20,
	FW_ERROR_BUFFER		= 0x30,
	FW_ERROR_BUFFER_WORDS	= WORD(0x38),
	LIM_HAS_SRQ		= FLAG(0x44, 6),
	LIM_MAX_ICM_SIZE	= 0xa0,
};

/* Each row is a field and its value. */
void put_all(u8 *out, const u32 (*fields)[2], size_t count);
void describe_firmware(const struct hcasim *hca, u8 *out);

enum status cmd_query_adapter(struct hcasim *hca, struct command *cmd);

#endif
