// SPDX-License-Identifier: GPL-2.0
/* One CQ and one NAPI context serve the UD QP and all inbound connections. */

#include <net/busy_poll.h>

#include "receive.h"

#define IPOIB_POLL_BATCH	8

static struct ipoib_recv_buffer *ipoib_buffer_of(const struct ib_wc *wc)
{
	return container_of(wc->wr_cqe, struct ipoib_recv_buffer, cqe);
}

static void ipoib_deliver(struct ipoib_interface *iface, struct ipoib_recv_ring *ring,
			  const struct ib_wc *wc, unsigned int start, u8 pkt_type)
{
	struct net_device *dev = iface->dev;
	struct sk_buff *skb;

	if (unlikely(wc->byte_len < start + IPOIB_ENCAP_LEN || wc->byte_len > ring->buffer_size)) {
		dev->stats.rx_errors++;
		dev->stats.rx_length_errors++;
		return;
	}
	skb = ipoib_take_packet(ring, ipoib_buffer_of(wc), start, wc->byte_len);
	if (unlikely(!skb)) {
		dev->stats.rx_dropped++;
		return;
	}

	skb->protocol = ((struct ipoib_hard_header *)skb->data)->encap.proto;
	skb->pkt_type = pkt_type;
	skb_reset_mac_header(skb);
	__skb_pull(skb, sizeof(struct ipoib_hard_header));
	dev->stats.rx_packets++;
	dev->stats.rx_bytes += skb->len;
	dev->stats.multicast += pkt_type == PACKET_MULTICAST;
	if (iface->skips_gro) {
		skb_mark_napi_id(skb, &iface->napi);
		netif_receive_skb(skb);
	} else {
		napi_gro_receive(&iface->napi, skb);
	}
}

static u8 ipoib_packet_type(const struct ipoib_interface *iface, const struct ib_wc *wc,
			    const struct ib_grh *grh)
{
	if (!(wc->wc_flags & IB_WC_GRH) || grh->dgid.raw[0] != IB_MGID_PREFIX)
		return PACKET_HOST;
	return memcmp(&grh->dgid, &iface->group.mgid, sizeof(grh->dgid)) ? PACKET_MULTICAST :
									   PACKET_BROADCAST;
}

void ipoib_ud_recv_done(struct ib_cq *cq, struct ib_wc *wc)
{
	struct ipoib_interface *iface = cq->cq_context;
	struct ipoib_recv_ring *ring = &iface->ud_buffers;
	const struct ib_grh *grh;

	if (unlikely(wc->status == IB_WC_WR_FLUSH_ERR)) {
		ipoib_restart_link(iface);
		return;
	}
	ipoib_return_buffer(ring, ipoib_buffer_of(wc));
	if (unlikely(wc->status != IB_WC_SUCCESS)) {
		iface->dev->stats.rx_errors++;
		return;
	}
	/* An adapter loops multicast back to the sender. */
	if (wc->slid == iface->port.lid && wc->src_qp == wc->qp->qp_num)
		return;

	grh = ipoib_sync_received(ring, ipoib_buffer_of(wc), wc->byte_len);
	ipoib_deliver(iface, ring, wc, sizeof(*grh), ipoib_packet_type(iface, wc, grh));
}

/* The QP's context counts how long the connection has been idle. */
void ipoib_rc_recv_done(struct ib_cq *cq, struct ib_wc *wc)
{
	struct ipoib_interface *iface = cq->cq_context;
	struct ipoib_recv_ring *ring = &iface->rc_buffers;

	ipoib_return_buffer(ring, ipoib_buffer_of(wc));
	if (unlikely(wc->status != IB_WC_SUCCESS)) {
		iface->dev->stats.rx_errors += wc->status != IB_WC_WR_FLUSH_ERR;
		return;
	}
	atomic_set(wc->qp->qp_context, 0);
	ipoib_sync_received(ring, ipoib_buffer_of(wc), wc->byte_len);
	ipoib_deliver(iface, ring, wc, 0, PACKET_HOST);
}

int ipoib_poll(struct napi_struct *napi, int budget)
{
	struct ipoib_interface *iface = container_of(napi, struct ipoib_interface, napi);
	struct ib_cq *cq = iface->recv_cq;
	struct ib_wc wcs[IPOIB_POLL_BATCH];
	int done = 0, count;

	if (!budget)
		return 0;
	do {
		count = max(ib_poll_cq(cq, min(budget - done, IPOIB_POLL_BATCH), wcs), 0);
		/* A lone packet has nothing to be merged with. */
		iface->skips_gro = count == 1 && !done && iface->gro_is_empty;
		for (int i = 0; i < count; i++)
			wcs[i].wr_cqe->done(cq, &wcs[i]);
		done += count;
	} while (count == IPOIB_POLL_BATCH && done < budget);

	if (ipoib_post_buffers(&iface->ud_buffers) ||
	    (READ_ONCE(iface->has_rc_buffers) && ipoib_post_buffers(&iface->rc_buffers)))
		ipoib_restart_link(iface);
	/* Another CPU may be polling as soon as napi_complete_done() has flushed. */
	iface->gro_is_empty = done < budget && !napi_gro_timeout(napi) &&
			      !test_bit(NAPI_STATE_IN_BUSY_POLL, &napi->state);
	if (done < budget && napi_complete_done(napi, done) &&
	    ib_req_notify_cq(cq, IB_CQ_NEXT_COMP | IB_CQ_REPORT_MISSED_EVENTS) > 0)
		napi_schedule(napi);
	return done;
}

void ipoib_recv_interrupt(struct ib_cq *cq, void *context)
{
	napi_schedule(&((struct ipoib_interface *)context)->napi);
}
