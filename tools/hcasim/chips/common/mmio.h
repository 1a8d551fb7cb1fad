/* SPDX-License-Identifier: GPL-2.0 */
/* Rules for register accesses. */
#ifndef HCASIM_COMMON_MMIO_H
#define HCASIM_COMMON_MMIO_H

#include "core/hca.h"

#define DOORBELL_SIZE 8

static inline bool within(u32 offset, u32 start, u32 size)
{
	return offset - start < size;
}

/* Shifts a 32-bit write to its place in a 64-bit register. */
static inline u64 word_of_u64(u32 offset, u32 value)
{
	return offset % 8 ? value : (u64)value << 32;
}

bool access_is_legal(struct hcasim *hca, enum hcasim_bar bar, u32 offset, unsigned int size);
void registers_check_config_write(struct hcasim *hca, u32 offset);
bool doorbell_collect(struct hcasim *hca, u32 uar, u32 offset, u32 value, bool starts_doorbell,
		      u8 *doorbell);

#endif
