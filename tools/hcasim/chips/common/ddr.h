/* SPDX-License-Identifier: GPL-2.0 */
/* Addresses in on-board memory. */
#ifndef HCASIM_COMMON_DDR_H
#define HCASIM_COMMON_DDR_H

#include "core/hca.h"

u8 *ddr_at(const struct hcasim *hca, u64 address, u64 length);
bool ddr_or_dma_read(struct hcasim *hca, u64 address, void *data, size_t length);

#endif
