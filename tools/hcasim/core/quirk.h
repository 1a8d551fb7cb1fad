/* SPDX-License-Identifier: GPL-2.0 */
/* Unfriendly behaviour that silicon might have, and that Linux's own driver survives. */
#ifndef HCASIM_CORE_QUIRK_H
#define HCASIM_CORE_QUIRK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HCASIM_MAX_QUIRK_ERROR 640

struct hcasim_chip;

/* Documentation/quirks.rst describes them. */
enum hcasim_quirk {
	QUIRK_STARVE_SPECIAL_QPS,
	QUIRK_WHOLE_ICM_CHUNKS,
	QUIRK_FEW_FA_PIECES,
	QUIRK_MAP_EVENTS_ONCE,
	QUIRK_THREE_VECTORS,
	QUIRK_EQS_START_FIRED,
	QUIRK_TEARDOWN_ERRORS,
	QUIRK_NO_ZERO_SCATTER,
	QUIRK_JUNK_ERROR_BUFFER,
	QUIRK_ERRORS_NEED_EQ,
	QUIRK_LATE_TABLE_BLOCKS,
	QUIRK_ZERO_MAXIMA,
	QUIRK_NO_INLINE_HEADERS,
	QUIRK_NO_INTX_DISABLE,
	QUIRK_SLOW_WAKE,
	QUIRK_HAS_LAM,
	QUIRK_SLOW_RESET,
	QUIRK_EARLY_ACK_TIMEOUT,
	QUIRK_LATE_FLUSH,
	QUIRK_ONE_MGID_HASH,
	QUIRK_MERGED_ERROR_CQES,
	QUIRK_SINGLE_TRAPS,

	/* Only ConnectX can have these. */
	QUIRK_KEEPS_OWNERSHIP,
	QUIRK_CLEAR_IN_BAR2,
	QUIRK_MANY_BLUEFLAME_REGISTERS,
	QUIRK_EARLY_SENDS,
	HCASIM_QUIRKS,
	FIRST_CONNECTX_QUIRK = QUIRK_KEEPS_OWNERSHIP
};

/*
 * Gives a chip the quirks in a list of names with commas, or "all" that it can have.
 * On failure, error has HCASIM_MAX_QUIRK_ERROR bytes for the reason.
 */
bool hcasim_parse_quirks(const char *list, struct hcasim_chip *chip, char *error);

#endif
