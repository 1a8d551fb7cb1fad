// SPDX-License-Identifier: GPL-2.0
/* DMA on the PCI bus. */
#include <inttypes.h>

#include "dma.h"
#include "hca.h"

static bool dma_failed(struct hcasim *hca, const char *direction, u64 address, size_t length)
{
	violation(hca, "DMA %s of %zu bytes at %#" PRIx64 " %s", direction, length, address,
		  hca->host->is_bus_master(hca->opaque) ? "was refused by the bus" :
							  "with bus mastering off");
	return false;
}

bool dma_read(struct hcasim *hca, u64 address, void *data, size_t length)
{
	return (hca->host->is_bus_master(hca->opaque) &&
		hca->host->dma_read(hca->opaque, address, data, length)) ||
	       dma_failed(hca, "read", address, length);
}

bool dma_write(struct hcasim *hca, u64 address, const void *data, size_t length)
{
	return (hca->host->is_bus_master(hca->opaque) &&
		hca->host->dma_write(hca->opaque, address, data, length)) ||
	       dma_failed(hca, "write", address, length);
}
