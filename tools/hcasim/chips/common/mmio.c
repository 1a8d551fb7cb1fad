// SPDX-License-Identifier: GPL-2.0
/* Rules for register accesses. */
#include "mmio.h"
#include "state.h"

/* Configuration words that give access to the chip's internal registers. */
#define CONFIG_GATEWAY		0x58
#define CONFIG_GATEWAY_SIZE	8

bool access_is_legal(struct hcasim *hca, enum hcasim_bar bar, u32 offset, unsigned int size)
{
	if (bar == HCASIM_BAR_DDR || ((size == 4 || size == 8) && !(offset % size)))
		return true;
	violation(hca, "%u-byte access to BAR%d + %#x", size, bar, offset);
	return false;
}

void registers_check_config_write(struct hcasim *hca, u32 offset)
{
	if (within(offset, CONFIG_GATEWAY, CONFIG_GATEWAY_SIZE))
		violation(hca, "write to the reserved configuration word %#x", offset);
}

/* Takes a word for a UAR.  Returns true, and the doorbell, if it is the second of one. */
bool doorbell_collect(struct hcasim *hca, u32 uar, u32 offset, u32 value, bool starts_doorbell,
		      u8 *doorbell)
{
	struct half_doorbell *held = &chip_state(hca)->half_doorbells[uar];
	bool completes = held->offset && offset == held->offset + 4;

	if (!held->offset && starts_doorbell) {
		*held = (struct half_doorbell) { offset, value };
		return false;
	}

	if (!completes)
		violation(hca, "write to %#x of UAR %u is no doorbell, or splits one", offset, uar);
	put32(doorbell, 0, held->word);
	put32(doorbell, 4, value);
	held->offset = 0;
	return completes;
}
