// SPDX-License-Identifier: GPL-2.0
/* Posting packets to a QP, and freeing them when they have been sent */

#include <linux/slab.h>

#include "params.h"
#include "send_ring.h"

#define IPOIB_COPY_SIZE		256
#define IPOIB_COPIES		64
#define IPOIB_MAX_UNSIGNALED	(IPOIB_COPIES / 2)
#define IPOIB_MAX_UNREAPED	4
#define IPOIB_REAP_BATCH	8
#define IPOIB_REAP_DELAY	(HZ / 10)

/* Where the encapsulation header starts */
#define IPOIB_PAYLOAD		offsetof(struct ipoib_hard_header, encap)

struct ipoib_send_entry {
	struct sk_buff *skb;		/* NULL if it was copied */
	unsigned int num_sge;
};

static struct ib_sge *ipoib_sges_at(const struct ipoib_send_ring *ring, unsigned int position)
{
	return ring->sges + (position & (ring->size - 1)) * ring->max_sge;
}

static void ipoib_unmap_packet(struct ib_device *ca, const struct ib_sge *sges, unsigned int count)
{
	ib_dma_unmap_single(ca, sges->addr, sges->length, DMA_TO_DEVICE);
	for (unsigned int i = 1; i < count; i++)
		ib_dma_unmap_page(ca, sges[i].addr, sges[i].length, DMA_TO_DEVICE);
}

/* Returns the number of entries, or 0 on failure. */
static unsigned int ipoib_map_packet(struct ipoib_send_ring *ring, struct sk_buff *skb,
				     struct ib_sge *sges)
{
	u32 lkey = ring->qp->pd->local_dma_lkey;
	struct ib_device *ca = ring->qp->device;
	unsigned int count = 1;

	if (skb_shinfo(skb)->nr_frags >= ring->max_sge && skb_linearize(skb))
		return 0;
	sges->length = skb_headlen(skb) - IPOIB_PAYLOAD;
	sges->lkey = lkey;
	sges->addr = ib_dma_map_single(ca, skb->data + IPOIB_PAYLOAD, sges->length, DMA_TO_DEVICE);
	if (ib_dma_mapping_error(ca, sges->addr))
		return 0;

	for (int i = 0; i < skb_shinfo(skb)->nr_frags; i++) {
		const skb_frag_t *frag = &skb_shinfo(skb)->frags[i];
		struct ib_sge *sge = &sges[count];

		/* A length of 0 means 2 GiB to an adapter. */
		sge->length = skb_frag_size(frag);
		if (!sge->length)
			continue;
		sge->lkey = lkey;
		sge->addr = ib_dma_map_page(ca, skb_frag_page(frag), skb_frag_off(frag),
					    sge->length, DMA_TO_DEVICE);
		if (ib_dma_mapping_error(ca, sge->addr)) {
			ipoib_unmap_packet(ca, sges, count);
			return 0;
		}
		count++;
	}
	return count;
}

static bool ipoib_copy_packet(struct ipoib_send_ring *ring, const struct sk_buff *skb,
			      struct ib_sge *sge)
{
	unsigned int offset = ring->copies_head % IPOIB_COPIES * IPOIB_COPY_SIZE;
	unsigned int len = skb->len - IPOIB_PAYLOAD;

	if (len > IPOIB_COPY_SIZE || ring->copies_head - ring->copies_tail == IPOIB_COPIES ||
	    skb_copy_bits(skb, IPOIB_PAYLOAD, ring->copies + offset, len))
		return false;
	*sge = (struct ib_sge){ ring->copies_dma + offset, len, ring->qp->pd->local_dma_lkey };
	ib_dma_sync_single_for_device(ring->qp->device, sge->addr, len, DMA_TO_DEVICE);
	return true;
}

/* Keeps the sk_buff for a packet that is yet to arrive. Only netpoll sends with interrupts off. */
static void ipoib_consume_packet(struct sk_buff *skb)
{
	napi_consume_skb(skb, !irqs_disabled());
}

static void ipoib_free_sent(struct ipoib_send_ring *ring, struct ib_device *ca, unsigned int end)
{
	for (; ring->tail != end; ring->tail++) {
		struct ipoib_send_entry *entry = &ring->entries[ring->tail & (ring->size - 1)];

		if (!entry->skb) {
			ring->copies_tail++;
			continue;
		}
		ipoib_unmap_packet(ca, ipoib_sges_at(ring, ring->tail), entry->num_sge);
		ipoib_consume_packet(entry->skb);
	}
}

