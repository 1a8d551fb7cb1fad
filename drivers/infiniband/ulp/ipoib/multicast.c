// SPDX-License-Identifier: GPL-2.0
/*
 * An interface is a full member of the groups in its device's list. To send to another
 * it joins as a send-only full member. Either creates the group, like the broadcast group.
 */

#include "multicast.h"
#include "transmit.h"

#define IPOIB_GROUP_RETRY_DELAY	(4 * HZ)

static int ipoib_group_callback(int status, struct ib_sa_multicast *membership)
{
	struct ipoib_dest *dest = membership->context;

	guard(ipoib_tx)(dest->iface->dev);
	dest->status = status;
	ipoib_dest_changed(dest);
	return 0;
}

static bool ipoib_is_broadcast(const struct ipoib_dest *dest)
{
	return !memcmp(&dest->address.gid, &dest->iface->group.mgid, sizeof(union ib_gid));
}

static int ipoib_join_group(struct ipoib_dest *dest, enum ib_sa_mc_join_states state)
{
	struct ipoib_interface *iface = dest->iface;
	struct ib_sa_mcmember_rec rec = iface->group;
	struct ib_sa_multicast *membership;

	rec.mgid = dest->address.gid;
	rec.port_gid = iface->port.gid;
	rec.mtu_selector = IB_SA_EQ;
	rec.rate_selector = IB_SA_EQ;
	rec.join_state = BIT(state);
	dest->status = IPOIB_PENDING;
	membership = ib_sa_join_multicast(&iface->sa_client, iface->ca, iface->port_num, &rec,
					  ipoib_is_broadcast(dest) ? IPOIB_JOIN_BROADCAST :
					  IB_SA_MCMEMBER_REC_CREATE_EXACTLY,
					  GFP_KERNEL, ipoib_group_callback, dest);
	dest->membership = IS_ERR(membership) ? NULL : membership;
	return PTR_ERR_OR_ZERO(membership);
}

static int ipoib_use_group(struct ipoib_dest *dest)
{
	struct ib_sa_mcmember_rec *rec = &dest->membership->rec;
	struct ipoib_interface *iface = dest->iface;
	struct rdma_ah_attr attr;
	int err;

	if (dest->is_wanted) {
		err = ib_attach_mcast(iface->ud.qp, &rec->mgid, be16_to_cpu(rec->mlid));
		if (err)
			return err;
		dest->is_attached = true;
	}
	return ib_init_ah_from_mcmember(iface->ca, iface->port_num, rec, NULL, IB_GID_TYPE_IB,
					&attr) ?: ipoib_set_dest_ah(dest, &attr);
}

static int ipoib_advance_group(struct ipoib_dest *dest)
{
	int status;

	if (!dest->membership)
		return ipoib_join_group(dest, dest->is_wanted || ipoib_is_broadcast(dest) ?
					FULLMEMBER_JOIN : SENDONLY_FULLMEMBER_JOIN);
	scoped_guard(ipoib_tx, dest->iface->dev)
		status = dest->status;

	/* An older SA knows no send-only full members. A full one that is not attached will do. */
	if (status == -EINVAL && dest->membership->rec.join_state != BIT(FULLMEMBER_JOIN)) {
		ib_sa_free_multicast(dest->membership);
		return ipoib_join_group(dest, FULLMEMBER_JOIN);
	}
	if (status)
		return min(status, 0);
	return dest->ah ? 0 : ipoib_use_group(dest);
}

/* Takes the next step. After an error the group is to be forgotten. */
int ipoib_serve_group(struct ipoib_dest *dest)
{
	int err = ipoib_advance_group(dest);

	if (err && err != -ENETRESET)
		ipoib_notice(dest->iface, "cannot join the group %pI6c: %pe\n",
			     dest->address.gid.raw, ERR_PTR(err));
	if (err && dest->is_wanted)
		queue_delayed_work(system_dfl_wq, &dest->iface->groups_work,
				   err == -ENETRESET ? 0 : IPOIB_GROUP_RETRY_DELAY);
	return err;
}

void ipoib_release_group(struct ipoib_dest *dest)
{
	struct ib_sa_multicast *membership = dest->membership;

	if (dest->is_attached)
		ib_detach_mcast(dest->iface->ud.qp, &membership->rec.mgid,
				be16_to_cpu(membership->rec.mlid));
	if (membership)
		ib_sa_free_multicast(membership);
}

/* With umcast, a group that a process has joined is left to that process. */
static bool ipoib_is_users_group(struct ipoib_interface *iface, union ib_gid mgid)
{
	struct ib_sa_mcmember_rec rec;

	return READ_ONCE(iface->umcast) &&
	       !ib_sa_get_mcmember_rec(iface->ca, iface->port_num, &mgid, &rec);
}

/* Returns false if it must be tried again. The link itself attaches to the broadcast group. */
static bool ipoib_want_group(struct ipoib_interface *iface, const void *listed)
{
	struct ipoib_address address = *(const struct ipoib_address *)listed;
	struct ipoib_dest *dest;

	if (!ipoib_is_multicast(&address))
		return true;
	ipoib_normalize_group(iface, &address);
	if (!memcmp(&address.gid, &iface->group.mgid, sizeof(address.gid)))
		return true;

	dest = ipoib_find_dest(iface, &address);
	if (!dest && ipoib_is_users_group(iface, address.gid))
		return true;
	/* One that has joined only to send starts again. */
	if (dest && !dest->is_wanted && dest->membership) {
		ipoib_forget_dest(dest);
		dest = NULL;
	}
	dest = dest ?: ipoib_add_dest(iface, &address);
	if (!dest)
		return false;
	dest->is_wanted = true;
	dest->is_listed = true;
	return true;
}

static bool ipoib_is_no_longer_listed(struct ipoib_dest *dest)
{
	bool was_listed = dest->is_listed;

	dest->is_listed = false;
	return dest->is_wanted && !was_listed;
}

/* Makes the memberships match the device's list of multicast addresses. */
void ipoib_sync_groups(struct ipoib_interface *iface)
{
	struct net_device *dev = iface->dev;
	struct netdev_hw_addr *entry;
	bool is_complete = true;

	netif_addr_lock_bh(dev);
	scoped_guard(ipoib_tx, dev) {
		netdev_for_each_mc_addr(entry, dev)
			is_complete &= ipoib_want_group(iface, entry->addr);
		ipoib_forget_dests(iface, ipoib_is_no_longer_listed);
	}
	netif_addr_unlock_bh(dev);
	if (!is_complete)
		queue_delayed_work(system_dfl_wq, &iface->groups_work, IPOIB_GROUP_RETRY_DELAY);
}
