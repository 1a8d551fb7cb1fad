// SPDX-License-Identifier: GPL-2.0
/*
 * What the IP stack knows. An IPoIB interface, or a bond of them, has its port's GID in its
 * address and its P_Key in its broadcast address, so nothing is asked of the driver.
 */

#include <linux/if_arp.h>
#include <linux/inetdevice.h>
#include <linux/unaligned.h>
#include <net/addrconf.h>
#include <net/ip6_route.h>
#include <net/ip_fib.h>
#include <net/route.h>
#include <rdma/ib_cache.h>

#include "ip.h"

#define IPOIB_GID_OFFSET	4
#define IPOIB_PKEY_OFFSET	8

static bool rdma_cm_is_ipv6(const union cma_address *address)
{
	return IS_ENABLED(CONFIG_IPV6) && address->sa.sa_family == AF_INET6;
}

static bool rdma_cm_is_link_local(const union cma_address *address)
{
	return rdma_cm_is_ipv6(address) &&
	       ipv6_addr_type(&address->in6.sin6_addr) & IPV6_ADDR_LINKLOCAL;
}

static int rdma_cm_read_interface(struct rdma_dev_addr *link, const struct net_device *dev)
{
	if (dev->type != ARPHRD_INFINIBAND)
		return -ENODEV;
	memcpy(&link->sgid, dev->dev_addr + IPOIB_GID_OFFSET, sizeof(link->sgid));
	link->pkey = get_unaligned_be16(dev->broadcast + IPOIB_PKEY_OFFSET);
	link->bound_dev_if = dev->ifindex;
	return 0;
}

/* Under RCU. Returns the interface that has the address, or NULL. */
static struct net_device *rdma_cm_owner_of(struct net *net, const union cma_address *address)
{
	struct net_device *scope = NULL;

	if (!rdma_cm_is_ipv6(address))
		return __ip_dev_find(net, address->in.sin_addr.s_addr, false);
	if (rdma_cm_is_link_local(address)) {
		scope = dev_get_by_index_rcu(net, address->in6.sin6_scope_id);
		if (!scope)
			return NULL;
	}
	return ipv6_mod_enabled() ? ipv6_dev_find(net, &address->in6.sin6_addr, scope) : NULL;
}

/* Fills in the local side of @link, for one of this machine's addresses. */
int rdma_cm_find_local(struct rdma_dev_addr *link, const union cma_address *address)
{
	struct net_device *dev;

	if (rdma_cm_is_link_local(address) && !address->in6.sin6_scope_id)
		return -EINVAL;
	guard(rcu)();
	dev = rdma_cm_owner_of(link->net, address);
	return dev ? rdma_cm_read_interface(link, dev) : -EADDRNOTAVAIL;
}

/* These two fill in a wildcard source. A next hop that is a router is of no use to RDMA. */
static struct dst_entry *rdma_cm_route_ipv4(struct net *net, int ifindex,
					    struct sockaddr_in *source,
					    const struct sockaddr_in *destination)
{
	struct flowi4 flow = {
		.flowi4_oif = ifindex,
		.saddr = source->sin_addr.s_addr,
		.daddr = destination->sin_addr.s_addr,
	};
	struct rtable *route = ip_route_output_key(net, &flow);

	if (IS_ERR(route))
		return ERR_CAST(route);
	if (route->rt_uses_gateway && route->dst.dev->type == ARPHRD_INFINIBAND) {
		ip_rt_put(route);
		return ERR_PTR(-EADDRNOTAVAIL);
	}
	source->sin_addr.s_addr = flow.saddr;
	return &route->dst;
}

static struct dst_entry *rdma_cm_route_ipv6(struct net *net, int ifindex,
					    struct sockaddr_in6 *source,
					    const struct sockaddr_in6 *destination)
{
	struct flowi6 flow = {
		.flowi6_oif = ifindex,
		.saddr = source->sin6_addr,
		.daddr = destination->sin6_addr,
	};
	struct dst_entry *route;

	if (!ipv6_mod_enabled())
		return ERR_PTR(-EAFNOSUPPORT);
	route = ip6_dst_lookup_flow(net, NULL, &flow, NULL);
	if (IS_ERR(route))
		return route;
	if (dst_rt6_info(route)->rt6i_flags & RTF_GATEWAY &&
	    route->dev->type == ARPHRD_INFINIBAND) {
		dst_release(route);
		return ERR_PTR(-EADDRNOTAVAIL);
	}
	source->sin6_addr = flow.saddr;
	source->sin6_scope_id = ipv6_iface_scope_id(&flow.saddr, route->dev->ifindex);
	return route;
}