/* A completion stands for the unsignalled requests before it too. */
static void ipoib_send_done(struct ipoib_send_ring *ring, const struct ib_wc *wc)
{
	unsigned int position = wc->wr_id;

	if (position - ring->tail >= ring->head - ring->tail)
		return;
	ipoib_free_sent(ring, ring->cq->device, position + 1);
	if (likely(wc->status == IB_WC_SUCCESS))
		return;

	DEV_STATS_INC(ring->dev, tx_errors);
	if (wc->status != IB_WC_WR_FLUSH_ERR && net_ratelimit())
		netdev_notice(ring->dev, "a send on QP 0x%x failed: %s\n", ring->qp->qp_num,
			      ib_wc_status_msg(wc->status));
	/* The owner may be posting, and so is told by the work that the error has raised. */
	ring->has_error = true;
}

/* Nothing is posted while the lock is held, so the loop ends. */
static void ipoib_reap(struct ipoib_send_ring *ring)
{
	struct ib_wc wcs[IPOIB_REAP_BATCH];
	int count;

	do {
		count = ib_poll_cq(ring->cq, ARRAY_SIZE(wcs), wcs);
		for (int i = 0; i < count; i++)
			ipoib_send_done(ring, &wcs[i]);
	} while (count == ARRAY_SIZE(wcs));
}

static bool ipoib_awaits_completion(const struct ipoib_send_ring *ring)
{
	return ring->head - ring->tail > ring->unsignaled;
}

/*
 * A packet that finds the ring idle leaves at once, so its socket need not wait for it and
 * a later packet can free it. Only a backlog is worth an interrupt.
 */
static void ipoib_plan_reaping(struct ipoib_send_ring *ring, struct sk_buff *skb)
{
	bool is_due = ring->head - ring->tail >= min(ring->size / 4, IPOIB_MAX_UNREAPED);

	if (is_due && ipoib_awaits_completion(ring))
		ipoib_reap(ring);
	if ((is_due && ipoib_awaits_completion(ring)) || skb_zcopy(skb)) {
		ring->is_armed = true;
		ib_req_notify_cq(ring->cq, IB_CQ_NEXT_COMP);
		return;
	}
	skb_orphan(skb);
	queue_delayed_work(system_bh_wq, &ring->reap_work, IPOIB_REAP_DELAY);
}

/* Consumes the packet, which starts with its hard header. @wr has only its destination set. */
void ipoib_post_packet(struct ipoib_send_ring *ring, struct ib_send_wr *wr, struct sk_buff *skb)
{
	struct ib_sge *sges = ipoib_sges_at(ring, ring->head);
	struct net_device *dev = ring->dev;
	bool is_copy, is_signaled;

	if (unlikely(ipoib_ring_is_full(ring)))
		goto drop;
	is_copy = ipoib_copy_packet(ring, skb, sges);
	wr->num_sge = is_copy ? 1 : ipoib_map_packet(ring, skb, sges);
	if (unlikely(!wr->num_sge))
		goto drop;

	is_signaled = !is_copy || ring->unsignaled + 1 >= min(ring->size / 2, IPOIB_MAX_UNSIGNALED);
	wr->wr_id = ring->head;
	wr->sg_list = sges;
	wr->opcode = IB_WR_SEND;
	wr->send_flags = is_signaled ? IB_SEND_SIGNALED : 0;
	skb_tx_timestamp(skb);
	if (is_signaled && !ring->is_armed)
		ipoib_plan_reaping(ring, skb);
	if (unlikely(ib_post_send(ring->qp, wr, NULL))) {
		if (!is_copy)
			ipoib_unmap_packet(ring->qp->device, sges, wr->num_sge);
		goto drop;
	}

	ring->entries[ring->head++ & (ring->size - 1)] =
		(struct ipoib_send_entry){ is_copy ? NULL : skb, wr->num_sge };
	ring->unsignaled = is_signaled ? 0 : ring->unsignaled + 1;
	dev->stats.tx_packets++;
	dev->stats.tx_bytes += skb->len - IPOIB_PAYLOAD;
	if (is_copy) {
		ring->copies_head++;
		ipoib_consume_packet(skb);
	}
	return;
drop:
	ipoib_drop_packet(dev, skb);
}

