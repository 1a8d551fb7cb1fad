/* SPDX-License-Identifier: GPL-2.0 */
/* Access to structures that are made of big-endian 32-bit words. */
#ifndef HCASIM_WIRE_FIELD_H
#define HCASIM_WIRE_FIELD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;

#define BIT(n)			(1ULL << (n))
#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))

/* Bits high to low of the word at a byte offset. */
#define FIELD(offset, high, low)	((offset) << 16 | (high) << 8 | (low))
#define FLAG(offset, bit)		((offset) << 16 | (bit) * 0x101)
#define WORD(offset)			FIELD(offset, 31, 0)

static inline u64 min(u64 a, u64 b)
{
	return a < b ? a : b;
}

static inline u32 get32(const u8 *base, size_t offset)
{
	const u8 *byte = base + offset;

	return (u32)byte[0] << 24 | (u32)byte[1] << 16 | (u32)byte[2] << 8 | byte[3];
}

static inline void put32(u8 *base, size_t offset, u32 value)
{
	u8 *byte = base + offset;

	byte[0] = value >> 24;
	byte[1] = value >> 16;
	byte[2] = value >> 8;
	byte[3] = value;
}

static inline u64 get64(const u8 *base, size_t offset)
{
	return (u64)get32(base, offset) << 32 | get32(base, offset + 4);
}

static inline void put64(u8 *base, size_t offset, u64 value)
{
	put32(base, offset, value >> 32);
	put32(base, offset + 4, value);
}

static inline u32 field_mask(u32 field)
{
	return BIT((field >> 8 & 31) + 1) - BIT(field & 31);
}

static inline u32 field_maximum(u32 field)
{
	return field_mask(field) >> (field & 31);
}

/* The field's bits where they stand in their word, as address fields need. */
static inline u32 get_unshifted(const u8 *base, u32 field)
{
	return get32(base, field >> 16) & field_mask(field);
}

static inline u32 get(const u8 *base, u32 field)
{
	return get_unshifted(base, field) >> (field & 31);
}

static inline void put(u8 *base, u32 field, u32 value)
{
	u32 mask = field_mask(field);

	put32(base, field >> 16,
	      (get32(base, field >> 16) & ~mask) | (value << (field & 31) & mask));
}

static inline void copy_field(u8 *to, const u8 *from, u32 field)
{
	put(to, field, get(from, field));
}

#endif
