// SPDX-License-Identifier: GPL-2.0
/*
 * A buffer is a list of pages. The start of a packet is copied; the pages with the rest go
 * to the network stack, and the buffer gets new ones.
 */

#include <linux/slab.h>
#include <net/page_pool/helpers.h>

#include "params.h"
#include "recv_ring.h"

/* A packet up to the first size is copied whole, and of a longer one its headers. */
#define IPOIB_COPY_WHOLE	256
#define IPOIB_COPY_HEADERS	128

static struct page *ipoib_alloc_page(struct ipoib_recv_ring *ring, u32 len, u64 *dma, gfp_t gfp)
{
	struct page *page = page_pool_alloc_pages(ring->pool, gfp);

	if (!page)
		return NULL;
	*dma = ib_dma_map_page(ring->pd->device, page, 0, len, DMA_FROM_DEVICE);
	if (!ib_dma_mapping_error(ring->pd->device, *dma))
		return page;
	page_pool_put_full_page(ring->pool, page, false);
	return NULL;
}

static int ipoib_fill_buffer(struct ipoib_recv_ring *ring, struct ipoib_recv_buffer *buffer)
{
	buffer->cqe.done = ring->done;
	buffer->wr = (struct ib_recv_wr){ .wr_cqe = &buffer->cqe, .sg_list = buffer->sges };
	for (unsigned int left = ring->buffer_size, i = 0; left; i++) {
		struct ib_sge *sge = &buffer->sges[i];

		sge->length = umin(left, PAGE_SIZE);
		sge->lkey = ring->pd->local_dma_lkey;
		buffer->pages[i] = ipoib_alloc_page(ring, sge->length, &sge->addr, GFP_KERNEL);
		if (!buffer->pages[i])
			return -ENOMEM;
		buffer->wr.num_sge++;
		left -= sge->length;
	}
	ipoib_return_buffer(ring, buffer);
	return 0;
}

int ipoib_post_buffers(struct ipoib_recv_ring *ring)
{
	struct ib_recv_wr *first = ring->unposted;

	if (!first)
		return 0;
	ring->unposted = NULL;
	return ring->srq ? ib_post_srq_recv(ring->srq, first, NULL) :
			   ib_post_recv(ring->qp, first, NULL);
}

/* On failure the owner stops the queue and calls ipoib_free_recv_ring(), as it does at the end. */
int ipoib_fill_recv_ring(struct ipoib_recv_ring *ring)
{
	struct page_pool_params params = { .nid = NUMA_NO_NODE, .napi = ring->napi };
	struct page_pool *pool = page_pool_create(&params);
	int err = 0;

	if (IS_ERR(pool))
		return PTR_ERR(pool);
	ring->pool = pool;
	ring->buffers = kvcalloc(ipoib_recv_queue_size, sizeof(*ring->buffers), GFP_KERNEL);
	if (!ring->buffers)
		return -ENOMEM;
	for (unsigned int i = 0; !err && i < ipoib_recv_queue_size; i++)
		err = ipoib_fill_buffer(ring, &ring->buffers[i]);
	return err ?: ipoib_post_buffers(ring);
}

/* NAPI is disabled, and the adapter has let go of the buffers. */
void ipoib_free_recv_ring(struct ipoib_recv_ring *ring)
{
	for (unsigned int i = 0; ring->buffers && i < ipoib_recv_queue_size; i++) {
		struct ipoib_recv_buffer *buffer = &ring->buffers[i];

		for (int j = 0; j < buffer->wr.num_sge; j++) {
			ib_dma_unmap_page(ring->pd->device, buffer->sges[j].addr,
					  buffer->sges[j].length, DMA_FROM_DEVICE);
			page_pool_put_full_page(ring->pool, buffer->pages[j], false);
		}
	}
	kvfree(ring->buffers);
	page_pool_destroy(ring->pool);
	*ring = (struct ipoib_recv_ring){};
}

/* Returns the buffer's first page, in which @len bytes can now be read. */
const void *ipoib_sync_received(struct ipoib_recv_ring *ring, struct ipoib_recv_buffer *buffer,
				unsigned int len)
{
	ib_dma_sync_single_for_cpu(ring->pd->device, buffer->sges->addr,
				   min(len, buffer->sges->length), DMA_FROM_DEVICE);
	return page_address(buffer->pages[0]);
}

static bool ipoib_move_pages(struct ipoib_recv_ring *ring, struct ipoib_recv_buffer *buffer,
			     struct sk_buff *skb, unsigned int start, unsigned int end)
{
	skb_mark_for_recycle(skb);
	for (unsigned int i = 0; start < end; i++) {
		unsigned int offset = offset_in_page(start);
		unsigned int len = umin(end - start, PAGE_SIZE - offset);
		struct ib_sge *sge = &buffer->sges[i];
		struct page *fresh;
		u64 dma;

		fresh = ipoib_alloc_page(ring, sge->length, &dma, GFP_ATOMIC | __GFP_NOWARN);
		if (!fresh)
			return false;
		ib_dma_unmap_page(ring->pd->device, sge->addr, sge->length, DMA_FROM_DEVICE);
		skb_add_rx_frag(skb, i, buffer->pages[i], offset, len, PAGE_SIZE);
		buffer->pages[i] = fresh;
		sge->addr = dma;
		start += len;
	}
	return true;
}

/*
 * Makes a packet of the bytes from @start, which is the encapsulation header, to @end.
 * It begins with a hard header. The buffer stays complete, even if NULL is returned.
 */
struct sk_buff *ipoib_take_packet(struct ipoib_recv_ring *ring, struct ipoib_recv_buffer *buffer,
				  unsigned int start, unsigned int end)
{
	unsigned int copied = end - start <= IPOIB_COPY_WHOLE ? end - start : IPOIB_COPY_HEADERS;
	struct sk_buff *skb = napi_alloc_skb(ring->napi, INFINIBAND_ALEN + copied + NET_IP_ALIGN);

	if (!skb)
		return NULL;
	/* The hard header's length is a multiple of 4, unlike Ethernet's. */
	skb_reserve(skb, NET_IP_ALIGN);
	__skb_put_zero(skb, INFINIBAND_ALEN);
	__skb_put_data(skb, page_address(buffer->pages[0]) + start, copied);
	ib_dma_sync_single_for_device(ring->pd->device, buffer->sges->addr, start + copied,
				      DMA_FROM_DEVICE);
	if (start + copied == end || ipoib_move_pages(ring, buffer, skb, start + copied, end))
		return skb;
	kfree_skb(skb);
	return NULL;
}
