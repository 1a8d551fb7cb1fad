// SPDX-License-Identifier: GPL-2.0
/*
 * Only the UD QP, which all destinations share, stops the device's queue when it is full.
 * A connection's packets wait with their destination, so a slow peer delays nobody else.
 */

#include <linux/icmpv6.h>
#include <net/dst_metadata.h>
#include <net/icmp.h>

#include "params.h"
#include "transmit.h"

#define IPOIB_MAX_TOO_BIG	64

/* What a packet in ipoib_interface.too_big should have kept to */
#define IPOIB_SKB_MTU(skb)	(*(unsigned int *)(skb)->cb)

/* An ICMP message may leave through this very device, so it cannot be sent under its lock. */
void ipoib_too_big_work(struct work_struct *work)
{
	struct ipoib_interface *iface = container_of(work, struct ipoib_interface, too_big_work);
	struct sk_buff *skb;

	while ((skb = skb_dequeue(&iface->too_big))) {
		unsigned int mtu = IPOIB_SKB_MTU(skb);

		memset(skb->cb, 0, sizeof(skb->cb));
		rcu_read_lock();
		local_bh_disable();
		skb_dst_update_pmtu_no_confirm(skb, mtu);
		if (skb->protocol == htons(ETH_P_IP))
			icmp_ndo_send(skb, ICMP_DEST_UNREACH, ICMP_FRAG_NEEDED, htonl(mtu));
		else if (skb->protocol == htons(ETH_P_IPV6))
			icmpv6_ndo_send(skb, ICMPV6_PKT_TOOBIG, 0, mtu);
		local_bh_enable();
		rcu_read_unlock();
		kfree_skb(skb);
	}
}

static void ipoib_refuse_too_big(struct ipoib_interface *iface, struct sk_buff *skb,
				 unsigned int mtu)
{
	DEV_STATS_INC(iface->dev, tx_errors);
	/* A packet from a raw socket has no route, and its headers are unchecked. */
	if (!skb_valid_dst(skb) || skb_queue_len_lockless(&iface->too_big) >= IPOIB_MAX_TOO_BIG) {
		dev_kfree_skb_any(skb);
		return;
	}
	__skb_pull(skb, sizeof(struct ipoib_hard_header));
	IPOIB_SKB_MTU(skb) = mtu;
	skb_queue_tail(&iface->too_big, skb);
	queue_work(system_dfl_wq, &iface->too_big_work);
}

/* ARP carries the UD QPN and belongs on that QP. */
static bool ipoib_goes_by_rc(const struct ipoib_dest *dest, const struct sk_buff *skb)
{
	__be16 proto = ((const struct ipoib_hard_header *)skb->data)->encap.proto;

	return dest->uses_rc && proto != htons(ETH_P_ARP) && proto != htons(ETH_P_RARP);
}

static bool ipoib_must_wait(const struct ipoib_dest *dest, bool by_rc)
{
	const struct ipoib_outbound *out = dest->outbound;

	if (!by_rc)
		return !dest->ah;
	return !out || !out->mtu || ipoib_ring_is_full(&out->ring);
}

static void ipoib_send_packet(struct ipoib_dest *dest, struct sk_buff *skb, bool by_rc)
{
	struct ipoib_interface *iface = dest->iface;
	unsigned int mtu = by_rc ? dest->outbound->mtu : iface->datagram_mtu;
	struct ib_ud_wr wr = {
		.ah = dest->ah,
		.remote_qpn = get_unaligned_be24(dest->address.qpn),
		.remote_qkey = be32_to_cpu(iface->group.qkey),
	};

	if (unlikely(skb->len - sizeof(struct ipoib_hard_header) > mtu))
		return ipoib_refuse_too_big(iface, skb, mtu);
	ipoib_post_packet(by_rc ? &dest->outbound->ring : &iface->ud, &wr.wr, skb);
	if (unlikely(ipoib_ring_is_full(&iface->ud)))
		netif_stop_queue(iface->dev);
}

static void ipoib_queue_packet(struct ipoib_dest *dest, struct sk_buff *skb)
{
	struct ipoib_interface *iface = dest->iface;

	if (skb_queue_len(&dest->queue) == IPOIB_MAX_DEST_QUEUED ||
	    iface->nr_queued == IPOIB_MAX_QUEUED)
		return ipoib_drop_packet(iface->dev, skb);
	__skb_queue_tail(&dest->queue, skb);
	iface->nr_queued++;
	/* It has a path, and lacks only a connection. */
	if (dest->ah && !dest->outbound)
		ipoib_dest_changed(dest);
}

/* Sends those of a destination's packets that can go now. The caller has the transmit lock. */
void ipoib_send_queued(struct ipoib_dest *dest)
{
	struct sk_buff *skb, *next;

	skb_queue_walk_safe(&dest->queue, skb, next) {
		bool by_rc = ipoib_goes_by_rc(dest, skb);

		if (ipoib_must_wait(dest, by_rc))
			continue;
		__skb_unlink(skb, &dest->queue);
		dest->iface->nr_queued--;
		ipoib_send_packet(dest, skb, by_rc);
	}
}

/* Makes a destination reachable by UD. */
int ipoib_set_dest_ah(struct ipoib_dest *dest, struct rdma_ah_attr *attr)
{
	struct ib_ah *ah = rdma_create_ah(dest->iface->pd, attr, RDMA_CREATE_AH_SLEEPABLE);

	if (IS_ERR(ah))
		return PTR_ERR(ah);
	guard(ipoib_tx)(dest->iface->dev);
	dest->ah = ah;
	ipoib_send_queued(dest);
	return 0;
}

static struct ipoib_dest *ipoib_dest_of(struct ipoib_interface *iface, struct sk_buff *skb)
{
	const struct ipoib_address *address;
	struct ipoib_address group;

	if (unlikely(iface->link != IPOIB_LINK_UP ||
		     !pskb_may_pull(skb, sizeof(struct ipoib_hard_header))))
		return NULL;
	address = &((const struct ipoib_hard_header *)skb->data)->dest;
	if (ipoib_is_multicast(address)) {
		group = *address;
		ipoib_normalize_group(iface, &group);
		address = &group;
	}
	return ipoib_find_dest(iface, address) ?: ipoib_add_dest(iface, address);
}

netdev_tx_t ipoib_start_xmit(struct sk_buff *skb, struct net_device *dev)
{
	struct ipoib_dest *dest = ipoib_dest_of(netdev_priv(dev), skb);
	bool by_rc;

	if (unlikely(!dest)) {
		ipoib_drop_packet(dev, skb);
		return NETDEV_TX_OK;
	}
	dest->is_used = true;
	by_rc = ipoib_goes_by_rc(dest, skb);
	if (unlikely(ipoib_must_wait(dest, by_rc) || (by_rc && !skb_queue_empty(&dest->queue))))
		ipoib_queue_packet(dest, skb);
	else
		ipoib_send_packet(dest, skb, by_rc);
	return NETDEV_TX_OK;
}
