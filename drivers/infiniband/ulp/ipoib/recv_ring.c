// SPDX-License-Identifier: GPL-2.0
/*
 * A buffer is a list of pages. The start of a packet is copied; the pages with the rest go
 * to the network stack, and the buffer gets new ones. The page pool keeps them mapped.
 */

#include <linux/slab.h>
#include <net/page_pool/helpers.h>

#include "params.h"
#include "recv_ring.h"

/* A packet up to the first size is copied whole, and of a longer one its headers. */
#define IPOIB_COPY_WHOLE	256
#define IPOIB_COPY_HEADERS	128

/* Buffers are posted again once this share of the queue has been used. */
#define IPOIB_REPOST_SHARE	16

static int ipoib_fill_buffer(struct ipoib_recv_ring *ring, struct ipoib_recv_buffer *buffer)
{
	buffer->cqe.done = ring->done;
	buffer->wr = (struct ib_recv_wr){ .wr_cqe = &buffer->cqe, .sg_list = buffer->sges };
	for (unsigned int left = ring->buffer_size, i = 0; left; i++) {
		struct ib_sge *sge = &buffer->sges[i];

		sge->length = umin(left, PAGE_SIZE);
		sge->lkey = ring->pd->local_dma_lkey;
		buffer->pages[i] = page_pool_alloc_pages(ring->pool, GFP_KERNEL);
		if (!buffer->pages[i])
			return -ENOMEM;
		sge->addr = page_pool_get_dma_addr(buffer->pages[i]);
		buffer->wr.num_sge++;
		left -= sge->length;
	}
	ipoib_return_buffer(ring, buffer);
	return 0;
}

int ipoib_post_buffers(struct ipoib_recv_ring *ring)
{
	struct ib_recv_wr *first = ring->unposted;

	if (ring->nr_unposted * IPOIB_REPOST_SHARE < ipoib_recv_queue_size)
		return 0;
	ring->unposted = NULL;
	ring->nr_unposted = 0;
	return ring->srq ? ib_post_srq_recv(ring->srq, first, NULL) :
			   ib_post_recv(ring->qp, first, NULL);
}

/* On failure the owner stops the queue and calls ipoib_free_recv_ring(), as it does at the end. */
int ipoib_fill_recv_ring(struct ipoib_recv_ring *ring)
{
	struct page_pool_params params = {
		.flags = PP_FLAG_DMA_MAP | PP_FLAG_DMA_SYNC_DEV,
		.nid = NUMA_NO_NODE,
		.dev = ring->pd->device->dma_device,
		.napi = ring->napi,
		.dma_dir = DMA_FROM_DEVICE,
		.max_len = PAGE_SIZE,
	};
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

		for (int j = 0; j < buffer->wr.num_sge; j++)
			page_pool_put_full_page(ring->pool, buffer->pages[j], false);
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
		struct page *fresh = page_pool_dev_alloc_pages(ring->pool);
		struct ib_sge *sge = &buffer->sges[i];

		if (!fresh)
			return false;
		ib_dma_sync_single_for_cpu(ring->pd->device, sge->addr + offset, len,
					   DMA_FROM_DEVICE);
		skb_add_rx_frag(skb, i, buffer->pages[i], offset, len, PAGE_SIZE);
		buffer->pages[i] = fresh;
		sge->addr = page_pool_get_dma_addr(fresh);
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
