// SPDX-License-Identifier: GPL-2.0
/* The work items that look after destinations */

#include <linux/slab.h>

#include "inbound.h"
#include "multicast.h"
#include "path.h"
#include "resolve.h"
#include "transmit.h"

static void ipoib_free_dest(struct ipoib_dest *dest)
{
	if (ipoib_is_multicast(&dest->address))
		ipoib_release_group(dest);
	else
		ipoib_release_neighbour(dest);
	if (dest->ah)
		rdma_destroy_ah(dest->ah, RDMA_DESTROY_AH_SLEEPABLE);

	/* Its last callbacks may have listed it again. */
	scoped_guard(ipoib_tx, dest->iface->dev) {
		list_del(&dest->changed_node);
		dest->iface->nr_dests--;
	}
	kfree(dest);
}

static struct ipoib_dest *ipoib_take_changed(struct ipoib_interface *iface, bool *is_forgotten)
{
	struct ipoib_dest *dest;

	guard(ipoib_tx)(iface->dev);
	dest = list_first_entry_or_null(&iface->changed_dests, struct ipoib_dest, changed_node);
	if (dest) {
		list_del_init(&dest->changed_node);
		*is_forgotten = ipoib_is_forgotten(dest);
	}
	return dest;
}

/* Returns false if no destination has changed. */
static bool ipoib_serve_next_dest(struct ipoib_interface *iface)
{
	bool is_forgotten;
	struct ipoib_dest *dest = ipoib_take_changed(iface, &is_forgotten);

	lockdep_assert_held(&iface->mutex);
	if (!dest)
		return false;
	if (is_forgotten) {
		ipoib_free_dest(dest);
	} else if (ipoib_is_multicast(&dest->address) ? ipoib_serve_group(dest) :
							ipoib_serve_neighbour(dest)) {
		guard(ipoib_tx)(iface->dev);
		ipoib_forget_dest(dest);
	}
	return true;
}

/* For a link that is going down, and so gets no new destinations */
void ipoib_serve_dests(struct ipoib_interface *iface)
{
	while (ipoib_serve_next_dest(iface))
		cond_resched();
}

/* One at a time, so that a stream of new destinations cannot keep the mutex from others */
static void ipoib_resolve_work(struct work_struct *work)
{
	struct ipoib_interface *iface = container_of(work, struct ipoib_interface, resolve_work);

	guard(mutex)(&iface->mutex);
	if (ipoib_serve_next_dest(iface))
		queue_work(system_dfl_wq, work);
	ipoib_free_ended_inbound(iface);
}

static void ipoib_groups_work(struct work_struct *work)
{
	struct ipoib_interface *iface = container_of(work, struct ipoib_interface,
						     groups_work.work);

	guard(mutex)(&iface->mutex);
	if (iface->link == IPOIB_LINK_UP)
		ipoib_sync_groups(iface);
}

static bool ipoib_is_idle(struct ipoib_dest *dest)
{
	bool was_used = dest->is_used;

	dest->is_used = false;
	return !was_used && !dest->is_wanted;
}

static void ipoib_expiry_work(struct work_struct *work)
{
	struct ipoib_interface *iface = container_of(work, struct ipoib_interface,
						     expiry_work.work);

	guard(mutex)(&iface->mutex);
	if (iface->link != IPOIB_LINK_UP)
		return;
	scoped_guard(ipoib_tx, iface->dev)
		ipoib_forget_dests(iface, ipoib_is_idle);
	ipoib_expire_inbound(iface);
	queue_delayed_work(system_dfl_wq, &iface->expiry_work, IPOIB_EXPIRY_INTERVAL);
}

/* A new subnet manager may have given any port another LID. */
void ipoib_check_paths(struct ipoib_interface *iface)
{
	struct ipoib_dest *dest;
	unsigned int bucket;

	guard(ipoib_tx)(iface->dev);
	hash_for_each(iface->dests, bucket, dest, node) {
		dest->needs_query = true;
		ipoib_dest_changed(dest);
	}
}

static bool ipoib_is_neighbour(struct ipoib_dest *dest)
{
	return !ipoib_is_multicast(&dest->address);
}

void ipoib_forget_neighbours(struct ipoib_interface *iface)
{
	guard(ipoib_tx)(iface->dev);
	ipoib_forget_dests(iface, ipoib_is_neighbour);
}

void ipoib_forget_address(struct ipoib_interface *iface, const struct ipoib_address *address)
{
	struct ipoib_dest *dest;

	guard(ipoib_tx)(iface->dev);
	dest = ipoib_find_dest(iface, address);
	if (dest && ipoib_is_neighbour(dest))
		ipoib_forget_dest(dest);
}

void ipoib_init_resolving(struct ipoib_interface *iface)
{
	iface->hash_seed = get_random_u32();
	INIT_LIST_HEAD(&iface->changed_dests);
	INIT_LIST_HEAD(&iface->inbound);
	INIT_LIST_HEAD(&iface->ended_inbound);
	skb_queue_head_init(&iface->too_big);
	INIT_WORK(&iface->resolve_work, ipoib_resolve_work);
	INIT_WORK(&iface->too_big_work, ipoib_too_big_work);
	INIT_DELAYED_WORK(&iface->groups_work, ipoib_groups_work);
	INIT_DELAYED_WORK(&iface->expiry_work, ipoib_expiry_work);
}

void ipoib_end_resolving(struct ipoib_interface *iface)
{
	disable_work_sync(&iface->resolve_work);
	disable_work_sync(&iface->too_big_work);
	disable_delayed_work_sync(&iface->groups_work);
	disable_delayed_work_sync(&iface->expiry_work);
	skb_queue_purge(&iface->too_big);
}
