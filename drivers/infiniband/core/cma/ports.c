// SPDX-License-Identifier: GPL-2.0
/* Port numbers belong to a port space and a namespace, and are unrelated to sockets. */

#include <linux/capability.h>
#include <linux/hashtable.h>
#include <net/ip.h>

#include "ports.h"

static DEFINE_HASHTABLE(rdma_cm_ports, 10);

/* The IDs that are bound to a service's port, in every namespace. NULL starts and ends them. */
struct cma_id *rdma_cm_next_on_port(u64 service, struct cma_id *previous)
{
	struct hlist_head *bucket = &rdma_cm_ports[hash_min(service, HASH_BITS(rdma_cm_ports))];
	struct cma_id *id = hlist_entry_safe(previous ? previous->port_node.next : bucket->first,
					     struct cma_id, port_node);

	lockdep_assert_held(&rdma_cm_mutex);
	hlist_for_each_entry_from(id, port_node)
		if (rdma_cm_bound_service(id) == service)
			return id;
	return NULL;
}

static bool rdma_cm_is_in_same_net(struct cma_id *id, struct cma_id *other)
{
	return other != id && net_eq(rdma_cm_link(id)->net, rdma_cm_link(other)->net);
}

/* Whether @id can have the address and its port beside the IDs that are there */
int rdma_cm_check_port(struct cma_id *id, const union cma_address *address, bool may_share)
{
	u64 service = CMA_SERVICE_ID(id->bound_ps, rdma_cm_port_of(address));
	struct cma_id *other = NULL;

	while ((other = rdma_cm_next_on_port(service, other))) {
		const union cma_address *taken = rdma_cm_source(other);

		if (!rdma_cm_is_in_same_net(id, other) ||
		    (may_share && other->reuseaddr && !other->is_listening) ||
		    (id->afonly && other->afonly && address->sa.sa_family != taken->sa.sa_family))
			continue;
		if (rdma_cm_is_unspecific(address) || rdma_cm_is_unspecific(taken))
			return -EADDRNOTAVAIL;
		if (rdma_cm_is_same_host(address, taken))
			return -EADDRINUSE;
	}
	return 0;
}

static bool rdma_cm_port_is_free(struct cma_id *id, u16 port)
{
	struct cma_id *other = NULL;

	while ((other = rdma_cm_next_on_port(CMA_SERVICE_ID(id->bound_ps, port), other)))
		if (rdma_cm_is_in_same_net(id, other))
			return false;
	return true;
}

static int rdma_cm_pick_port(struct cma_id *id)
{
	int low, high, count, start;

	inet_get_local_port_range(rdma_cm_link(id)->net, &low, &high);
	count = high - low + 1;
	start = get_random_u32_below(count);
	for (int i = 0; i < count; i++) {
		u16 port = low + (start + i) % count;

		if (rdma_cm_port_is_free(id, port))
			return port;
	}
	return -EADDRNOTAVAIL;
}

/* An AF_IB address names its port space in its service ID, as far as its mask reaches. */
static int rdma_cm_choose_space(struct cma_id *id, struct sockaddr_ib *address)
{
	static const u16 spaces[] = { RDMA_PS_IB, RDMA_PS_TCP, RDMA_PS_UDP };
	u64 mask = be64_to_cpu(address->sib_sid_mask), sid = be64_to_cpu(address->sib_sid) & mask;

	for (int i = 0; i < ARRAY_SIZE(spaces); i++) {
		u64 wanted = CMA_SERVICE_ID(spaces[i], (u16)sid);

		if ((id->pub.ps == RDMA_PS_IB || id->pub.ps == spaces[i]) &&
		    sid == (wanted & mask)) {
			id->bound_ps = spaces[i];
			address->sib_sid = cpu_to_be64(wanted);
			return 0;
		}
	}
	return -EPROTONOSUPPORT;
}

/* Makes @address the ID's source, with a free port if its own is 0. */
int rdma_cm_take_port(struct cma_id *id, union cma_address *address)
{
	struct net *net = rdma_cm_link(id)->net;
	int port = rdma_cm_port_of(address);
	int err = 0;

	id->bound_ps = id->pub.ps;
	if (address->sa.sa_family == AF_IB)
		err = rdma_cm_choose_space(id, &address->ib);
	if (!err && port && port < PROT_SOCK && !ns_capable(net->user_ns, CAP_NET_BIND_SERVICE))
		err = -EACCES;
	if (!err && port)
		err = rdma_cm_check_port(id, address, id->reuseaddr);
	if (err)
		return err;
	port = port ?: rdma_cm_pick_port(id);
	if (port < 0)
		return port;

	rdma_cm_set_port(address, port);
	*rdma_cm_source(id) = *address;
	hash_add(rdma_cm_ports, &id->port_node, rdma_cm_bound_service(id));
	return 0;
}
