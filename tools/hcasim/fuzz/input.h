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

static inline bool rarely(struct input *input)
{
	return take(input, 1) >= 0xe0;
}

static inline u32 spoil(struct input *input, u32 value)
{
	switch (take(input, 1) % 5) {
	case 0:
		return value ^ BIT(take(input, 1) % 32);
	case 1:
		return value + (u32)(int8_t)take(input, 1);
	case 2:
		return value | take(input, 1) << take(input, 1) % 32;
	case 3:
		return take(input, 1) % 2 ? UINT32_MAX : 0;
	default:
		return take(input, 4);
	}
}

static inline u32 usually(struct input *input, u32 value)
{
	return rarely(input) ? spoil(input, value) : value;
}

static inline void spoil_word(struct input *input, u8 *bytes, size_t size)
{
	size_t at = take(input, 1) % (size / 4) * 4;

	put32(bytes, at, spoil(input, get32(bytes, at)));
}

#endif
