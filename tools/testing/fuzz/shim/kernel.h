/* SPDX-License-Identifier: GPL-2.0 */
/* As much of the kernel's headers as the parsers use, for a little-endian host */
#ifndef FUZZ_SHIM_KERNEL_H
#define FUZZ_SHIM_KERNEL_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef uint8_t u8, __u8;
typedef uint16_t u16, __u16, __be16;
typedef uint32_t u32, __u32, __be32;
typedef uint64_t u64, __u64, __be64;
typedef unsigned int gfp_t;

enum { AF_INET = 2, AF_INET6 = 10 };

struct in_addr { u32 s_addr; };
struct in6_addr { u8 s6_addr[16]; };
struct sockaddr { u16 sa_family; };
struct sockaddr_in { u16 sin_family, sin_port; struct in_addr sin_addr; };
struct sockaddr_in6 {
	u16 sin6_family, sin6_port;
	u32 sin6_flowinfo;
	struct in6_addr sin6_addr;
	u32 sin6_scope_id;
};

#define __LITTLE_ENDIAN	1234
#define HZ		100

#define U8_MAX		UINT8_MAX
#define U64_MAX		UINT64_MAX
#define SZ_64M		(64 << 20)

#define __packed	__attribute__((packed))
#define __aligned(n)	__attribute__((aligned(n)))

#undef static_assert
#define static_assert(condition, ...)	_Static_assert(condition, #condition)

#define offsetofend(type, member)	(offsetof(type, member) + sizeof(((type *)0)->member))
#define container_of(ptr, type, member)	((type *)((void *)(ptr) - offsetof(type, member)))
#define DECLARE_FLEX_ARRAY(type, name)	type name[]
#define DECLARE_BITMAP(name, bits)	unsigned long name[((bits) + 63) / 64]

#define EXPORT_SYMBOL_GPL(symbol)

#define likely(condition)	(condition)
#define unlikely(condition)	(condition)

#define min(a, b)		((a) < (b) ? (a) : (b))
#define clamp(value, low, high)	((value) < (low) ? (low) : min(value, high))

#define cpu_to_be16(value)	__builtin_bswap16(value)
#define cpu_to_be32(value)	__builtin_bswap32(value)
#define be16_to_cpu(value)	__builtin_bswap16(value)
#define be32_to_cpu(value)	__builtin_bswap32(value)
#define be64_to_cpu(value)	__builtin_bswap64(value)
#define swahw32(value)		__builtin_rotateleft32(value, 16)

#define BIT(n)			(1UL << (n))
#define GENMASK(high, low)	(~0UL << (low) & ~0UL >> (63 - (high)))
#define FIELD_GET(mask, value)	(((value) & (mask)) >> __builtin_ctzl(mask))
#define FIELD_PREP(mask, value)	((unsigned long)(value) << __builtin_ctzl(mask) & (mask))
#define be32_get_bits(value, mask)	FIELD_GET(mask, be32_to_cpu(value))

#define get_unaligned(ptr)	(((const struct { typeof(*(ptr)) value; } __packed *)(ptr))->value)
#define get_unaligned_be16(ptr)	be16_to_cpu(get_unaligned((const __be16 *)(ptr)))
#define get_unaligned_be32(ptr)	be32_to_cpu(get_unaligned((const __be32 *)(ptr)))
#define get_unaligned_be64(ptr)	be64_to_cpu(get_unaligned((const __be64 *)(ptr)))
#define get_unaligned_be24(ptr)	((ptr)[0] << 16 | get_unaligned_be16((ptr) + 1))

#endif
