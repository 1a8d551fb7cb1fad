// SPDX-License-Identifier: GPL-2.0
/* Addresses in on-board memory, which only Tavor mode has. */
#include <string.h>

#include "core/dma.h"

#include "ddr.h"
#include "state.h"

static bool ddr_contains(const struct hcasim *hca, u64 address, u64 length, u64 limit)
{
	u64 offset = address - chip_state(hca)->ddr_start;

	return firmware_of(hca)->ddr && chip_state(hca)->stage != STAGE_BOOTED &&
	       offset <= limit && length <= limit - offset;
}

/* NULL outside the part that firmware leaves to the driver. */
u8 *ddr_at(const struct hcasim *hca, u64 address, u64 length)
{
	if (!ddr_contains(hca, address, length, DDR_FOR_DRIVER))
		return NULL;
	return firmware_of(hca)->ddr + (address - chip_state(hca)->ddr_start);
}

/* An address in the adapter's own BAR never reaches the bus. */
bool ddr_or_dma_read(struct hcasim *hca, u64 address, void *data, size_t length)
{
	const u8 *own = hca->chip->hides_ddr ? NULL : ddr_at(hca, address, length);

	if (own)
		return memcpy(data, own, length);
	return dma_read(hca, address, data, length);
}
