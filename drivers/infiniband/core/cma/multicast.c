// SPDX-License-Identifier: GPL-2.0
/* UD IDs: their Q_Key, and the multicast groups that they join */

#include <linux/if_infiniband.h>
#include <linux/slab.h>
#include <linux/unaligned.h>
#include <net/if_inet6.h>
#include <net/ip.h>
#include <rdma/ib_cache.h>

#include "id.h"
#include "multicast.h"

#define IPOIB_GID_OFFSET	4
/* It replaces the last byte of IPoIB's signature, so that the groups are distinct. */
#define CMA_UDP_SIGNATURE	0x01
/* An IPv6 address that begins ff1x:a01b is an MGID that the SA has chosen. */
#define CMA_SA_MGID		htonl(0xff10a01b)
#define CMA_SA_MGID_MASK	htonl(0xfff0ffff)

/* The IPoIB broadcast address of the ID's partition */
static void rdma_cm_broadcast_of(struct cma_id *id, u8 *address)
{
	static const u8 template[INFINIBAND_ALEN] = {
		0, 0xff, 0xff, 0xff, 0xff, 0x12, 0x40, 0x1b, [16] = 0xff, 0xff, 0xff, 0xff,
	};

	memcpy(address, template, sizeof(template));
	put_unaligned_be16(rdma_cm_link(id)->pkey | IB_PKEY_FULL_MEMBER, address + 8);
}

static int rdma_cm_get_broadcast_group(struct cma_id *id, struct ib_sa_mcmember_rec *rec)
{
	u8 address[INFINIBAND_ALEN];
	union ib_gid mgid;

	rdma_cm_broadcast_of(id, address);
	memcpy(&mgid, address + IPOIB_GID_OFFSET, sizeof(mgid));
	return ib_sa_get_mcmember_rec(id->pub.device, id->pub.port_num, &mgid, rec);
}

/* Gives an ID that has an adapter @qkey, or for 0 its port space's. It never gets a second. */
int rdma_cm_settle_qkey(struct cma_id *id, u32 qkey)
{
	struct ib_sa_mcmember_rec broadcast;
	int err;

	if (id->qkey)
		return qkey && qkey != id->qkey ? -EINVAL : 0;
	if (qkey || id->pub.ps != RDMA_PS_IPOIB) {
		id->qkey = qkey ?: RDMA_UDP_QKEY;
		return 0;
	}
	err = rdma_cm_get_broadcast_group(id, &broadcast);
	if (!err)
		id->qkey = be32_to_cpu(broadcast.qkey);
	return err;
}

/* For a wildcard it is zero, which lets the SA choose. */
static void rdma_cm_mgid_of(struct cma_id *id, const union cma_address *group, union ib_gid *mgid)
{
	u8 broadcast[INFINIBAND_ALEN], address[INFINIBAND_ALEN];
	const struct in6_addr *ipv6 = &group->in6.sin6_addr;
	sa_family_t family = group->sa.sa_family;

	if (rdma_cm_is_wildcard(group)) {
		memset(mgid, 0, sizeof(*mgid));
		return;
	}
	if (family == AF_IB ||
	    (family == AF_INET6 && (ipv6->s6_addr32[0] & CMA_SA_MGID_MASK) == CMA_SA_MGID)) {
		memcpy(mgid, family == AF_IB ? (const void *)&group->ib.sib_addr : ipv6,
		       sizeof(*mgid));
		return;
	}

	rdma_cm_broadcast_of(id, broadcast);
	if (family == AF_INET)
		ip_ib_mc_map(group->in.sin_addr.s_addr, broadcast, address);
	else
		ipv6_ib_mc_map(ipv6, broadcast, address);
	memcpy(mgid, address + IPOIB_GID_OFFSET, sizeof(*mgid));
	if (id->pub.ps == RDMA_PS_UDP)
		mgid->raw[3] = CMA_UDP_SIGNATURE;
}

static int rdma_cm_group_callback(int status, struct ib_sa_multicast *membership)
{
	struct cma_group *group = membership->context;
	struct cma_id *id = group->id;
	struct rdma_cm_event event = {
		.param.ud = {
			.private_data = group->context,
			.qp_num = IB_MULTICAST_QPN,
			.qkey = be32_to_cpu(membership->rec.qkey),
		},
	};

	guard(rwsem_write)(&id->handler_rwsem);
	if (rdma_cm_is_dead(id))
		return 0;
	event.status = status ?: ib_init_ah_from_mcmember(id->pub.device, id->pub.port_num,
							  &membership->rec, NULL, IB_GID_TYPE_IB,
							  &event.param.ud.ah_attr);
	event.event = event.status ? RDMA_CM_EVENT_MULTICAST_ERROR : RDMA_CM_EVENT_MULTICAST_JOIN;
	rdma_cm_call_handler(id, &event);
	return 0;
}