/* Starts ARP or neighbour discovery if need be, and then returns -EAGAIN. */
static int rdma_cm_read_neighbour(struct rdma_dev_addr *link, struct dst_entry *route,
				  const void *host)
{
	struct neighbour *neighbour = dst_neigh_lookup(route, host);
	char address[MAX_ADDR_LEN];
	int err = -EAGAIN;

	if (!neighbour)
		return -ENOBUFS;
	/* This also has a stale entry checked, for the next attempt's sake. */
	neigh_event_send(neighbour, NULL);
	if (READ_ONCE(neighbour->nud_state) & NUD_VALID) {
		neigh_ha_snapshot(address, neighbour, neighbour->dev);
		memcpy(&link->dgid, address + IPOIB_GID_OFFSET, sizeof(link->dgid));
		err = 0;
	}
	neigh_release(neighbour);
	return err;
}

/* Returns -EADDRNOTAVAIL unless the peer is this machine. */
static int rdma_cm_find_local_peer(struct rdma_dev_addr *link, union cma_address *source,
				   const union cma_address *destination)
{
	struct rdma_dev_addr peer = { .net = link->net };
	int err = rdma_cm_find_local(&peer, destination);

	if (err)
		return err;
	if (rdma_cm_is_unspecific(source)) {
		u16 port = rdma_cm_port_of(source);

		*link = peer;
		*source = *destination;
		rdma_cm_set_port(source, port);
	}
	link->dgid = peer.sgid;
	return 0;
}

/*
 * Fills in @link, and @source if that is a wildcard. Returns -EAGAIN while the neighbour is
 * unknown, and -ENODEV if the route is not over InfiniBand.
 */
int rdma_cm_find_peer(struct rdma_dev_addr *link, union cma_address *source,
		      const union cma_address *destination)
{
	int err = rdma_cm_find_local_peer(link, source, destination);
	bool is_ipv6 = rdma_cm_is_ipv6(destination);
	int ifindex = link->bound_dev_if;
	struct dst_entry *route;

	if (err != -EADDRNOTAVAIL)
		return err;
	if (rdma_cm_is_link_local(destination)) {
		if (ifindex && ifindex != destination->in6.sin6_scope_id)
			return -EINVAL;
		ifindex = destination->in6.sin6_scope_id;
	}
	route = is_ipv6 ? rdma_cm_route_ipv6(link->net, ifindex, &source->in6, &destination->in6) :
			  rdma_cm_route_ipv4(link->net, ifindex, &source->in, &destination->in);
	if (IS_ERR(route))
		return PTR_ERR(route);

	scoped_guard(rcu)
		err = rdma_cm_read_interface(link, READ_ONCE(route->dev)) ?:
		      rdma_cm_read_neighbour(link, route,
					     is_ipv6 ? (const void *)&destination->in6.sin6_addr :
						       &destination->in.sin_addr);
	dst_release(route);
	return err;
}

/* Under RCU. Without a route back through the interface, the peer's address may be forged. */
static bool rdma_cm_leads_back(struct net_device *dev, const union cma_address *local,
			       const union cma_address *peer)
{
	struct flowi4 flow = {
		.flowi4_oif = dev->ifindex,
		.flowi4_iif = LOOPBACK_IFINDEX,
		.saddr = local->in.sin_addr.s_addr,
		.daddr = peer->in.sin_addr.s_addr,
	};
	struct fib_result result;
	struct rt6_info *route;
	bool is_via_dev;

	if (!rdma_cm_is_ipv6(peer))
		return !fib_lookup(dev_net(dev), &flow, &result, 0) && FIB_RES_DEV(result) == dev;

	route = rt6_lookup(dev_net(dev), &peer->in6.sin6_addr, &local->in6.sin6_addr, dev->ifindex,
			   NULL, RT6_LOOKUP_F_IFACE);
	is_via_dev = route && route->rt6i_idev && route->rt6i_idev->dev == dev;
	if (route)
		ip6_rt_put(route);
	return is_via_dev;
}

static void rdma_cm_set_scope(union cma_address *address, const struct net_device *dev)
{
	if (rdma_cm_is_link_local(address))
		address->in6.sin6_scope_id = dev->ifindex;
}

/*
 * Finds the interface in @link's namespace through which a request has come: it is up, on
 * the port and in @link's partition, and leads back to the peer. Of several, the one that
 * has the local address wins. A bond stands in for its members.
 */
int rdma_cm_find_arrival(struct rdma_dev_addr *link, struct ib_device *device, u32 port_num,
			 union cma_address *local, union cma_address *peer)
{
	struct net_device *dev, *owner, *found = NULL;
	struct rdma_dev_addr seen;

	guard(rcu)();
	for_each_netdev_rcu(link->net, dev) {
		if (rdma_cm_read_interface(&seen, dev) || !netif_running(dev) ||
		    netif_is_bond_slave(dev) || (seen.pkey ^ link->pkey) & IB_PKEY_PARTITION ||
		    ib_find_cached_gid_index(device, port_num, &seen.sgid) < 0)
			continue;
		rdma_cm_set_scope(local, dev);
		owner = rdma_cm_owner_of(link->net, local);
		if (owner && (!found || owner == dev) && rdma_cm_leads_back(dev, local, peer))
			found = dev;
	}
	if (!found)
		return -EHOSTUNREACH;
	rdma_cm_set_scope(local, found);
	rdma_cm_set_scope(peer, found);
	return rdma_cm_read_interface(link, found);
}
