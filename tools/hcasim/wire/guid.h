/* SPDX-License-Identifier: GPL-2.0 */
/* GUIDs on a command line. */
#ifndef HCASIM_WIRE_GUID_H
#define HCASIM_WIRE_GUID_H

#include <ctype.h>
#include <stdint.h>
#include <strings.h>

#define NOT_A_GUID "'%s' is not a GUID: up to 16 digits in hex, and not zero"

/* Takes what ibstat or sysfs prints.  Returns 0 for anything else. */
static inline uint64_t parse_guid(const char *text)
{
	uint64_t guid = 0;

	for (text += strncasecmp(text, "0x", 2) ? 0 : 2; *text; text++) {
		int digit = tolower((unsigned char)*text);

		if (digit == ':')
			continue;
		if (!isxdigit(digit) || guid >> 60)
			return 0;
		guid = guid << 4 | (digit - (isdigit(digit) ? '0' : 'a' - 10));
	}
	return guid;
}

#endif
