/* SPDX-License-Identifier: GPL-2.0 */
/* DMA mappings for an adapter. Include <rdma/ib_verbs.h> to get this. */
#ifndef _RDMA_IB_DMA_H
#define _RDMA_IB_DMA_H

#include <linux/dma-mapping.h>
#include <rdma/ib_device.h>

/**
 * ib_dma_map_single() - map a buffer for an adapter
 * @device: the adapter
 * @buf: memory that suits dma_map_single()
 * @size: in bytes
 * @dir: which way the data goes
 *
 * Return: the address for an &struct ib_sge. Check it with ib_dma_mapping_error().
 */
static inline u64 ib_dma_map_single(struct ib_device *device, void *buf, size_t size,
				    enum dma_data_direction dir)
{
	return dma_map_single(device->dma_device, buf, size, dir);
}

/**
 * ib_dma_mapping_error() - check the result of ib_dma_map_single()
 * @device: the adapter
 * @addr: the result
 *
 * Return: non-zero if the mapping failed.
 */
static inline int ib_dma_mapping_error(struct ib_device *device, u64 addr)
{
	return dma_mapping_error(device->dma_device, addr);
}

/**
 * ib_dma_unmap_single() - undo ib_dma_map_single()
 * @device: the adapter
 * @addr: the mapping
 * @size: as it was mapped
 * @dir: as it was mapped
 */
static inline void ib_dma_unmap_single(struct ib_device *device, u64 addr, size_t size,
				       enum dma_data_direction dir)
{
	dma_unmap_single(device->dma_device, addr, size, dir);
}

/**
 * ib_dma_map_page() - map part of a page for an adapter
 * @device: the adapter
 * @page: the page
 * @offset: where the part starts
 * @size: in bytes
 * @dir: which way the data goes
 *
 * Return: the address for an &struct ib_sge. Check it with ib_dma_mapping_error().
 */
static inline u64 ib_dma_map_page(struct ib_device *device, struct page *page,
				  unsigned long offset, size_t size, enum dma_data_direction dir)
{
	return dma_map_page(device->dma_device, page, offset, size, dir);
}

/**
 * ib_dma_unmap_page() - undo ib_dma_map_page()
 * @device: the adapter
 * @addr: the mapping
 * @size: as it was mapped
 * @dir: as it was mapped
 */
static inline void ib_dma_unmap_page(struct ib_device *device, u64 addr, size_t size,
				     enum dma_data_direction dir)
{
	dma_unmap_page(device->dma_device, addr, size, dir);
}

/**
 * ib_dma_map_sg() - map a scatterlist for an adapter
 * @device: the adapter
 * @sg: the list
 * @nents: its length
 * @dir: which way the data goes
 *
 * Return: the number of DMA segments, which may be below @nents, or 0 on failure.
 */
static inline int ib_dma_map_sg(struct ib_device *device, struct scatterlist *sg, int nents,
				enum dma_data_direction dir)
{
	return dma_map_sg(device->dma_device, sg, nents, dir);
}

/**
 * ib_dma_unmap_sg() - undo ib_dma_map_sg()
 * @device: the adapter
 * @sg: the list
 * @nents: the length that was passed to ib_dma_map_sg(), not its result
 * @dir: as it was mapped
 */
static inline void ib_dma_unmap_sg(struct ib_device *device, struct scatterlist *sg, int nents,
				   enum dma_data_direction dir)
{
	dma_unmap_sg(device->dma_device, sg, nents, dir);
}

/**
 * ib_dma_sync_single_for_cpu() - hand a mapped buffer to the CPU
 * @device: the adapter
 * @addr: the start of the range, within a mapping
 * @size: in bytes
 * @dir: as it was mapped
 */
static inline void ib_dma_sync_single_for_cpu(struct ib_device *device, u64 addr, size_t size,
					      enum dma_data_direction dir)
{
	dma_sync_single_for_cpu(device->dma_device, addr, size, dir);
}

/**
 * ib_dma_sync_single_for_device() - hand a mapped buffer back to the adapter
 * @device: the adapter
 * @addr: the start of the range, within a mapping
 * @size: in bytes
 * @dir: as it was mapped
 */
static inline void ib_dma_sync_single_for_device(struct ib_device *device, u64 addr, size_t size,
						 enum dma_data_direction dir)
{
	dma_sync_single_for_device(device->dma_device, addr, size, dir);
}

#endif
