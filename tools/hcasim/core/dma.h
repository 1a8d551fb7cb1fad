/* SPDX-License-Identifier: GPL-2.0 */
/* DMA on the PCI bus.  A failure is logged as a violation. */
#ifndef HCASIM_CORE_DMA_H
#define HCASIM_CORE_DMA_H

#include "hca.h"

bool dma_read(struct hcasim *hca, u64 address, void *data, size_t length);
bool dma_write(struct hcasim *hca, u64 address, const void *data, size_t length);

#endif
