/* SPDX-License-Identifier: GPL-2.0 */
/* DMA mappings for an adapter. Include <rdma/ib_verbs.h> to get this. */
#ifndef _RDMA_IB_DMA_H
#define _RDMA_IB_DMA_H

#include <linux/dma-mapping.h>
#include <rdma/ib_device.h>

static inline u64 ib_dma_map_single(struct ib_device *device, void *buf, size_t size,
				    enum dma_data_direction dir)
{
	return dma_map_single(device->dma_device, buf, size, dir);
}

static inline int ib_dma_mapping_error(struct ib_device *device, u64 addr)
{
	return dma_mapping_error(device->dma_device, addr);
}

static inline void ib_dma_unmap_single(struct ib_device *device, u64 addr, size_t size,
				       enum dma_data_direction dir)
{
	dma_unmap_single(device->dma_device, addr, size, dir);
}

static inline int ib_dma_map_sg(struct ib_device *device, struct scatterlist *sg, int nents,
				enum dma_data_direction dir)
{
	return dma_map_sg(device->dma_device, sg, nents, dir);
}

static inline void ib_dma_unmap_sg(struct ib_device *device, struct scatterlist *sg, int nents,
				   enum dma_data_direction dir)
{
	dma_unmap_sg(device->dma_device, sg, nents, dir);
}

static inline void ib_dma_sync_single_for_cpu(struct ib_device *device, u64 addr, size_t size,
					      enum dma_data_direction dir)
{
	dma_sync_single_for_cpu(device->dma_device, addr, size, dir);
}

static inline void ib_dma_sync_single_for_device(struct ib_device *device, u64 addr, size_t size,
						 enum dma_data_direction dir)
{
	dma_sync_single_for_device(device->dma_device, addr, size, dir);
}

#endif
