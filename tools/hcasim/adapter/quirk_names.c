// SPDX-License-Identifier: GPL-2.0
/* The names of the quirks. */
#include <stdio.h>
#include <string.h>

#include "core/chip.h"

static const char *const names[HCASIM_QUIRKS] = {
	[QUIRK_STARVE_SPECIAL_QPS]	= "starve-special-qps",
	[QUIRK_WHOLE_ICM_CHUNKS]	= "whole-icm-chunks",
	[QUIRK_FEW_FA_PIECES]		= "few-fa-pieces",
	[QUIRK_MAP_EVENTS_ONCE]		= "map-events-once",
	[QUIRK_THREE_VECTORS]		= "three-vectors",
	[QUIRK_EQS_START_FIRED]		= "eqs-start-fired",
	[QUIRK_TEARDOWN_ERRORS]		= "teardown-errors",
	[QUIRK_NO_ZERO_SCATTER]		= "no-zero-scatter",
	[QUIRK_JUNK_ERROR_BUFFER]	= "junk-error-buffer",
	[QUIRK_ERRORS_NEED_EQ]		= "errors-need-eq",
	[QUIRK_LATE_TABLE_BLOCKS]	= "late-table-blocks",
	[QUIRK_ZERO_MAXIMA]		= "zero-maxima",
	[QUIRK_NO_INLINE_HEADERS]	= "no-inline-headers",
	[QUIRK_NO_INTX_DISABLE]		= "no-intx-disable",
	[QUIRK_SLOW_WAKE]		= "slow-wake",
	[QUIRK_HAS_LAM]			= "has-lam",
	[QUIRK_SLOW_RESET]		= "slow-reset",
	[QUIRK_EARLY_ACK_TIMEOUT]	= "early-ack-timeout",
	[QUIRK_LATE_FLUSH]		= "late-flush",
	[QUIRK_ONE_MGID_HASH]		= "one-mgid-hash",
	[QUIRK_MERGED_ERROR_CQES]	= "merged-error-cqes",
	[QUIRK_SINGLE_TRAPS]		= "single-traps",
	[QUIRK_KEEPS_OWNERSHIP]		= "keeps-ownership",
	[QUIRK_CLEAR_IN_BAR2]		= "clear-in-bar2",
	[QUIRK_MANY_BLUEFLAME_REGISTERS] = "many-blueflame-registers",
	[QUIRK_EARLY_SENDS]		= "early-sends",
};

static bool is_named(const char *word, size_t length, const char *name)
{
	return strlen(name) == length && !memcmp(word, name, length);
}

static uint32_t quirks_named(const char *word, size_t length)
{
	for (unsigned int quirk = 0; quirk < HCASIM_QUIRKS; quirk++)
		if (is_named(word, length, names[quirk]))
			return 1U << quirk;
	return is_named(word, length, "all") ? UINT32_MAX : 0;
}

static void explain_unknown(const struct hcasim_chip *chip, const char *word, size_t length,
			    char *error)
{
	size_t used = snprintf(error, HCASIM_MAX_QUIRK_ERROR,
			       "%s has no quirk '%.*s'; take all, or some of", chip->name,
			       length < 64 ? (int)length : 64, word);
	const char *separator = " ";

	for (unsigned int quirk = 0; quirk < HCASIM_QUIRKS && used < HCASIM_MAX_QUIRK_ERROR; quirk++) {
		if (!(chip->possible_quirks >> quirk & 1))
			continue;
		used += snprintf(error + used, HCASIM_MAX_QUIRK_ERROR - used, "%s%s", separator,
				 names[quirk]);
		separator = ", ";
	}
}

bool hcasim_parse_quirks(const char *list, struct hcasim_chip *chip, char *error)
{
	while (*(list += strspn(list, ", "))) {
		size_t length = strcspn(list, ", ");
		uint32_t named = quirks_named(list, length) & chip->possible_quirks;

		if (!named) {
			explain_unknown(chip, list, length, error);
			return false;
		}
		chip->quirks |= named;
		list += length;
	}
	return true;
}