static void ipoib_reap_work(struct work_struct *work)
{
	struct ipoib_send_ring *ring = container_of(work, struct ipoib_send_ring, reap_work.work);
	enum ib_cq_notify_flags flags;

	guard(ipoib_tx)(ring->dev);
	do {
		ipoib_reap(ring);
		ring->is_armed = ipoib_awaits_completion(ring);
		/* An error counts as solicited. */
		flags = ring->is_armed ? IB_CQ_NEXT_COMP : IB_CQ_SOLICITED;
	} while (ib_req_notify_cq(ring->cq, flags | IB_CQ_REPORT_MISSED_EVENTS) > 0);
	if (ring->has_error)
		ring->has_failed(ring);
	ring->has_error = false;
	if (ring->head - ring->tail <= ring->size / 2)
		ring->has_room(ring);
}

static void ipoib_send_interrupt(struct ib_cq *cq, void *context)
{
	mod_delayed_work(system_bh_wq, &((struct ipoib_send_ring *)context)->reap_work, 0);
}

static void ipoib_free_send_buffers(struct ipoib_send_ring *ring)
{
	kfree(ring->copies);
	kvfree(ring->sges);
	kvfree(ring->entries);
}

/* @attr has the QP's type and its receive side, if it has one. */
int ipoib_create_send_ring(struct ipoib_send_ring *ring, struct ib_pd *pd,
			   struct ib_qp_init_attr *attr)
{
	struct ib_cq_init_attr cq_attr = { .cqe = ipoib_send_queue_size };
	size_t copies_size = IPOIB_COPIES * IPOIB_COPY_SIZE;
	struct ib_device *ca = pd->device;
	int err = -ENOMEM;

	ring->size = ipoib_send_queue_size;
	ring->max_sge = min_t(int, MAX_SKB_FRAGS + 1, ca->attrs.max_send_sge);
	INIT_DELAYED_WORK(&ring->reap_work, ipoib_reap_work);
	ring->entries = kvcalloc(ring->size, sizeof(*ring->entries), GFP_KERNEL);
	ring->sges = kvcalloc(ring->size * ring->max_sge, sizeof(*ring->sges), GFP_KERNEL);
	ring->copies = kzalloc(copies_size, GFP_KERNEL);
	if (!ring->entries || !ring->sges || !ring->copies)
		goto free;
	ring->copies_dma = ib_dma_map_single(ca, ring->copies, copies_size, DMA_TO_DEVICE);
	if (ib_dma_mapping_error(ca, ring->copies_dma))
		goto free;
	ring->cq = ib_create_cq(ca, ipoib_send_interrupt, NULL, ring, &cq_attr);
	err = PTR_ERR_OR_ZERO(ring->cq);
	if (err)
		goto unmap;

	attr->send_cq = ring->cq;
	attr->recv_cq = attr->recv_cq ?: ring->cq;
	attr->sq_sig_type = IB_SIGNAL_REQ_WR;
	attr->cap.max_send_wr = ring->size;
	attr->cap.max_send_sge = ring->max_sge;
	ring->qp = ib_create_qp(pd, attr);
	err = PTR_ERR_OR_ZERO(ring->qp);
	if (!err) {
		ib_req_notify_cq(ring->cq, IB_CQ_SOLICITED);
		return 0;
	}

	ib_destroy_cq(ring->cq);
unmap:
	ib_dma_unmap_single(ca, ring->copies_dma, copies_size, DMA_TO_DEVICE);
free:
	ipoib_free_send_buffers(ring);
	return err;
}

/* Nothing may be posted meanwhile. The reset discards the completions of both queues. */
void ipoib_reset_send_ring(struct ipoib_send_ring *ring)
{
	ib_modify_qp(ring->qp, &(struct ib_qp_attr){ .qp_state = IB_QPS_RESET }, IB_QP_STATE);
	guard(ipoib_tx)(ring->dev);
	ipoib_free_sent(ring, ring->cq->device, ring->head);
	ring->unsignaled = 0;
	ring->has_error = false;
}

void ipoib_destroy_send_ring(struct ipoib_send_ring *ring)
{
	struct ib_device *ca = ring->cq->device;

	disable_delayed_work_sync(&ring->reap_work);
	ib_destroy_qp(ring->qp);
	ib_destroy_cq(ring->cq);
	scoped_guard(ipoib_tx, ring->dev)
		ipoib_free_sent(ring, ca, ring->head);
	ib_dma_unmap_single(ca, ring->copies_dma, IPOIB_COPIES * IPOIB_COPY_SIZE, DMA_TO_DEVICE);
	ipoib_free_send_buffers(ring);
}
