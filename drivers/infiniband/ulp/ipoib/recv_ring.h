/* SPDX-License-Identifier: GPL-2.0 */
/* The buffers of a receive queue or an SRQ. Once it is filled, only NAPI uses it. */
#ifndef IPOIB_RECV_RING_H
#define IPOIB_RECV_RING_H

#include <linux/netdevice.h>

#include "wire.h"

#define IPOIB_MAX_RECV_PAGES	DIV_ROUND_UP(IPOIB_CONNECTED_MTU + IPOIB_ENCAP_LEN, PAGE_SIZE)

struct ipoib_recv_buffer {
	struct ib_cqe cqe;
	struct ib_recv_wr wr;
	struct page *pages[IPOIB_MAX_RECV_PAGES];
	struct ib_sge sges[IPOIB_MAX_RECV_PAGES];
};

struct ipoib_recv_ring {
	/* Set by the owner */
	struct napi_struct *napi;
	struct ib_pd *pd;
	struct ib_qp *qp;		/* or else */
	struct ib_srq *srq;
	unsigned int buffer_size;
	void (*done)(struct ib_cq *cq, struct ib_wc *wc);

	struct page_pool *pool;
	struct ipoib_recv_buffer *buffers;
	struct ib_recv_wr *unposted;
	unsigned int nr_unposted;
};

int ipoib_fill_recv_ring(struct ipoib_recv_ring *ring);
void ipoib_free_recv_ring(struct ipoib_recv_ring *ring);
const void *ipoib_sync_received(struct ipoib_recv_ring *ring, struct ipoib_recv_buffer *buffer,
				unsigned int len);
struct sk_buff *ipoib_take_packet(struct ipoib_recv_ring *ring, struct ipoib_recv_buffer *buffer,
				  unsigned int start, unsigned int end);
int ipoib_post_buffers(struct ipoib_recv_ring *ring);

/* It is posted with the others of its batch. */
static inline void ipoib_return_buffer(struct ipoib_recv_ring *ring,
				       struct ipoib_recv_buffer *buffer)
{
	buffer->wr.next = ring->unposted;
	ring->unposted = &buffer->wr;
	ring->nr_unposted++;
}

#endif
