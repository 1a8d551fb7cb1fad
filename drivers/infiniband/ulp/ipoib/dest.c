// SPDX-License-Identifier: GPL-2.0
/* An interface's table of destinations. The caller holds the transmit lock. */

#include <linux/jhash.h>
#include <linux/slab.h>

#include "dest.h"
#include "params.h"

/* The stack's multicast addresses can be older than the interface's P_Key. */
void ipoib_normalize_group(const struct ipoib_interface *iface, struct ipoib_address *address)
{
	address->flags = 0;
	put_unaligned_be24(IB_MULTICAST_QPN, address->qpn);
	put_unaligned_be16(iface->port.pkey, &address->gid.raw[IPOIB_MGID_PKEY]);
}

/* The last 12 bytes of the GID tell both ports and groups apart. */
static u32 ipoib_hash_address(const struct ipoib_interface *iface,
			      const struct ipoib_address *address)
{
	const u32 *words = (const void *)&address->gid.raw[4];

	return jhash_3words(get_unaligned(words), get_unaligned(words + 1),
			    get_unaligned(words + 2), iface->hash_seed);
}

struct ipoib_dest *ipoib_find_dest(struct ipoib_interface *iface,
				   const struct ipoib_address *address)
{
	struct ipoib_dest *dest;

	hash_for_each_possible(iface->dests, dest, node, ipoib_hash_address(iface, address))
		if (!memcmp(&dest->address, address, sizeof(*address)))
			return dest;
	return NULL;
}

/* Has the work item look at it. */
void ipoib_dest_changed(struct ipoib_dest *dest)
{
	if (list_empty(&dest->changed_node))
		list_add_tail(&dest->changed_node, &dest->iface->changed_dests);
	queue_work(system_dfl_wq, &dest->iface->resolve_work);
}

struct ipoib_dest *ipoib_add_dest(struct ipoib_interface *iface,
				  const struct ipoib_address *address)
{
	struct ipoib_dest *dest;

	if (iface->nr_dests == IPOIB_MAX_DESTS) {
		ipoib_notice(iface, "it has %u neighbours and groups, and takes no more\n",
			     IPOIB_MAX_DESTS);
		return NULL;
	}
	dest = kzalloc(sizeof(*dest), GFP_ATOMIC);
	if (!dest)
		return NULL;

	dest->address = *address;
	dest->iface = iface;
	dest->uses_rc = READ_ONCE(iface->is_connected_mode) && address->flags & IPOIB_FLAG_RC;
	dest->needs_query = true;
	INIT_LIST_HEAD(&dest->changed_node);
	__skb_queue_head_init(&dest->queue);
	init_completion(&dest->query_done);
	hash_add(iface->dests, &dest->node, ipoib_hash_address(iface, address));
	iface->nr_dests++;
	ipoib_dest_changed(dest);
	return dest;
}

/* The next packet for its address starts afresh. */
void ipoib_forget_dest(struct ipoib_dest *dest)
{
	struct sk_buff *skb;

	if (ipoib_is_forgotten(dest))
		return;
	hash_del(&dest->node);
	dest->iface->nr_queued -= skb_queue_len(&dest->queue);
	while ((skb = __skb_dequeue(&dest->queue)))
		ipoib_drop_packet(dest->iface->dev, skb);
	ipoib_dest_changed(dest);
}

/* Those that @pick returns true for, or all if it is NULL */
void ipoib_forget_dests(struct ipoib_interface *iface, bool (*pick)(struct ipoib_dest *dest))
{
	struct hlist_node *next;
	struct ipoib_dest *dest;
	unsigned int bucket;

	hash_for_each_safe(iface->dests, bucket, next, dest, node)
		if (!pick || pick(dest))
			ipoib_forget_dest(dest);
}
