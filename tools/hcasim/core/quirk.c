// SPDX-License-Identifier: GPL-2.0
/* The names of the quirks. */
#include <stdio.h>
#include <string.h>

#include "quirk.h"

#define ALL_QUIRKS ((1U << HCASIM_QUIRKS) - 1)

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
	return is_named(word, length, "all") ? ALL_QUIRKS : 0;
}

static void explain_unknown(const char *word, size_t length, char *error)
{
	size_t used = snprintf(error, HCASIM_MAX_QUIRK_ERROR,
			       "there is no quirk '%.*s'; take all, or some of",
			       length < 64 ? (int)length : 64, word);

	for (unsigned int quirk = 0; quirk < HCASIM_QUIRKS && used < HCASIM_MAX_QUIRK_ERROR; quirk++)
		used += snprintf(error + used, HCASIM_MAX_QUIRK_ERROR - used, "%s %s",
				 quirk ? "," : "", names[quirk]);
}

bool hcasim_parse_quirks(const char *list, uint32_t *set, char *error)
{
	while (*(list += strspn(list, ", "))) {
		size_t length = strcspn(list, ", ");

		if (!quirks_named(list, length)) {
			explain_unknown(list, length, error);
			return false;
		}
		*set |= quirks_named(list, length);
		list += length;
	}
	return true;
}
