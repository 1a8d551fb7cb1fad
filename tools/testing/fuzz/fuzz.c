// SPDX-License-Identifier: GPL-2.0

#include <stdio.h>

#include "fuzz.h"

#define MAX_VERDICTS	64

/* Cut or padded to @len bytes, so that ASan sees a read of one more */
u8 *copy_of(const u8 *input, size_t size, size_t len)
{
	u8 *copy = calloc(len, 1);

	assert(copy);
	return memcpy(copy, input, min(size, len));
}

u64 number_at(const u8 *bytes, int size)
{
	u64 number = 0;

	while (size--)
		number = number << 8 | *bytes++;
	return number;
}

/* Prints each of a parser's answers once, to show how far a run got. NULL is acceptance. */
__attribute__((no_sanitize("coverage"))) void note_verdict(const char *verdict)
{
	static const char *seen[MAX_VERDICTS];
	static int count;

	verdict = verdict ?: "accepted";
	for (int i = 0; i < count; i++)
		if (seen[i] == verdict)
			return;
	assert(count < MAX_VERDICTS);
	seen[count++] = verdict;
	printf("%s\n", verdict);
}
