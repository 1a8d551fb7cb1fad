/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A QP with its send queue and a CQ for that. The transmit lock of the network device
 * protects it, and is held for both callbacks.
 */
#ifndef IPOIB_SEND_RING_H
#define IPOIB_SEND_RING_H

#include <linux/netdevice.h>

#include "wire.h"

struct ipoib_send_ring {
	/* Set by the owner */
	struct net_device *dev;
	void (*has_room)(struct ipoib_send_ring *ring);
	void (*has_failed)(struct ipoib_send_ring *ring);

	struct ib_qp *qp;
	struct ib_cq *cq;
	struct delayed_work reap_work;
	bool is_armed;			/* for any completion, not only for errors */
	bool has_error;
	unsigned int size;		/* a power of two */
	unsigned int head, tail;	/* these wrap */
	unsigned int max_sge;
	struct ipoib_send_entry *entries;
	struct ib_sge *sges;		/* max_sge for each entry */

	/* Small packets are copied here, which needs no mapping and no prompt completion. */
	u8 *copies;
	u64 copies_dma;
	unsigned int copies_head, copies_tail;
	unsigned int unsignaled;
};

int ipoib_create_send_ring(struct ipoib_send_ring *ring, struct ib_pd *pd,
			   struct ib_qp_init_attr *attr);
void ipoib_reset_send_ring(struct ipoib_send_ring *ring);
void ipoib_destroy_send_ring(struct ipoib_send_ring *ring);
void ipoib_post_packet(struct ipoib_send_ring *ring, struct ib_send_wr *wr, struct sk_buff *skb);

static inline bool ipoib_ring_is_full(const struct ipoib_send_ring *ring)
{
	return ring->head - ring->tail == ring->size;
}

static inline void ipoib_drop_packet(struct net_device *dev, struct sk_buff *skb)
{
	DEV_STATS_INC(dev, tx_dropped);
	dev_kfree_skb_any(skb);
}

DEFINE_GUARD(ipoib_tx, struct net_device *, __netif_tx_lock_bh(netdev_get_tx_queue(_T, 0)),
	     __netif_tx_unlock_bh(netdev_get_tx_queue(_T, 0)))

#endif
