/* SPDX-License-Identifier: GPL-2.0 */
/* An input, read from its start. */
#ifndef HCASIM_FUZZ_INPUT_H
#define HCASIM_FUZZ_INPUT_H

#include "wire/field.h"

struct input {
	const u8 *next, *end;
};

/* Reads so many bytes as a number.  An input ends in zeros. */
static inline u64 take(struct input *input, unsigned int bytes)
{
	u64 value = 0;

	while (bytes--)
		value = value << 8 | (input->next < input->end ? *input->next++ : 0);
	return value;
}

#define CHOOSE(input, array) ((array)[take(input, 1) % ARRAY_SIZE(array)])

#endif