static struct cma_group *rdma_cm_find_group(struct cma_id *id, const union cma_address *address)
{
	struct cma_group *group;

	list_for_each_entry(group, &id->groups, node)
		if (rdma_cm_is_same_host(&group->address, address))
			return group;
	return NULL;
}

/* A group is created like the broadcast group, which IPoIB must have joined. */
static int rdma_cm_join(struct cma_id *id, struct cma_group *group, u8 join_state)
{
	struct ib_sa_mcmember_rec rec;
	int err = rdma_cm_get_broadcast_group(id, &rec) ?: rdma_cm_settle_qkey(id, 0);

	if (err)
		return err;
	rdma_cm_mgid_of(id, &group->address, &rec.mgid);
	if (rec.mgid.raw[0] != IB_MGID_PREFIX && !rdma_cm_is_wildcard(&group->address))
		return -EINVAL;
	rec.port_gid = rdma_cm_link(id)->sgid;
	rec.qkey = cpu_to_be32(id->qkey);
	rec.mtu_selector = IB_SA_EQ;
	rec.rate_selector = IB_SA_EQ;
	rec.join_state = join_state;
	group->membership = ib_sa_join_multicast(&rdma_cm_sa_client, id->pub.device,
						 id->pub.port_num, &rec,
						 id->pub.ps == RDMA_PS_IPOIB ?
						 IB_SA_MCMEMBER_REC_CREATE_EXACTLY :
						 IB_SA_MCMEMBER_REC_CREATE,
						 GFP_KERNEL, rdma_cm_group_callback, group);
	return PTR_ERR_OR_ZERO(group->membership);
}

/**
 * rdma_join_multicast() - join a multicast group
 * @id: of type UD, and bound to an adapter or with its address resolved
 * @addr: the group; for a wildcard the SA creates one
 * @join_state: bits from &enum ib_sa_mc_join_states
 * @context: the private data of the group's events
 *
 * RDMA_CM_EVENT_MULTICAST_JOIN or RDMA_CM_EVENT_MULTICAST_ERROR follows. The consumer
 * attaches its QP.
 *
 * Return: 0; -EADDRINUSE if the ID has joined the group; -EADDRNOTAVAIL if IPoIB is not up
 * in the partition; or another error.
 */
int rdma_join_multicast(struct rdma_cm_id *id, struct sockaddr *addr, u8 join_state, void *context)
{
	struct cma_group *group __free(kfree) = kzalloc(sizeof(*group), GFP_KERNEL_ACCOUNT);
	struct cma_id *priv = to_cma_id(id);
	int err;

	if (!group)
		return -ENOMEM;
	group->id = priv;
	group->context = context;
	err = rdma_cm_copy_address(&group->address, addr);
	if (err)
		return err;

	guard(mutex)(&priv->mutex);
	if (id->qp_type != IB_QPT_UD || !id->device ||
	    (id->state != RDMA_CM_ADDR_BOUND && id->state != RDMA_CM_ADDR_RESOLVED))
		return -EINVAL;
	if (rdma_cm_find_group(priv, &group->address))
		return -EADDRINUSE;
	err = rdma_cm_join(priv, group, join_state);
	if (!err)
		list_add_tail(&no_free_ptr(group)->node, &priv->groups);
	return err;
}
EXPORT_SYMBOL_GPL(rdma_join_multicast);

/**
 * rdma_leave_multicast() - leave a group, or stop joining it
 * @id: the ID
 * @addr: as given to rdma_join_multicast()
 *
 * On return no handler is running for the group.
 */
void rdma_leave_multicast(struct rdma_cm_id *id, struct sockaddr *addr)
{
	struct cma_id *priv = to_cma_id(id);
	union cma_address address;
	struct cma_group *group;

	if (rdma_cm_copy_address(&address, addr))
		return;
	guard(mutex)(&priv->teardown_mutex);
	scoped_guard(mutex, &priv->mutex) {
		group = rdma_cm_find_group(priv, &address);
		if (!group)
			return;
		list_del(&group->node);
	}
	rdma_cm_free_group(group);
}
EXPORT_SYMBOL_GPL(rdma_leave_multicast);
